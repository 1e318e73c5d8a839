"""Replays and records of any size, in both encodings."""

import random

import msgspec
import pytest
from websockets.asyncio.client import connect

from solrace import protocol as p
from solrace.broadcast import replay
from solrace.record import write_record
from solrace_server.store.archive import RaceContext
from tests.trials import tools


@pytest.mark.parametrize("moves", [0, 5, 4000])
@pytest.mark.parametrize("encoding", [p.MSGPACK, p.JSON])
async def test_whole_or_in_parts_it_is_the_replay_of_the_record(venue, encoding, moves):
    async def ask(query, last):
        await socket.send(codec.encode(query), text=encoding == p.JSON)
        answers = []
        while not (answers and isinstance(answers[-1], last)):
            answers.append(codec.decode(await socket.recv(decode=False), type=p.ServerMessage))
        return answers

    race = tools.played_room(random.Random(1), 4, moves).race
    race.finish(now=moves, gone=set())
    await venue.server.archive.save(race, RaceContext("public"))
    codec = msgspec.json if encoding == p.JSON else msgspec.msgpack
    expected = codec.decode(codec.encode(replay(race.record())), type=p.Replay)
    async with connect(venue.url, subprotocols=[encoding], proxy=None, max_size=None) as socket:
        await ask(p.Hello(p.VERSION), p.Welcome)
        assert await ask(p.GetReplay(race.id), p.Replay) == [expected]
        *parts, last = await ask(p.GetReplay(race.id, parts=True), p.Replay)
        last.frames = [frame for part in (*parts, last) for frame in part.frames]
        assert (last, bool(parts)) == (expected, moves == 4000)
        (record,) = await ask(p.GetRecord(race.id), p.RecordText)
        assert record.text == write_record(race.record())
