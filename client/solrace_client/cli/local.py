"""The servers that `play` and `host` run inside the client."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from solrace_client import profile
from solrace_client.target import Target
from solrace_server.app import Server
from solrace_server.config import load_config
from solrace_server.net.listener import LOOPBACK_OF


@asynccontextmanager
async def local_server(
    owner: str, port: int | None = None, remember: bool = True
) -> AsyncIterator[Target]:
    """A server on which only the holder of the secret `owner` can open races.

    With a port it listens to the network, and its races survive a restart; without one it is
    private to this computer. Either way, finished races are kept in the user's data folder. With
    `remember`, that is where `history` will look next.
    """
    host = "127.0.0.1" if port is None else _shared_host()
    config = load_config(
        host=host, port=port or 0, data=str(profile.data_folder()), tls_cert="", tls_key=""
    )
    config = replace(config, metrics_port=None, limits=replace(config.limits, race_minutes=0))
    async with Server(config, owner, journal=f"journal-{port}.db" if port else None) as server:
        if remember:
            profile.remember(server=profile.LOCAL)
        yield Target(f"ws://{_in_url(LOOPBACK_OF.get(host, host))}:{server.port}")


def network_address() -> str:
    """How others reach a shared server here, as a URL has it. Loopback if there is no network."""
    host = _shared_host()
    if host in LOOPBACK_OF:
        family, afar = (
            (socket.AF_INET6, "2001:db8::1") if ":" in host else (socket.AF_INET, "192.0.2.1")
        )
        with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((afar, 9))  # Asks the routing table; nothing is sent.
            host = probe.getsockname()[0]
    return _in_url(LOOPBACK_OF.get(host, host))


def _shared_host() -> str:
    return load_config(defaults={"host": "0.0.0.0"}, tls_cert="", tls_key="").host


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
