"""What moves the end of a race or of an idle lobby, and what does not."""

from datetime import timedelta

import pytest
from msgspec import msgpack

from solrace import protocol as p
from solrace_server.store.saved_rooms import decode_room, encode
from tests.raw import Raw, only
from tests.server.room_driver import RoomDriver
from tests.serving import serving


def test_the_grace_period_runs_from_the_first_win():
    night = RoomDriver("ann", "bob", "cat", grace=100).start()
    night.finish_in_order("ann", "bob")
    night.wait(200_000)
    ann, bob, cat = night.room.results.standings
    assert (bob.outcome, cat.outcome, cat.ms) == ("won", "out of time", ann.ms + 100_000)


def test_the_grace_period_does_not_outlast_the_time_limit():
    night = RoomDriver("ann", "bob", grace=100, limit=60).start()
    night.finish_in_order("ann")
    night.wait(200_000)
    ann, bob = night.room.results.standings
    assert (ann.outcome, bob.outcome, bob.ms) == ("won", "out of time", 60_000)


async def test_a_members_chat_keeps_a_lobby_open_and_a_watchers_does_not(tmp_path):
    async with serving(tmp_path, {"idle_minutes": 1}) as venue:
        clock = venue.server.clock
        clock.stop()
        ann, eve = await Raw.connect(venue, "ann"), await Raw.connect(venue, "eve")
        (lobby, *_) = await ann.say("open", settings={"games": ["memory"]})
        await eve.say("watch", code=lobby["code"])
        (runner,) = venue.server.rooms
        for speaker, closes in (ann, False), (eve, True):
            clock.stopped += 20_000
            await speaker.say("say", text="still here")
            clock.stopped += 50_000
            runner.act()
            assert bool(only(await ann.sync(), "left")) == closes


@pytest.mark.parametrize(("late", "racers"), [(10_000, 3), (20_000, 2)])
def test_a_countdown_waits_a_while_for_those_whom_an_outage_cut_off(late, racers):
    night = RoomDriver("ann", "bob", "cat", rated=True)
    night.do("ann", p.Start())
    night.wait(2900)
    night.room.hold(night.now)
    for name in "ann", "bob":
        night.join(name)
    night.wait(late)
    night.join("cat")
    night.wait(3000)
    assert len(night.room.race.seats) == racers


def test_every_time_in_a_room_moves_to_another_clock():
    def knock(night):
        with pytest.raises(p.Rejected, match="asked"):
            night.join("dan")

    def evening(start):
        night = RoomDriver()
        night.now = night.room.active = start
        night.downtime = -timedelta(milliseconds=start)
        for name in "ann", "bob", "cat":
            night.join(name)
        for step in (
            lambda: night.do("ann", p.SetEntry("approval")),
            lambda: knock(night),
            lambda: night.do("ann", p.Start()),
            lambda: night.wait(3000),
            lambda: night.room.hold(night.now),
            lambda: [night.join(name) for name in ("ann", "bob", "cat")],
        ):
            step()
            yield encode(night.room)

    for here, there in zip(evening(1000), evening(501_000), strict=True):
        (room := decode_room(here)).shift(500_000)
        assert msgpack.decode(encode(room)) == msgpack.decode(encode(decode_room(there)))
