"""Proxies, and what the player is told when a connection will not open. All on loopback."""

import asyncio
import ssl
import subprocess
from contextlib import asynccontextmanager

import pytest
from websockets.asyncio.server import serve

from solrace import protocol as p
from solrace_client.session import Unreachable
from solrace_client.session.connection import open_connection
from solrace_client.target import Target
from tests.e2e.outside import program


@asynccontextmanager
async def listening(handle):
    async with await asyncio.start_server(handle, "127.0.0.1", 0) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"


def answering(status):
    async def handle(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(f"HTTP/1.1 {status} No\r\nContent-Length: 0\r\n\r\n".encode())
        writer.close()

    return listening(handle)


@pytest.fixture
def use_proxy(monkeypatch):
    """The client skips the proxy for a loopback server, so ours must pass for a distant one."""
    monkeypatch.setattr(Target, "is_loopback", False)

    def use(proxy):
        monkeypatch.setattr("urllib.request.proxy_bypass", lambda host: False)
        monkeypatch.setattr("urllib.request.getproxies", lambda: {"https": proxy})

    return use


async def complaint(url):
    with pytest.raises(Unreachable) as caught:
        await open_connection(url, {})
    return str(caught.value), caught.value.final


@pytest.mark.parametrize(
    ("status", "words", "final"),
    [
        (502, "is not answering (HTTP 502)", False),
        (504, "is not answering (HTTP 504)", False),
        (401, "asks for a password", True),
        (404, "is not a Solrace server", False),
    ],
)
async def test_a_web_servers_refusal_is_named(status, words, final):
    async with answering(status) as address:
        text, is_final = await complaint(f"ws://{address}")
    assert (words in text, is_final) == (True, final)


@pytest.mark.parametrize(
    ("form", "status", "words"),
    [
        ("http://ann:hunter2@{}", 407, "wants a user name and password"),
        ("{}", 502, "did not connect to"),
        ("ftp://ann:hunter2@{}", 502, "must be http://host:port or socks5://host:port"),
    ],
)
async def test_a_proxys_refusal_is_named_without_its_password(use_proxy, form, status, words):
    async with answering(status) as address:
        use_proxy(form.format(address))
        text, _ = await complaint(f"wss://{address}")
    assert words in text
    assert "hunter2" not in text


async def test_an_https_server_is_reached_through_a_socks_proxy(use_proxy, tmp_path, monkeypatch):
    pem = tmp_path / "server.pem"
    request = "req -x509 -nodes -newkey ed25519 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [program("openssl"), *request.split(), "-keyout", pem, "-out", pem]
    subprocess.run(command, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    asked = []

    async def copy(reader, writer):
        while data := await reader.read(4096):
            writer.write(data)
        writer.close()

    async def socks(reader, writer):
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\5\0")
        asked.append(int.from_bytes((await reader.readexactly(10))[-2:]))
        back, onward = await asyncio.open_connection("127.0.0.1", asked[0])
        writer.write(b"\5\0\0\1" + bytes(6))
        await asyncio.gather(copy(reader, onward), copy(back, writer))

    async def greet(connection):
        await connection.send("hello")

    async with serve(greet, "127.0.0.1", 0, ssl=tls, subprotocols=[p.MSGPACK]) as server:
        port = server.sockets[0].getsockname()[1]
        async with listening(socks) as proxy:
            use_proxy(f"socks5://{proxy}")
            async with await open_connection(f"wss://127.0.0.1:{port}", {}) as connection:
                assert (await connection.recv(), asked) == ("hello", [port])
        assert f"through the proxy {proxy}" in (await complaint(f"wss://127.0.0.1:{port}"))[0]
