"""No gain from a second window, a script, a chosen seed or an outage."""

from contextlib import AsyncExitStack

import pytest
from msgspec.structs import replace

from solrace import BadInput, Game
from solrace import protocol as p
from solrace.settings import Settings
from tests.lines import winning_line
from tests.raw import Raw, kind
from tests.server.room_driver import RoomDriver
from tests.serving import Venue, play, play_like_a_person, reach, serving, start
from tests.trials.tools import verified_record

WISH = {"games": ("wish",), "any_deal": False}


def solution(venue, session):
    return venue.room(session).race.state.deal.solution


async def best_time(session):
    (form,) = (await session.ask(p.GetStats(session.name), p.Forms)).forms
    return form.best_ms


@pytest.mark.parametrize(
    ("name", "invited", "record"),
    [("eve", False, True), ("eve", True, False), ("voice", False, True)],
)
async def test_boards_shown_to_anybody_but_a_caster_cost_the_record(
    tmp_path, name, invited, record
):
    async with serving(tmp_path) as venue:
        await venue.connect("voice")
    async with serving(tmp_path, casters=("voice",)) as venue:
        (ann,) = await venue.race("ann", **WISH)
        watcher = await venue.watcher(ann, name, invited)
        await ann.until(lambda: ann.lobby.watching)
        shown = invited or name == "voice"
        assert (bool(watcher.race.boards), ann.lobby.viewers) == (shown, [name] if shown else [])
        await watcher.leave()
        await play_like_a_person(venue, ann, solution(venue, ann))
        await reach("results", ann)
        assert (await best_time(ann) is not None) == record != ann.race.standings[0].watched


async def test_one_command_lets_in_all_who_wait_and_only_the_host_has_it(venue):
    ann, bob = await venue.race("ann", "bob")
    eve, late = await venue.watcher(bob), await venue.connect("late")
    await late.enter(p.Join(ann.lobby.code))
    with pytest.raises(p.Rejected, match="Only the host"):
        await bob.ask(p.LetIn(), p.Boards)
    ann.send(p.LetIn())
    for session in eve, late:
        await session.until(lambda s=session: s.race.boards and s.lobby.viewing == 2)
    assert (eve.lobby.watch_key, late.lobby.watch_key) == (ann.lobby.watch_key, "")
    assert not (ann.race.boards or bob.race.boards)
    ann.send(p.TurnOut())
    for session in eve, late:
        await session.until(lambda s=session: not (s.race.boards or s.lobby.viewing))


async def test_the_watch_link_opens_nothing_in_a_rated_or_public_room(venue):
    ann, _ = await venue.race("ann", "bob", rated=True)
    guest = await venue.connect()
    await guest.enter(p.Watch(ann.lobby.code, venue.room(ann).watch_key))
    assert not (guest.race.boards or ann.lobby.watch_key)
    with pytest.raises(p.Rejected, match="by invitation"):
        await ann.ask(p.LetIn(), p.Boards)


async def test_with_watching_off_a_latecomer_is_told_nothing_of_the_race(venue):
    (ann,) = await venue.race("ann", watch="off", seed="ms-1")
    late = await Raw.connect(venue, "late")
    await late.say("join", code=ann.lobby.code)
    await play(ann, winning_line())
    await reach("results", ann)
    await late.sync()
    assert {*map(kind, late.stream)} == {"welcome", "lobby"}
    assert (late.stream[-1]["phase"], late.stream[-1]["verdict"]) == ("results", None)


async def test_a_script_takes_no_daily_place_and_sets_no_record(venue):
    for name in "script", "person":
        session = await venue.connect(name)
        await session.enter(p.Daily("wish"))
        await reach("running", session)
        venue.server.clock.stop()
        venue.server.clock.stopped += 1200 if name == "script" else 2000
        await play(session, solution(venue, session))
        await reach("results", session)
        venue.server.clock.start()
        assert session.race.standings[0].too_fast == (name == "script")
        assert (await best_time(session) is None) == (name == "script")
    table = await session.ask(p.GetDaily("wish"), p.DailyTable)
    assert [standing.label for standing in table.standings] == ["person"]


def test_a_burst_of_draws_and_automatic_moves_is_not_too_fast():
    night = RoomDriver("ann", games=("klondike",)).start()
    night.play("ann", ["d"] * 200, pace=20)
    night.give_up("ann")
    assert not night.room.results.standings[0].too_fast


async def test_best_times_are_kept_apart_by_difficulty(venue):
    (ann,) = await venue.race("ann", any_deal=False, difficulty="easy")
    await play_like_a_person(venue, ann, solution(venue, ann))
    await reach("results", ann)
    for difficulty, count in ("easy", 1), ("normal", 0):
        assert (
            len((await ann.ask(p.GetTop("freecell", "time", difficulty), p.Forms)).forms) == count
        )


async def seeds_of(venue, host, races, **settings):
    (session,), seeds = await venue.lobby(host, seed="night", **settings), []
    for _ in range(races):
        await start(session)
        session.send(p.GiveUp())
        await reach("results", session)
        seeds.append(session.race.results.opened.seed)
    await session.leave()
    return seeds


async def test_a_round_says_nothing_of_another_but_a_host_can_repeat_the_match(venue):
    once, again, stranger = [await seeds_of(venue, host, 2, rounds=2) for host in "aab"]
    assert once == again and len({*once, *stranger, "night"}) == 5


async def test_a_rematch_repeats_the_deal_only_when_it_is_asked_for(venue):
    first, rematch = await seeds_of(venue, "ann", 2)
    assert first == "night" != rematch


async def test_a_race_on_a_chosen_board_verifies_and_keeps_its_cards_back(venue):
    ann, bob = await venue.lobby("ann", "bob", board=Game.deal("freecell", "ms-1").position())
    assert bob.lobby.settings.board == "(hidden)"
    ann.send(p.Configure(replace(ann.lobby.settings, undo=False)))
    await start(ann, bob)
    await play(bob, winning_line())
    ann.send(p.GiveUp())
    await reach("results", ann)
    record = await verified_record(ann, ann.race.info.id)
    assert (record.chosen, record.seed, record.undo) == (True, "", False)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"games": ("clock",), "difficulty": "hard"}, "clock has no hard deals"),
        ({"seed": "x", "difficulty": "easy"}, "Only a proven deal"),
        ({"board": "t1: AS"}, "needs all the cards"),
        ({"board": "t1: AS", "rounds": 2}, "one race"),
    ],
)
def test_settings_about_the_deal_that_make_no_sense(settings, says):
    with pytest.raises(BadInput, match=says):
        Settings(**settings).checked()


def test_after_an_outage_the_clock_waits_for_the_racers_and_a_countdown():
    night = RoomDriver("ann", "bob", "cat").start()
    race = night.room.race
    night.wait(1000)
    night.room.hold(night.now)
    for name in "ann", "bob", "cat":
        night.wait(4000)
        night.join(name)
    night.wait(3500)
    assert (race.elapsed(night.now), race.clock.was_paused) == (1500, False)
    night.room.hold(night.now)
    night.join("ann")
    night.wait(15_000 + 3000 + 500)
    assert race.elapsed(night.now) == 2000


async def test_a_move_made_in_an_outage_is_answered_once_everybody_is_back(tmp_path):
    async with AsyncExitStack() as clients:
        async with serving(tmp_path) as first:
            (ann,) = await Venue(clients, first.port).lobby("ann")
            await (await first.connect("bob")).enter(p.Join(ann.lobby.code))
            await start(ann)
        await ann.until(lambda: not ann.connected)
        ann.hand.play("t1-c")
        async with serving(tmp_path, port=first.port) as second:
            await ann.until(lambda: ann.race.clock.held)
            await ann.ask(p.GetRaces(), p.Races)
            assert not ann.hand.settled
            await (await second.connect("bob")).enter(p.Join(ann.lobby.code))
            await ann.until(lambda: ann.hand.settled and not ann.race.clock.stopped)
            assert ann.hand.confirmed.moves == 1


async def test_when_only_bots_are_playing_watchers_get_the_boards_but_the_bots_do_not(venue):
    bot, guest = await venue.connect("mine", bot=True), await venue.connect()
    await bot.enter(p.Open(Settings(any_deal=True)))
    await start(bot)
    await guest.enter(p.Watch(bot.lobby.code))
    await play(bot, ["d"])
    assert guest.race.boards and not bot.race.boards
