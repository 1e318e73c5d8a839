"""Our websocket layer, against the stock client and against bytes cut anywhere."""

import asyncio

import msgpack
import pytest
from websockets.asyncio.client import connect
from websockets.client import ClientProtocol
from websockets.exceptions import InvalidStatus
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from solrace.protocol import MSGPACK, VERSION
from tests.raw import Raw
from tests.serving import serving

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
    ],
    ids=["unmasked", "interleaved", "no start", "too big", "too big in fragments"],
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
