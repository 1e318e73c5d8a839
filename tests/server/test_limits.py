"""Every limit refuses at once, and names itself."""

import asyncio
import logging
import random
import socket

import pytest

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.record import read_record, write_record
from solrace.settings import Settings
from solrace_client.session import Unreachable
from solrace_server.config import Limits
from solrace_server.net import rate_limits
from solrace_server.store.archive import RaceContext
from tests.raw import Raw
from tests.serving import serving
from tests.trials import tools, wire

ANN, ROOM = wire.hello("ann"), p.Open(Settings(("freecell",), any_deal=True))
STEPS = p.Step(1, "t1-c"), p.Step(2, "u"), p.Step(3, "t1-c")

# For each limit: a value, what earlier connections say, and what then goes over it.
BREACHES = {
    "message_bytes": (256, [], [ANN, p.Say("x" * 256)]),
    "messages_per_second": (2, [], [ANN, *[p.Leave()] * 200]),
    "moves_per_game": (2, [], [ANN, ROOM, p.Start(), *STEPS]),
    "connections": (2, [[ANN], [ANN]], []),
    "connections_per_address": (2, [[ANN], [ANN]], []),
    "connects_per_minute": (2, [[ANN], [ANN]], []),
    "hello_seconds": (0.1, [], []),
    "racers": (1, [[ANN, p.Quick("memory")]], [wire.hello("bob"), p.Join]),
    "races_per_player": (2, [[ANN, ROOM], [ANN, ROOM]], [ANN, ROOM]),
    "races_per_address": (1, [[ANN, ROOM]], [wire.hello("bob"), ROOM]),
    "race_minutes": (5, [], [ANN, p.Open(Settings(limit=301))]),
    "wrong_codes_per_minute": (2, [[ANN, p.Join("A"), p.GetRecord("B")]], [ANN, p.Watch("C")]),
    "new_names_per_hour": (1, [[ANN], [ANN]], [wire.hello("bob")]),
    "commands_per_minute": (2, [], [ANN, ROOM, p.Ready(), p.Ready()]),
    "queries_per_minute": (2, [[ANN, p.GetRaces(), p.GetTop()]], [ANN, p.GetHistory()]),
    "chat_length": (5, [], [ANN, ROOM, p.Say("123456")]),
    "chat_per_minute": (2, [], [ANN, ROOM, *[p.Say("hi")] * 3]),
}


async def say(venue, messages, until, address="127.0.0.1"):
    """On a new connection, which stays open. Gives all that is answered, up to `until`."""
    reader, writer = await venue.stack.enter_async_context(wire.line(venue.port, address))
    writer.write(wire.handshake() + wire.frames(*messages))
    async with asyncio.timeout(10):
        return await reader.readuntil(until.encode())


async def accepted(venue, messages, address="127.0.0.1"):
    heard = await say(venue, [*messages, wire.hello()], "hello already", address)
    assert b"limits." not in heard


@tools.linux_only
@pytest.mark.parametrize("limit", BREACHES)
async def test_a_refusal_names_its_limit(tmp_path, limit):
    value, earlier, breach = BREACHES[limit]
    async with serving(tmp_path, {limit: value}) as venue:
        for messages in earlier:
            await accepted(venue, messages)
            await venue.server.stores.players.stats("", "")  # Look-ups are answered in order.
        code = next((runner.room.code for runner in venue.server.rooms), "")
        breach = [p.Join(code) if message is p.Join else message for message in breach]
        await say(venue, breach, f"(limits.{limit})")
        if limit not in ("connections", "hello_seconds"):  # Nobody else is affected.
            await accepted(venue, [wire.hello("cat")], address="127.0.0.2")


def test_no_limit_is_left_out():
    apart = {"queued_bytes", "idle_minutes", "ping_seconds"}  # Below, and in test_websocket.py.
    apart.add("fixtures_per_player")  # In test_fixtures.py.
    assert set(Limits.__struct_fields__) == BREACHES.keys() | apart


def test_a_record_can_have_as_many_boards_as_a_race_and_no_more():
    race = tools.played_room(random.Random(1), Limits().racers, moves=0).race
    race.finish(now=0, gone=set())
    text = write_record(race.record())
    assert len(read_record(text).boards) == 64
    with pytest.raises(BadInput, match="at most 64 boards"):
        read_record(text + text[text.rindex("[board]") :])


async def test_an_idle_lobby_is_told_why_it_closes(tmp_path):
    async with serving(tmp_path, {"idle_minutes": 1}) as venue:
        ann, server = await Raw.connect(venue, "ann"), venue.server
        await ann.say("open", settings={"games": ["memory"]})
        (runner,) = server.rooms
        runner.room.active -= 60_000
        runner.act()
        assert "limits.idle_minutes" in (await ann.expect("left"))["why"]


async def test_a_client_that_never_reads_is_cut_off(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    async with serving(tmp_path, {"queued_bytes": 10_000}) as venue:
        server, race = venue.server, tools.played_room(random.Random(1), 2, 500).race
        race.finish(now=500, gone=set())
        await server.archive.save(race, RaceContext("public"))
        async with wire.line(venue.port) as (_, writer):
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            writer.transport.pause_reading()
            writer.write(wire.handshake() + wire.frames(ANN, *[p.GetReplay(race.id)] * 200))
            await tools.eventually(
                lambda: "limits.queued_bytes" in caplog.text and not server.connections
            )
        # One answer that is larger than the limit is no fault of the reader's.
        replay = await (await venue.connect()).ask(p.GetReplay(race.id), p.Replay)
        assert len(replay.frames) == 1000


async def test_a_flood_does_not_go_before_a_move(tmp_path):
    async with serving(tmp_path, tools.NO_RATE_LIMITS) as venue:
        await say(venue, [wire.hello("pest")], "welcome")
        (pest,) = venue.server.connections
        (ann,) = await venue.race("ann")
        pest.data_received(wire.frames(p.Leave()) * 100_000 + wire.frames(ROOM))
        ann.hand.play("t1-c")
        await ann.until(lambda: ann.hand.settled)
        assert pest.open and not venue.server.rooms.holding(pest)


async def test_guessing_from_a_racers_address_does_not_keep_them_from_their_seat(tmp_path):
    async with serving(tmp_path, {"wrong_codes_per_minute": 1}) as venue:
        (ann,) = await venue.race("ann")
        # Once the tries are used up, a right guess looks like a wrong one.
        await say(venue, [wire.hello(), p.Watch("A"), p.Watch(ann.lobby.code)], "wrong_codes")
        again = await venue.connect("ann")
        assert (await again.enter(p.Join(ann.lobby.code))).phase == "running"


@pytest.mark.parametrize("trusted", [(), ("127.0.0.0/24",)])
async def test_forwarding_headers_count_only_from_a_trusted_proxy(tmp_path, trusted):
    async def forward(chain):
        await venue.connect(headers={"X-Forwarded-For": chain})

    async with serving(tmp_path, {"connections_per_address": 1}, trusted_proxies=trusted) as venue:
        await forward("2001:db8::1")
        if trusted:
            await forward("192.0.2.1")
        for chain in ("2001:db8::2", "192.0.2.2, 192.0.2.1") if trusted else ("192.0.2.1",):
            with pytest.raises(Unreachable, match="connections_per_address"):
                await forward(chain)


def test_an_allowance_refills_evenly(monkeypatch):
    meter, now = rate_limits.RateLimit(3, 60, "Too many"), 1000
    monkeypatch.setattr(rate_limits.time, "monotonic", lambda: now)
    for wait, allowed in (0, 3), (19, 0), (1, 1), (600, 3):
        now += wait
        meter.sweep()
        for _ in range(allowed):
            meter.spend("key")
        with pytest.raises(p.Rejected, match="Too many"):
            meter.spend("key")
