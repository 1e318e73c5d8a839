"""What moves the end of a race or of an idle lobby, and what does not."""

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
