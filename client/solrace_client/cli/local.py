"""The servers that `play` and `host` run inside the client."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from solrace_client import profile
from solrace_client.target import Target
from solrace_server.app import Server
from solrace_server.config import load_config


@asynccontextmanager
async def local_server(
    owner: str, port: int | None = None, visit: bool = True
) -> AsyncIterator[Target]:
    """A server on which only the holder of the secret `owner` can open races.

    With a port it listens to the network, and its races survive a restart; without one it is
    private to this computer. Either way, finished races are kept in the user's data folder, where
    `history` will look next unless this is no `visit` but a look-up.
    """
    host = "127.0.0.1" if port is None else "0.0.0.0"
    config = load_config(
        host=host, port=port or 0, data=str(profile.data_folder()), tls_cert="", tls_key=""
    )
    config = replace(config, metrics_port=None, limits=replace(config.limits, race_minutes=0))
    async with Server(config, owner, journal=f"journal-{port}.db" if port else None) as server:
        if visit:
            profile.remember(server=profile.LOCAL)
        yield Target(f"ws://127.0.0.1:{server.port}")


def network_address() -> str:
    """This computer's address on the local network, or loopback if it has none."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))  # Asks the routing table; nothing is sent.
        return str(probe.getsockname()[0])
    return "127.0.0.1"
