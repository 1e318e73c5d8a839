"""Practice, personal bests and trends."""

import pytest

from solrace import protocol as p
from solrace.settings import Settings
from solrace_server.logic.trends import Played, trend
from tests.lines import winning_line
from tests.serving import play, reach, serving, start
from tests.trials.tools import NO_RATE_LIMITS, verified_record

MS_1 = Settings(("freecell",), seed="ms-1")


async def run(venue, session, pace, *commands, line=None):
    """Win at so many ms a move, on a clock that moves only here."""
    await reach("running", session)
    for command in commands:
        session.send(command)
    for move in line or winning_line():
        venue.server.clock.stopped += pace
        await play(session, [move])
    await reach("results", session)
    return [(each.scope, each.before, each.after) for each in session.race.results.improvements]


@pytest.mark.both_databases
async def test_the_best_run_on_a_deal_is_its_ghost_unless_it_had_help(tmp_path):
    async with serving(tmp_path, NO_RATE_LIMITS, countdown=60) as venue:
        venue.server.clock.stop()
        ann, length, ghosts, news = await venue.connect("ann"), len(winning_line()), [], []
        for pace, commands in (500, ()), (600, ()), (300, [p.Assist()]), (400, ()), (450, ()):
            assert (await ann.enter(p.Practice(MS_1))).attempt == "practice"
            news.append(await run(venue, ann, pace, *commands))
            ghosts += [ghost.ms // length for ghost in ann.race.info.ghosts]
            standing = (await verified_record(ann, ann.race.info.id)).boards[0].standing
            assert standing.assisted == bool(commands)
        assert ghosts == [500, 500, 500, 400]
        assert news == [[], [], [], [("deal", 500 * length, 400 * length)], []]
        (past, *_) = (await ann.ask(p.GetHistory(), p.History)).races
        assert (past.attempt, past.own.outcome, past.own.ms) == ("practice", "won", 450 * length)
        helped = [past.own.assisted for past in (await ann.ask(p.GetHistory(), p.History)).races]
        assert helped == [False, False, True, False, False]


async def test_a_run_from_an_ordinary_race_and_par_can_be_raced_too(venue):
    venue.server.clock.stop()
    (ann,) = await venue.race("ann", seed="ms-1")
    with pytest.raises(p.Rejected, match="only for practice"):
        await ann.ask(p.Assist(), p.Results)
    await run(venue, ann, 500)
    await ann.enter(p.Practice(MS_1, par_pace=700))
    own, par = ann.race.info.ghosts
    assert (own.label, par.label, par.outcome, par.ms) == (
        "ann",
        "Par (bot)",
        "won",
        700 * par.moves,
    )


async def test_fresh_deals_set_personal_bests_and_make_a_trend(venue):
    venue.server.clock.stop()
    ann, news = await venue.connect("ann"), []
    for pace in 500, 600, 400:
        await ann.enter(p.Practice(Settings(("wish",))))
        ann.send(p.GiveUp())  # As a restart does. It breaks no streak.
        await reach("results", ann)
        await ann.enter(p.Practice(Settings(("wish",))))
        news += await run(venue, ann, pace, line=venue.room(ann).race.state.deal.solution)
    assert news == [("game", None, 8000), ("game", 8000, 6400)]
    (wish,) = (await ann.ask(p.GetTrends("Ann"), p.Trends)).trends
    assert (wish.latest, wish.best, wish.streak, wish.pace) == ([8000, 9600, 6400], 6400, 3, 500)


async def test_practice_that_is_played_to_a_dead_end_counts_as_unsolved(venue):
    ann = await venue.connect("ann")
    await ann.enter(p.Practice(Settings(("clock",), seed="a lost one", any_deal=True)))
    while not ann.race.results:
        await play(ann, ["d"])
        if ann.hand.status == "lost":
            await reach("results", ann)
    (clock,) = (await ann.ask(p.GetTrends("ann"), p.Trends)).trends
    assert (clock.races, clock.solved) == (1, 0)


async def test_a_bot_can_keep_a_given_pace(venue):
    (ann,) = await venue.lobby("ann", games=("golf",))
    ann.send(p.AddBot(pace=700))
    await start(ann)
    ann.send(p.GiveUp())
    await reach("results", ann)
    bot = ann.race.results.standings[1]
    assert bot.label == "Pacer (bot)" and 700 * bot.moves <= bot.ms <= 700 * (bot.moves + 1)


def test_averages_leave_out_the_best_and_the_worst_and_streaks_count_solved_games():
    times = [None, 90, 10, 20, None, 30, 40, 1000]
    found = trend("golf", "normal", [Played(ms is not None, 0, 0, ms) for ms in times])
    assert (found.best, found.average_of_5, found.average_of_12) == (10, 30, None)
    assert (found.races, found.solved, found.streak, found.best_streak) == (8, 6, 3, 3)
