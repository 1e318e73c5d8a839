"""The built-in bots, which the server plays."""

from contextlib import AsyncExitStack

import pytest

from solrace import protocol as p
from solrace_server.app import Server
from solrace_server.config import Config
from solrace_server.rooms.bots import plan
from tests.serving import Venue, play, reach, secret_of, serving, start
from tests.trials.tools import verified_record


async def with_bots(venue, *levels, names=("ann",), **settings):
    sessions = await venue.lobby(*names, **{"games": ("golf",)} | settings)
    for level in levels:
        sessions[0].send(p.AddBot(level))
    await start(*sessions)
    return sessions


def skip_ahead(venue, session, ms):
    venue.server.clock._offset += ms
    venue.server.rooms.with_code(session.lobby.code).act()


def planned(race, board):
    level, by_moves = race.seats[board].level, race.terms.score == "moves"
    moves = plan(race.rules.spec, race.opening, level, f"{race.hash} {board}", 2000, by_moves)
    return [(ms, move) for ms, move in moves if move]


async def test_when_the_people_are_done_bots_get_the_results_of_their_own_pace(venue):
    (ann,) = await with_bots(venue, "Rookie", "rookie", "expert")
    race = venue.room(ann).race
    ann.send(p.GiveUp())
    await reach("results", ann)
    record = await verified_record(ann, race.id)
    labels = [board.standing.label for board in record.boards]
    assert labels == ["ann", "Rookie (bot)", "Rookie 2 (bot)", "Expert (bot)"]
    for n in 1, 2, 3:
        assert [move[:2] for move in record.boards[n].moves] == planned(race, n)
    assert all(player.bot for player in ann.race.results.verdict.players)


async def test_a_bot_is_still_bound_by_the_time_limit(venue):
    (ann,) = await with_bots(venue, "rookie", limit=30)
    ann.send(p.GiveUp())
    await reach("results", ann)
    bot = (await verified_record(ann, ann.race.info.id)).boards[1]
    assert (bot.standing.outcome, bot.standing.ms) == ("out of time", 30_000)


async def test_bots_keep_to_the_clock_and_outlive_their_host_and_a_restart(tmp_path):
    async with serving(tmp_path) as venue:
        ann, bob = await with_bots(venue, "expert", names=("ann", "bob"), score="moves")
        race = venue.room(ann).race
        await ann.leave()
        skip_ahead(venue, bob, planned(race, 2)[3][0])
        await bob.until(lambda: bob.race.standings[2].moves >= 4)
        assert race.runs[2].times[-1] <= race.elapsed(venue.server.clock.now())
    async with serving(tmp_path) as venue:
        bob = await venue.connect("bob")
        await bob.enter(p.Join(*bob.seats))
        assert [racer.connected for racer in bob.lobby.racers] == [True, True]
        bob.send(p.GiveUp())
        await reach("results", bob)
        moves = (await verified_record(bob, race.id)).boards[2].moves
        assert [move[:2] for move in moves] == planned(race, 2)
        await bob.leave()
        assert not len(venue.server.rooms)


async def test_a_host_who_quits_their_own_server_still_gets_the_bots_results(tmp_path):
    owner = "the secret of ann"
    async with serving(tmp_path, owner=owner) as venue:
        (ann,) = await with_bots(venue, "regular")
        await ann.leave()
    async with serving(tmp_path, owner=owner) as venue:
        (past,) = (await (await venue.connect("ann")).ask(p.GetHistory(), p.History)).races
        assert past.winners == ["Regular (bot)"]


async def test_a_bot_takes_turns_on_a_shared_board(venue):
    (ann,) = await with_bots(venue, "expert", coop=True)
    await play(ann, ["d"])
    while ann.hand.confirmed.moves < 3:
        skip_ahead(venue, ann, 500)
        await ann.ask(p.GetRaces(), p.Races)
        await venue.server.workers.bots.run(int)
    ann.send(p.GiveUp())
    await reach("results", ann)
    (board,) = (await verified_record(ann, ann.race.info.id)).boards
    assert [move.mover for move in board.moves[:3]] == [0, 1, 1]


@pytest.mark.parametrize(
    ("who", "level", "settings", "says"),
    [
        (1, "rookie", {}, "Only the host"),
        (0, "genius", {}, "choose from rookie, regular, expert"),
        (0, "rookie", {"rated": True}, "Bots cannot"),
    ],
)
async def test_a_bot_that_cannot_be_added(venue, who, level, settings, says):
    sessions = await venue.lobby("ann", "bob", **settings)
    with pytest.raises(p.Rejected, match=says):
        await sessions[who].ask(p.AddBot(level), p.Results)


@pytest.mark.parametrize("settings", [{"rounds": 3}, {"knockout": True}])
@pytest.mark.parametrize("leaves", [True, False], ids=["leaves", "just quits"])
async def test_a_match_that_its_only_person_quits_is_played_out_and_stored(
    tmp_path, settings, leaves
):
    config, owner = Config(data=str(tmp_path), port=0, countdown=0), secret_of("ann")
    async with AsyncExitStack() as stack, Server(config, owner, journal=None) as server:
        (ann,) = await with_bots(Venue(stack, server.port), "rookie", "expert", **settings)
        ann.send(p.GiveUp())
        await reach("results", ann)
        await start(ann)
        code = ann.lobby.code
        if leaves:
            await ann.leave()
    async with Server(config, owner, journal=None) as server, AsyncExitStack() as stack:
        ann = await Venue(stack, server.port).connect("ann")
        match, record = (
            await ann.ask(p.GetMatch(code), p.MatchResult),
            await verified_record(ann, code),
        )
        assert match.verdict and len(match.rounds) == 2
        assert "out of time" not in [b.standing.outcome for b in record.boards[-2:]]
