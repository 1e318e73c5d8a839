"""The listening socket."""

import asyncio
import errno
import socket
import ssl
import sys
from collections.abc import Callable

from solrace.errors import BadInput
from solrace_server.config import Config


def port_in_use(port: int) -> BadInput:
    return BadInput(f"Port {port} is in use; choose another with --port")


async def listen(config: Config, new_connection: Callable[[], asyncio.Protocol]) -> asyncio.Server:
    """It accepts nobody until `start_serving` is called."""
    tls = _tls(config) if config.tls_cert else None
    try:
        listener = await asyncio.get_running_loop().create_server(
            new_connection,
            *(config.host, config.port),
            backlog=4096,
            ssl=tls,
            ssl_handshake_timeout=config.limits.hello_seconds if tls else None,
            start_serving=False,
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise port_in_use(config.port) from None
        text = f"Cannot listen on {config.host}:{config.port} ({error.strerror}); check --host"
        raise BadInput(text) from None
    _limit_buffers(listener)
    return listener


def _tls(config: Config) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(config.tls_cert, config.tls_key or None)
    except OSError as error:
        raise BadInput(f"Cannot use the certificate {config.tls_cert}: {error}") from None
    return context


def _limit_buffers(listener: asyncio.Server) -> None:
    """Or the kernel would hold megabytes for each client that floods us, or does not read."""
    for listening in listener.sockets:  # Connections inherit these.
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 << 10)
        if sys.platform == "linux":
            listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 64 << 10)
