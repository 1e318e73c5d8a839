"""The servers that `play` and `host` run inside the client."""

import shutil
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from solrace_client import profile
from solrace_client.cli.journals import journal_folder
from solrace_client.target import Target
from solrace_server.app import Server
from solrace_server.config import Config, load_config
from solrace_server.net.listener import LOOPBACK_OF


@asynccontextmanager
async def local_server(
    owner: str, port: int | None = None, remember: bool = True, public_url: str = ""
) -> AsyncIterator[Target]:
    """A server on which only the holder of the secret `owner` can open races.

    With a port it listens to the network, and its races survive a restart. Without one it is
    private to this computer, and good only for look-ups. Finished races are kept in the user's data
    folder. With `remember`, that is where `history` will look next. `public_url` is where a tunnel
    or a forwarded port makes it appear.
    """
    host = "127.0.0.1" if port is None else _shared_host()
    journal = f"journal-{port}.db" if port else None
    async with Server(_config(host, port or 0, public_url), owner, journal) as server:
        if remember:
            profile.remember(server=profile.LOCAL)
        yield _target(server)


@asynccontextmanager
async def solo_server(owner: str, name: str, resume: bool) -> AsyncIterator[Target]:
    """A private server whose games survive this process. With `resume`, it takes one of them up."""
    with journal_folder(name, resume) as folder:
        journal = (folder / "journal.db").relative_to(profile.data_folder())
        server = None
        try:
            async with Server(_config("127.0.0.1", 0), owner, str(journal)) as server:
                profile.remember(server=profile.LOCAL)
                yield _target(server)
        finally:
            holds_a_game = resume if server is None else len(server.rooms) > 0
            if not holds_a_game:
                shutil.rmtree(folder)


def _config(host: str, port: int, public_url: str = "") -> Config:
    data = str(profile.data_folder())
    config = load_config(host=host, port=port, data=data, tls_cert="", tls_key="")
    limits = replace(config.limits, race_minutes=0)
    return replace(
        config, database="", webhook="", public_url=public_url, metrics_port=None, limits=limits
    )


def _target(server: Server) -> Target:
    host = server.config.host
    return Target(f"ws://{_in_url(LOOPBACK_OF.get(host, host))}:{server.port}")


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
