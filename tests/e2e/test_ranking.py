"""The page and the terminal rank a race while it runs. Both must agree with the server."""

import json
import random
from contextlib import suppress
from types import SimpleNamespace

import pytest
from msgspec import to_builtins

from solrace import Game
from solrace import protocol as p
from solrace.broadcast import announce, score_row
from solrace.errors import IllegalMove
from solrace.scoring import Player, Run, rank
from solrace_client.session.race import RaceView
from tests.e2e.pages import link
from tests.lines import winning_line

pytestmark = pytest.mark.asyncio(loop_scope="session")

CHECK = "check"
IN_THE_PAGE = """async (races) => {
    const { Race } =
        await import(document.querySelector("script").src).then((all) => all.race_js);
    return races.map(({ info, rated, news }) => {
        const race = Object.assign(new Race(info), { rated }), places = [];
        for (const message of news) {
            if (message === "check") places.push(race.entries().sort((a, b) => a.n - b.n));
            else if (message.type === "clock") race.setClock(message);
            else if (message.type === "done") race.done(message);
            else race.update(message[1]);
        }
        return places.map((entries) => entries.map(({ place }) => place));
    });
}"""


def plan(score, dice):
    """One racer's moves. Few choices make for many ties, and undoing takes progress back."""
    if score == "points":
        cells = [f"s-p{n}" for n in range(1, 26)]
        random.Random(dice.randrange(3)).shuffle(cells)
        return cells[: dice.choice([0, 12, 25, 25])]
    line = list(winning_line())
    moves = [line[0], "u"] * dice.randrange(3) + line[: dice.choice([0, 40, 40, 999, 999])]
    return moves + ["u"] * dice.choice([0, 0, 15])


def seeded_race(score, seed):
    """What a watcher is told of a race, and the server's places at each `CHECK` in that."""
    dice, rated = random.Random(seed), seed % 2 == 1
    game = Game.deal("poker-squares" if score == "points" else "freecell", "ms-1")
    terms = SimpleNamespace(
        id="", rules=game.rules, score=score, undo=True, chosen=False, hash="", difficulty=""
    )
    runs = [Run(game.rules, game.now, True, [Player(f"racer {n}")]) for n in range(8)]
    plans, paces = [plan(score, dice) for _ in runs], [dice.randint(1, 2) for _ in runs]
    race = SimpleNamespace(info=announce(terms, runs), rated=rated, news=[], places=[])
    arrival = dice.choice([0, 20, 60])
    for second in range(1, 1000):
        ms = 1000 * second
        race.news.append(p.Clock(ms, None, stopped=True))
        for n, run in enumerate(runs):
            if run.outcome != "playing" or second % paces[n]:
                continue
            if plans[n]:
                with suppress(IllegalMove):  # An undo with nothing to undo.
                    move = game.rules.notation.parse(plans[n].pop(0))
                    run.make(move, ms, waited=200 if n % 3 == 0 else 0)
                    race.news.append(p.Update(0, [p.Row(*score_row(n, run))]))
            else:
                run.end(dice.choice(["gave up", "left", "out of time"]), ms)
            if run.outcome != "playing":
                race.news.append(p.Done(n, run.outcome, run.ms, run.allowance))
        over = all(run.outcome != "playing" for run in runs)
        if second == arrival:
            race.info, race.news, race.places = announce(terms, runs), [], []
        if over or second % 10 == 0:
            race.news.append(CHECK)
            race.places.append([standing.place for standing in rank(runs, score, rated)])
        if over:
            break
    return race


@pytest.fixture(scope="module", params=["time", "moves", "points"])
def races(request):
    return [seeded_race(request.param, seed) for seed in range(8)]


async def test_the_page_ranks_as_the_server_does(page, site, races):
    await page.goto(link(site))
    told = [to_builtins({"info": r.info, "rated": r.rated, "news": r.news}) for r in races]
    found = await page.evaluate(f"(text) => ({IN_THE_PAGE})(JSON.parse(text))", json.dumps(told))
    assert found == [race.places for race in races]
    assert any(1 < len(set(race.places[-1])) < 8 for race in races), "some final places are tied"


async def test_the_terminal_ranks_as_the_server_does(races):
    for race in races:
        view, places = RaceView(race.info), iter(race.places)
        view.rated = race.rated
        for message in race.news:
            match message:
                case p.Clock():
                    view.set_clock(message)
                case p.Done():
                    view.done(message)
                case p.Update():
                    view.update(message.rows)
                case _:
                    wanted = next(places)
                    assert [wanted[n] for n in view.order()] == sorted(wanted)
