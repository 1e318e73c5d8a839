"""Carries a client's messages to its room's server, if the client cannot be sent there itself."""

import asyncio
import hmac
import logging
from contextlib import suppress

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request
from websockets.protocol import State
from websockets.typing import Subprotocol

from solrace import protocol as p
from solrace_server.backends.cluster import Cluster
from solrace_server.net.connection import Connection

_quiet = logging.getLogger(f"{__name__}.client")
_quiet.setLevel(logging.WARNING)  # Lower levels log every secret.

HEADER = "Solrace-Relay"
"""The servers' key, and then the client's address."""
_ECHO = b"relay"
_PATIENCE = 3


def relayed_address(request: Request, key: str) -> str:
    for header in request.headers.get_all(HEADER):
        given, _, address = header.partition(" ")
        if hmac.compare_digest(given.encode(errors="replace"), key.encode()):
            return address
    return ""


class Relay:
    def __init__(self, client: Connection, encoding: str, hello: p.Hello, cluster: Cluster) -> None:
        self._client, self._encoding, self._cluster = client, encoding, cluster
        self._codec = p.SERVER_CODECS[encoding]
        self._hello = replace(hello, follows=True, avoid="")
        self._server: ClientConnection | None = None
        self._url = ""

    async def connect(self, url: str, entry: p.Entry) -> bool:
        """False if none of our servers answers there."""
        self.close()
        self._url = url
        try:
            self._server = server = await connect(
                url,
                subprotocols=[Subprotocol(self._encoding)],
                additional_headers={HEADER: f"{self._cluster.relay_key} {self._client.address}"},
                compression=None,
                proxy=None,
                open_timeout=_PATIENCE,
                ping_interval=_PATIENCE,
                ping_timeout=_PATIENCE,
                close_timeout=0.1,
                max_size=None,
                logger=_quiet,
            )
            ids = server.response.headers.get_all(p.SERVER_ID_HEADER) if server.response else []
            if ids != [self._cluster.server_id]:  # A stranger must not get the client's secret.
                raise ConnectionError("what answers there does not use this database")
            self._pass_pings_on(server)
            await server.send(self._codec.encode(self._hello), text=self._codec.text)
            await asyncio.wait_for(server.recv(), _PATIENCE)  # The client has had its welcome.
            await server.send(self._codec.encode(entry), text=self._codec.text)
        except (OSError, WebSocketException) as error:
            self._cluster.report_unreachable(url, str(error) or "no answer")
            self.close()
            return False
        return True

    def _pass_pings_on(self, server: ClientConnection) -> None:
        """The lag that counts is the client's. `websockets` has no hook for its automatic pongs."""
        self._send_frame = send_frame = server.protocol.send_frame

        def intercept(frame: Frame) -> None:
            if frame.opcode is Opcode.PONG:
                self._write(Opcode.PING, _ECHO + frame.data)
            else:
                send_frame(frame)

        server.protocol.send_frame = intercept  # type: ignore[method-assign]

    def on_echo(self, tag: bytes) -> None:
        if self._server and self._server.protocol.state is State.OPEN:
            self._send_frame(Frame(Opcode.PONG, tag.removeprefix(_ECHO)))
            self._server.send_data()

    async def run(self, requests: asyncio.Queue[bytes]) -> None:
        """Until either end goes."""
        code, why = int(CloseCode.TRY_AGAIN_LATER), "The room's server has gone"
        sending = asyncio.create_task(self._pass_requests(requests))
        try:
            await self._pass_answers()
        except ConnectionClosed as closed:
            if closed.rcvd:
                code, why = closed.rcvd.code, closed.rcvd.reason
        finally:
            sending.cancel()
            self._client.close(code, why)

    def close(self) -> None:
        if self._server:
            self._server.transport.abort()

    async def _pass_requests(self, requests: asyncio.Queue[bytes]) -> None:
        while self._server:
            payload = await requests.get()
            with suppress(ConnectionClosed):
                await self._server.send(payload, text=self._codec.text)

    async def _pass_answers(self) -> None:
        """If the client asks for a room on yet another server, we are the one who is sent on."""
        while self._server and self._client.open:
            payload = await self._server.recv(decode=False)
            if not (to := self._redirect_in(payload)):
                self._write(Opcode.TEXT if self._codec.text else Opcode.BINARY, payload)
            elif to.url == self._url:
                self._cluster.report_unreachable(to.url, "another of our servers answers there")
                return
            elif not await self.connect(to.url, to.entry):
                return

    def _redirect_in(self, payload: bytes) -> p.Elsewhere | None:
        if b"elsewhere" in payload[:24]:
            with suppress(*p.UNREADABLE):
                return self._codec.decode_redirect(payload)
        return None

    def _write(self, opcode: Opcode, payload: bytes) -> None:
        if self._client.open:
            self._client.write(Frame(opcode, payload).serialize(mask=False))
