"""Our websocket layer, against the stock client and against bytes cut anywhere."""

import asyncio
import json
from contextlib import closing

import msgpack
import pytest
from websockets.asyncio.client import connect
from websockets.client import ClientProtocol
from websockets.exceptions import InvalidStatus
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from solrace.protocol import JSON, MSGPACK, VERSION
from tests.raw import Raw
from tests.serving import secret_of, serving
from tests.trials import tools

HELLO = msgpack.packb({"type": "hello", "version": VERSION})
RACES = msgpack.packb({"type": "get_races"})


def masked(payload, opcode=Opcode.BINARY, fin=True):
    return Frame(opcode, payload, fin).serialize(mask=True)


class Bare:
    """A socket that has shaken hands, and answers nothing."""

    @classmethod
    async def connect(cls, venue):
        bare = cls()
        bare.protocol = ClientProtocol(parse_uri(venue.url), subprotocols=[MSGPACK])
        bare.reader, bare.writer = await asyncio.open_connection("127.0.0.1", venue.port)
        venue.stack.callback(bare.writer.close)
        bare.protocol.send_request(bare.protocol.connect())
        bare.writer.writelines(bare.protocol.data_to_send())
        bare.protocol.receive_data(await bare.reader.readuntil(b"\r\n\r\n"))
        bare.protocol.events_received()
        return bare

    async def frames_until_closed(self):
        self.protocol.receive_data(await self.reader.read())
        return self.protocol.events_received()


async def test_fragments_pings_and_the_closing_handshake(venue):
    raw = await Raw.connect(venue, hello=False)
    await raw.socket.send([HELLO[:3], HELLO[3:9], b"", HELLO[9:]])
    assert (await raw.receive())["type"] == "welcome"
    await (await raw.socket.ping(b"there?"))
    await raw.socket.close(1000, "bye")
    assert (raw.socket.close_code, raw.socket.close_reason) == (1000, "bye")


@pytest.mark.parametrize("size", [1, 2, 5, len(masked(RACES)), 10_000])
async def test_reads_may_end_anywhere(venue, size):
    """The server's reads are fed by hand, since a socket would join them up."""
    bare = await Bare.connect(venue)
    (connection,) = venue.server.connections
    # A fragment whose payload looks like a whole frame must not be taken for one.
    decoy = msgpack.packb({"type": "get_races", "padding": masked(RACES)})
    data = (
        masked(HELLO) + masked(RACES) * 2 + masked(decoy[:-5], fin=False) + masked(b"", Opcode.PING)
    )
    data += masked(decoy[-5:], Opcode.CONT)
    for at in range(0, len(data), size):
        connection.data_received(data[at : at + size])
    await tools.eventually(lambda: connection.key and connection._early is None)
    connection.dismiss(1000, "")
    connection.flush()
    connection.transport.close()
    frames = await bare.frames_until_closed()
    kinds = [msgpack.unpackb(f.data)["type"] for f in frames if f.opcode is Opcode.BINARY]
    assert kinds == ["welcome", "races", "races", "races"]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (Frame(Opcode.BINARY, RACES).serialize(mask=False), 1002),
        (masked(RACES, fin=False) + masked(RACES), 1002),
        (masked(RACES, Opcode.CONT), 1002),
        (masked(b"x" * 9000), 1009),
        (masked(b"x" * 5000, fin=False) + masked(b"x" * 5000, Opcode.CONT), 1009),
        (masked(b'"\xff"', Opcode.TEXT), 1007),
        (masked(b"x" * 200 + b"\xed\xa0\x80", Opcode.TEXT), 1007),
        (masked(b"x", Opcode.TEXT, fin=False) + masked(b"\xc3", Opcode.CONT), 1007),
    ],
    ids=[
        *("unmasked", "interleaved", "no start", "too big", "too big in fragments"),
        *("not UTF-8", "a surrogate", "half a letter"),
    ],
)
async def test_a_broken_stream_is_closed_with_its_reason(venue, data, code):
    bare = await Bare.connect(venue)
    bare.writer.write(data)
    await bare.frames_until_closed()
    assert bare.protocol.close_rcvd.code == code


async def test_a_peer_that_answers_no_ping_is_dropped_and_one_that_does_is_kept(tmp_path):
    async with serving(tmp_path, {"ping_seconds": 0.5}) as venue:
        alive = await Raw.connect(venue, "ann")
        bare = await Bare.connect(venue)
        bare.writer.write(masked(HELLO))
        assert Opcode.PING in [frame.opcode for frame in await bare.frames_until_closed()]
        assert await alive.sync() == []


async def test_other_sites_and_other_protocols_are_turned_away(venue):
    for options, status in (
        ({"origin": "https://elsewhere.example", "subprotocols": [MSGPACK]}, 403),
        ({}, 400),
    ):
        with pytest.raises(InvalidStatus) as refusal:
            await connect(venue.url, proxy=None, **options)
        assert refusal.value.response.status_code == status


async def test_text_may_be_split_inside_a_letter(venue):
    hello = {"type": "hello", "version": VERSION, "name": "Zoë", "secret": secret_of("Zoe")}
    first, second = json.dumps(hello, ensure_ascii=False).encode().split(b"\xab")
    async with connect(venue.url, subprotocols=[JSON], proxy=None) as socket:
        await socket.send([first, b"\xab" + second], text=True)
        assert json.loads(await socket.recv())["name"] == "Zoë"


async def test_pongs_are_heard_with_and_without_the_parser(venue, monkeypatch):
    bare, echoes = await Bare.connect(venue), []
    (connection,) = venue.server.connections
    monkeypatch.setattr(type(connection), "on_echo", lambda _, tag: echoes.append(tag))
    bare.writer.write(masked(HELLO))
    await tools.eventually(lambda: connection.key and connection._early is None)
    connection.data_received(masked(b"1", Opcode.PONG) + masked(b"2", Opcode.PONG))
    monkeypatch.delattr("solrace_server.net.websocket._Parser")
    connection.data_received(masked(b"\xff", Opcode.PONG))
    connection.data_received(masked(b"", Opcode.PONG))
    monkeypatch.undo()
    assert (echoes, connection.ping > 0) == ([b"1", b"2", b"\xff"], True)


async def fetch(venue, method, path, *headers):
    reader, writer = await asyncio.open_connection("127.0.0.1", venue.port)
    with closing(writer):
        lines = f"{method} {path} HTTP/1.1", "Host: 127.0.0.1", *headers, "", ""
        writer.write("\r\n".join(lines).encode())
        head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    return int(head.split()[1]), body


async def test_an_offer_of_http_2_gets_the_page(venue):
    offer = "Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABk"
    assert await fetch(venue, "GET", "/", *offer) == await fetch(venue, "GET", "/")


@pytest.mark.parametrize(
    ("status", "path", "headers"),
    [
        (200, "/", []),
        (200, "/healthz", []),
        (200, "/healthz?from=monitor", []),
        (404, "/nothing/here", []),
        (403, "/", ["Upgrade: websocket", "Origin: https://elsewhere.example"]),
        (414, "/" + "long" * 2500, []),
        (429, "/", []),
    ],
    ids=lambda value: str(value)[:12],
)
async def test_head_has_no_body(tmp_path, status, path, headers):
    async with serving(tmp_path, {"connections": 1 if status == 429 else 9}) as venue:
        await venue.connect()
        assert await fetch(venue, "HEAD", path, *headers) == (status, b"")
        assert (await fetch(venue, "GET", path, *headers))[1]
