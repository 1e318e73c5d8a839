"""Opening one websocket, and saying in plain words why it would not open."""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import (
    InvalidProxy,
    InvalidProxyStatus,
    InvalidStatus,
    ProxyError,
    WebSocketException,
)
from websockets.frames import Frame, Opcode
from websockets.http11 import Response
from websockets.protocol import State
from websockets.proxy import get_proxy, parse_proxy
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

from solrace.protocol import MSGPACK
from solrace.text import printable
from solrace_client.target import Target

_LARGEST_MESSAGE = 128 << 20  # The replay of a long race between 64 people.
_LONGEST_ROUND_TRIP = 3

RoundTrip = Callable[[], Awaitable[object]]
"""Returns once a message has gone to the player's screen and its reply has come back."""


class Unreachable(ConnectionError):
    """The server cannot be reached, or has ended the connection. The text is for the player."""

    def __init__(self, text: str, final: bool = False) -> None:
        super().__init__(text)
        self.final = final
        """Whether trying again is pointless."""


class _Direct(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        return exc  # Following it would hand the player's secret to another server.


async def open_connection(
    url: str, headers: Mapping[str, str], seconds: float = 8
) -> ClientConnection:
    where = Target(url)
    proxy = _proxy_for(where)
    try:
        connection = await _Direct(
            url,
            subprotocols=[Subprotocol(MSGPACK)],
            additional_headers=headers,
            compression=None,
            proxy=proxy,
            open_timeout=seconds,
            ping_interval=2,
            ping_timeout=4,
            close_timeout=1,
            max_size=_LARGEST_MESSAGE,
        )
    except ssl.SSLCertVerificationError as error:
        text = (
            f"The certificate of {where} is not valid ({error.verify_message}); tell its operator"
        )
        raise Unreachable(text, final=True) from None
    except InvalidStatus as error:
        raise _refusal(where, error.response) from None
    except (OSError, ProxyError) as error:
        if proxy:
            raise _proxy_failure(where, proxy, error) from None
        if isinstance(error, socket.gaierror):
            raise Unreachable(f"No computer is called {where}; check the address") from None
        text = f"Nothing answers at {where}; check the address, and that the server is running"
        raise Unreachable(text) from None
    except WebSocketException:
        raise _not_solrace(where) from None
    if connection.subprotocol != MSGPACK:
        await connection.close()
        raise _not_solrace(where, final=True)
    return connection


def delay_pongs(connection: ClientConnection, round_trip: RoundTrip) -> None:
    """Answer each ping only after a round trip to the player, so that the server measures it all.

    `websockets` has no hook for its automatic pongs, so they are caught on their way out.
    """
    protocol, send_frame = connection.protocol, connection.protocol.send_frame
    tasks: set[asyncio.Task[None]] = set()

    async def send_later(pong: Frame) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_ROUND_TRIP):
                await round_trip()
        if protocol.state is State.OPEN:
            send_frame(pong)
            connection.send_data()

    def intercept(frame: Frame) -> None:
        if frame.opcode is not Opcode.PONG:
            return send_frame(frame)
        tasks.add(task := asyncio.create_task(send_later(frame)))
        return task.add_done_callback(tasks.discard)

    protocol.send_frame = intercept  # type: ignore[method-assign]


def _proxy_for(server: Target) -> str | None:
    """The system's proxy, for a server on the internet: one that has TLS and is not loopback."""
    if server.is_loopback or not server.url.startswith("wss:"):
        return None
    if not (proxy := get_proxy(parse_uri(server.url))):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    try:
        parse_proxy(proxy)
    except (InvalidProxy, ValueError):
        # The setting is not quoted, because it may hold a password.
        text = "The proxy setting (https_proxy) must be http://host:port or socks5://host:port"
        raise Unreachable(text, final=True) from None
    return proxy


def _proxy_failure(server: Target, proxy: str, error: Exception) -> Unreachable:
    parts = parse_proxy(proxy)
    name = f"proxy {parts.host}:{parts.port}"
    if not isinstance(error, InvalidProxyStatus):
        return Unreachable(f"Cannot reach {server} through the {name}; check both (https_proxy)")
    if (status := error.response.status_code) == 407:
        text = f"The {name} wants a user name and password; put them in https_proxy"
        return Unreachable(text, final=True)
    return Unreachable(f"The {name} did not connect to {server} (HTTP {status})")


def _refusal(server: Target, response: Response) -> Unreachable:
    status, body = response.status_code, response.body.decode(errors="replace").strip()
    if status in (403, 429, 503) and body and "<" not in body:
        return Unreachable(printable(body[:200]), final=status == 403)
    if status == 401:
        text = f"{server} asks for a password, which Solrace cannot give; tell its operator"
        return Unreachable(text, final=True)
    if status in (502, 503, 504):
        return Unreachable(
            f"The server behind {server} is not answering (HTTP {status}); "
            "try again soon, or tell its operator"
        )
    if 300 <= status < 400:
        return Unreachable(f"{server} redirects elsewhere; try its https:// address")
    return _not_solrace(server)


def _not_solrace(server: Target, final: bool = False) -> Unreachable:
    return Unreachable(f"{server} is not a Solrace server; check the address and the port", final)
