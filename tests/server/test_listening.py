"""Taking a port and accepting connections, as each platform needs it done."""

import asyncio
import socket
import sys
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from solrace.errors import BadInput
from solrace_client.cli.local import local_server, network_address
from solrace_server.net import listener
from tests.e2e.outside import elsewhere, free_port
from tests.serving import Venue, play, secret_of, serving


async def test_a_python_without_the_name_tcp_notsent_lowat(tmp_path, monkeypatch):
    monkeypatch.delattr(socket, "TCP_NOTSENT_LOWAT", raising=False)
    async with serving(tmp_path) as venue:
        await venue.connect("ann")


@pytest.mark.skipif(sys.platform == "win32", reason="every other test there accepts in this way")
async def test_on_windows_a_failed_accept_does_not_end_the_listening(tmp_path, monkeypatch):
    async def accept_badly_once(listening):
        if failures:
            raise failures.pop()
        return await accept(listening)

    loop, failures = asyncio.get_running_loop(), [ConnectionResetError()]
    accept = loop.sock_accept
    monkeypatch.setattr(listener, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(loop, "sock_accept", accept_badly_once)
    async with serving(tmp_path) as venue:
        ann, _ = await venue.race("ann", "bob")
        await play(ann, ["t1-c"])
    assert not failures


async def test_host_does_not_bind_beside_a_running_server(venue):
    with pytest.raises(BadInput, match=f"Port {venue.port} is in use"):
        async with local_server(secret_of("ann"), venue.port):
            pass


async def test_host_listens_only_where_solrace_host_says(monkeypatch):
    address = elsewhere()
    port = free_port()
    monkeypatch.setenv("SOLRACE_HOST", address)
    # It could not take every address, since we have this one.
    with socket.create_server(("127.0.0.1", port)):
        async with local_server(secret_of("ann"), port) as target, AsyncExitStack() as stack:
            assert (target.url, network_address()) == (f"ws://{address}:{port}", address)
            await Venue(stack, port).connect("ann", target.url)
    async with local_server(secret_of("ann")) as private:
        assert private.url.startswith("ws://127.0.0.1:")
