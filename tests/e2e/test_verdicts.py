"""Worked cases, in which the terminal, the page, `history --csv` and `verify` must all agree."""

import asyncio
import csv
import io
import json
from typing import NamedTuple

import pytest
from playwright.async_api import expect

from solrace import Game
from solrace import protocol as p
from solrace_client.cli import main
from tests.e2e.pages import link
from tests.lines import winning_line
from tests.serving import play, reach, start
from tests.terminal import END, Terminals
from tests.trials.tools import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")

NAMES = ["ann", "bob", "cat", "dan", "eve", "fay"]


class Case(NamedTuple):
    rounds: list[list[int]]
    """For each round, how far each racer gets before giving up."""
    headline: str
    """Of the last round."""
    winners: list[str]
    match_headline: str = ""
    settings: dict | None = None
    teams: tuple[int, ...] = ()


SQUARES = {"games": ("poker-squares",)}
FREECELL = {"seed": "ms-1", "score": "moves"}
CASES = {
    "everybody gives up": Case([[0, 0]], "No winner: a win needs some progress", []),
    "a lone racer gives up": Case([[3]], "No winner: ann stopped at 3 of 25", []),
    "a solo solve": Case(
        [[52]], f"Solved by ann in {len(winning_line())} moves", ["ann"], settings=FREECELL
    ),
    "a tie": Case([[1, 1, 0]], "ann and bob tie at 1 of 52", ["ann", "bob"], settings=FREECELL),
    "teams at 1, 5, 6 and 2, 3, 4": Case(
        [[6, 5, 4, 3, 2, 1]],
        "Team 2 wins",
        ["bob", "cat", "dan"],
        settings=SQUARES | {"teams": 2},
        teams=(1, 2, 2, 2, 1, 1),
    ),
    "a match whose last round goes the other way": Case(
        [[2, 1], [2, 1], [1, 2]],
        "bob wins at 2 of 25",
        ["bob"],
        "ann wins the match with 2 points",
        SQUARES | {"rounds": 3},
    ),
    "a knockout": Case(
        [[3, 2, 1], [1, 2]],
        "bob wins at 2 of 25",
        ["bob"],
        "bob wins the knockout",
        SQUARES | {"knockout": True},
    ),
}


def moves_to(progress, rules):
    if rules.name != "freecell":
        return [f"s-p{n + 1}" for n in range(progress)]
    game, line = Game.deal("freecell", "ms-1"), iter(winning_line())
    while rules.progress(game.now) < progress:
        game.play(next(line))
    return list(map(str, game.line))


async def race_and_leave(site, case):
    """Gives the room's code, once it has closed."""
    racers = await site.lobby(*NAMES[: len(case.rounds[0])], **case.settings or SQUARES)
    code = racers[0].lobby.code
    for racer, team in zip(racers, case.teams, strict=False):
        racer.send(p.PickTeam(team))
    if case.teams:
        await racers[0].until(lambda: tuple(r.team for r in racers[0].lobby.racers) == case.teams)
    for progresses in case.rounds:
        await start(*racers)
        for racer, progress in zip(racers, progresses, strict=False):
            moves = moves_to(progress, racer.hand.rules)
            site.server.clock._offset += 500 * len(moves)
            await play(racer, moves)
            if progress < racer.hand.rules.goal:
                racer.send(p.GiveUp())
        await reach("results", *racers)
    for racer in racers:
        await racer.leave()
    await eventually(lambda: site.server.rooms.with_code(code) is None)
    return code


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
async def test_everything_gives_the_same_verdict(case, page, site, capsys, tmp_path):
    async def solrace(*words):
        assert await asyncio.to_thread(main, [*map(str, words)]) == 0
        return capsys.readouterr().out

    async def in_history(*words):
        printed = await solrace("history", code, *words, "--csv", "--server", site.url)
        return {row["verdict"] for row in csv.DictReader(io.StringIO(printed))}

    code = await race_and_leave(site, case)

    await page.goto(link(site, code))
    await expect(page.locator(".results h2")).to_have_text(case.match_headline or case.headline)
    await expect(page.locator(".standing .winner")).to_have_text(case.winners)
    assert await in_history() == {case.headline}
    if case.match_headline:
        await expect(page.locator(".results .second")).to_have_text(f"Last round: {case.headline}")
        assert await in_history("--match") == {case.match_headline}

    record = tmp_path / "race.txt"
    await solrace("history", code, "--save", record, "--server", site.url)
    assert json.loads(await solrace("verify", record, "--json"))["verdict"] == case.headline

    async with Terminals() as terminals:
        terminal = await terminals.guest(site.url, "gus", "replay", code)
        await terminal.sees("ann")
        terminal.press(END)
        await terminal.sees("the end", case.headline)
        if case.match_headline:
            terminal.press("m")
            await terminal.sees("The match", case.match_headline)
