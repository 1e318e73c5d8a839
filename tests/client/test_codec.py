"""The client's MessagePack codec, against the server's."""

import msgpack
import msgspec
import pytest
from websockets.asyncio.server import serve

from solrace import protocol as p
from solrace.settings import Settings
from solrace_client.session import Session
from solrace_client.session.codec import Unreadable, decode, encode
from tests.lines import winning_line
from tests.serving import play, reach


@pytest.mark.parametrize(
    "message",
    [p.Step(1, "t1-c"), p.Step(2, "u", [3]), p.Open(Settings(("golf",), limit=0)), p.Say("好 🎉")],
)
def test_the_server_reads_what_the_client_writes(message):
    assert p.SERVER_CODECS[p.MSGPACK].decode(encode(message)) == message


async def test_a_replay_decodes_as_msgspec_decodes_it(venue):
    [bob] = await venue.race("bob", seed="ms-1")
    await play(bob, winning_line())
    await reach("results", bob)
    replay = await bob.ask(p.GetReplay(bob.race.info.id), p.Replay)
    assert len(replay.frames) == len(winning_line())
    assert replay == msgspec.msgpack.decode(msgspec.msgpack.encode(replay), type=p.Replay)


@pytest.mark.parametrize(
    "raw",
    [
        {"type": "clock", "ms": "1", "ends": None, "stopped": False},
        {"type": "done", "board": 0, "outcome": "flew", "ms": 1},
        {"type": "left"},
        {"type": ["left"]},
        {"why": "no type"},
        [1, [["a", 2, 3]]],
        "text",
    ],
)
def test_types_are_checked(raw):
    with pytest.raises(Unreadable):
        decode(msgpack.packb(raw))


@pytest.mark.parametrize("data", [b"", b"\xc1", b"\x92\x01", b"\xa1\xff", b"\x91" * 5000])
def test_broken_bytes_are_unreadable(data):
    with pytest.raises(Unreadable):
        decode(data)


async def test_unknown_types_and_fields_are_ignored():
    async def newer_server(connection):
        await connection.recv()
        for message in (
            {"type": "weather", "sky": "blue"},
            {"type": "welcome", "name": "ann", "seats": [], "motto": "new"},
            {"type": "weather", "sky": "grey"},
            {"type": "chat", "name": "bob", "text": "still here"},
        ):
            await connection.send(msgpack.packb(message))
        await connection.wait_closed()

    async with serve(newer_server, "127.0.0.1", 0, subprotocols=[p.MSGPACK]) as server:
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with Session(url, "ann") as session:
            await session.until(lambda: session.chat)
            assert (session.chat[0].text, session.ended) == ("still here", "")
