"""The listening socket."""

import asyncio
import errno
import logging
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress

from solrace.errors import BadInput
from solrace_server.config import Config

log = logging.getLogger(__name__)

LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}
"""The hosts that mean every address, and how this computer reaches a server on each."""
_OVERLAPPING = LOOPBACK_OF | {own: every for every, own in LOOPBACK_OF.items()}
_BACKLOG = 4096
_TCP_NOTSENT_LOWAT = 25
"""Linux's number for it. Some builds of Python, such as conda-forge's, lack the name."""


def port_in_use(port: int) -> BadInput:
    return BadInput(f"Port {port} is in use; choose another with --port")


class Listener:
    """`bind` takes the port, and nobody is accepted until `start`."""

    def __init__(self, config: Config, new_connection: Callable[[], asyncio.Protocol]) -> None:
        self._config, self._new_connection = config, new_connection
        self._tls = _tls(config) if config.tls_cert else None
        self._tls_seconds = config.limits.hello_seconds if self._tls else None
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[None]] = set()

    async def bind(self) -> int:
        """Returns the port."""
        host, port = self._config.host, self._config.port
        try:
            if sys.platform != "linux" and port and host in _OVERLAPPING:
                # Windows and macOS let one server take every address and another take loopback.
                (await self._bind(_OVERLAPPING[host])).close()
            self._server = await self._bind(host)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise port_in_use(port) from None
            text = f"Cannot listen on {host}:{port} ({error.strerror or error})"
            raise BadInput(f"{text}; check --host and SOLRACE_HOST") from None
        # Or the kernel would hold megabytes for each client that floods us, or does not read.
        for listening in self._server.sockets:  # Connections inherit these.
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 << 10)
            if sys.platform == "linux":
                listening.setsockopt(socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, 64 << 10)
        return int(self._server.sockets[0].getsockname()[1])

    async def _bind(self, host: str) -> asyncio.Server:
        return await self._loop.create_server(
            self._new_connection,
            *(host, self._config.port),
            backlog=_BACKLOG,
            ssl=self._tls,
            ssl_handshake_timeout=self._tls_seconds,
            start_serving=False,
        )

    async def start(self) -> None:
        if sys.platform == "win32":
            self._accept_by_ourselves()
        else:
            await self._server.start_serving()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._server.close()

    def _accept_by_ourselves(self) -> None:
        """On Windows, asyncio closes the listener for good if one client resets too early."""
        for bound in self._server.sockets:
            listening = bound.dup()
            listening.listen(_BACKLOG)
            self._keep(asyncio.create_task(self._accept(listening)))

    async def _accept(self, listening: socket.socket) -> None:
        with listening:
            while True:
                try:
                    accepted, _ = await self._loop.sock_accept(listening)
                except OSError as error:
                    log.debug("cannot accept a connection (%s)", error)
                    await asyncio.sleep(0.01)  # The cause may last, as when we are out of sockets.
                else:
                    self._keep(asyncio.create_task(self._connect(accepted)))

    async def _connect(self, accepted: socket.socket) -> None:
        with suppress(OSError):  # A TLS handshake that fails.
            await self._loop.connect_accepted_socket(
                self._new_connection,
                accepted,
                ssl=self._tls,
                ssl_handshake_timeout=self._tls_seconds,
            )

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _tls(config: Config) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(config.tls_cert, config.tls_key or None)
    except OSError as error:
        raise BadInput(f"Cannot use the certificate {config.tls_cert}: {error}") from None
    return context
