"""A client with no rules, written from docs/thin-clients.md, against the rules and the terminal."""

import asyncio
import random
import re
import sys
from pathlib import Path

import pytest

from solrace import Game, gestures
from solrace.choices import choices
from solrace.games import PRESETS, rules_for
from solrace.protocol import GiveUp
from solrace.scoring import Player, Run
from solrace.view import visible
from solrace_client.table import Controls
from tests.lines import winning_line
from tests.raw import Raw, only
from tests.serving import start


async def seated(venue, preset, *names, **settings):
    raws = [await Raw.connect(venue, name, thin=True) for name in names]
    settings = {"games": [preset], "seed": "thin", "any_deal": True} | settings
    code = only(await raws[0].say("open", settings=settings), "lobby")[0]["code"]
    for raw in raws[1:]:
        await raw.say("join", code=code)
    await raws[0].send({"type": "start"})
    return raws


def edited(piles, edits):
    piles = list(piles)
    for n, kept, *cards in edits:
        piles[n] = piles[n][:kept] + cards
    return piles


def looks(game):
    return [*map(list, visible(game.now).piles)]


class Recorder:
    """A board for the terminal's controls that only notes the first move."""

    waiting = False

    def __init__(self, game):
        self.rules, self.position, self.move = game.rules, visible(game.now), None

    def play(self, move):
        self.move, self.waiting = self.rules.check(self.position, move).text, True


def presses(guide, told, choice):
    gesture = choice.get("gesture", [])
    if not gesture:
        return ["space"]
    first, *second = (guide["keys"][n] for n in gesture)
    if not second:
        return [*first]
    alike = [c for c in told["moves"] if c.get("gesture") == gesture]
    longer = [c for c in alike if c.get("size", 1) > choice.get("size", 1)]
    last = "h" if choice["move"].endswith("-f") and gesture[0] != gesture[1] else second[0]
    return [*first, *("-" for _ in longer), *last]


def best(told, pile, size):
    offers = {}
    for choice in told["moves"]:
        gesture = choice.get("gesture", [])
        if pile in (gesture if "+" in choice["move"] else gesture[:1]):
            offers.setdefault(tuple(gesture), []).append(choice)
    kept = [c for group in offers.values() for c in group if c.get("size", 1) == size]
    kept = kept or [max(group, key=lambda c: c.get("size", 1)) for group in offers.values()]
    return next((c["move"] for c in told["moves"] if c in kept and c.get("useful")), None)


def check_input(game, guide, told):
    for choice in told["moves"]:
        controls = Controls(board := Recorder(game))
        for key in presses(guide, told, choice):
            controls.key(key)
        assert board.move == choice["move"]
        for other in choice.get("also", []):
            twin, source = game.copy(), choice["gesture"][0]
            twin.play("-".join(game.rules.piles[n].name for n in (source, other)))
            assert looks(twin)[other] == told["piles"][source][-1:]
    if guide["picks_up"]:
        rules, position = game.rules, visible(game.now)
        for pile, most in enumerate(told["reach"]):
            for size in range(most + 1 if most else 0):
                found = gestures.best(rules, position, gestures.select(rules, position, pile, size))
                assert best(told, pile, size) == (found and found[1].text)


@pytest.mark.parametrize("preset", PRESETS)
async def test_a_client_with_no_rules_has_the_picture_and_the_moves_of_the_rules(venue, preset):
    (ann,) = await seated(venue, preset, "ann")
    guide, told = await ann.expect("guide"), await ann.expect("choices")
    game, rng = Game.deal(preset, "thin"), random.Random(1)
    for number in range(1, 41):
        assert (told["after"], told["depth"]) == (number - 1, len(game.line))
        assert told["piles"] == looks(game)
        assert told["captions"] == list(game.rules.captions(game.now))
        assert told["stuck"] == (game.status == "lost")
        assert sorted(c["move"] for c in told["moves"]) == sorted(map(str, game.legal_moves()))
        check_input(game, guide, told)
        if not (offered := told["moves"] + ([told["undo"]] if told["undo"] else [])):
            break
        choice = rng.choice(offered)
        game.play(choice["move"])
        shown = edited(told["piles"], choice["edits"])
        await ann.send([number, choice["move"]])
        told = await ann.expect("choices")
        assert shown == told["piles"] or any(0 in pile for pile in shown)


async def test_a_burst_does_not_cost_a_set_of_choices_for_each_move(venue):
    (ann,) = await seated(venue, "klondike", "ann")
    await ann.expect("choices")
    for number in range(1, 21):
        await ann.send([number, "d"])
    sets = 1
    while (await ann.expect("choices"))["after"] < 20:
        sets += 1
    assert sets < 5  # The server may read the burst in a few parts.


async def test_pointing_at_piles_gets_the_terminals_words(venue):
    (ann,) = await seated(venue, "klondike", "ann")
    before = await ann.expect("choices")
    questions = {
        "w?t1": "That waste is empty",
        "t1?w": "cannot be put",
        "z?": "no pile z",
        "?": "not a move",
    }
    for number, (question, words) in enumerate(questions.items(), 1):
        await ann.send([number, question])
        assert words in (await ann.expect("refused"))["why"]
        assert await ann.expect("choices") == before | {"after": number}


async def test_a_gesture_sent_ahead_is_made_only_in_the_position_that_it_was_meant_for(venue):
    (ann,) = await seated(venue, "freecell", "ann", seed="ms-1")
    await ann.expect("choices")
    steps = {
        "0>t6?c1": 1,
        "1>@6?@s": 2,
        "1>t1?c3": 2,  # The count is out of date.
        "2>>t1?c3": 2,  # An ace could go home first.
        "2>t6?f": 3,
        "3>t1?t2": 3,
        "3>@%?": 3,
        "3>t1?c3/99999999999999": 4,
        "4>u": 5,
        "5>": 5,
    }
    for number, (text, count) in enumerate(steps.items(), 1):
        await ann.send([number, text])
        assert (await ann.expect("choices"))["count"] == count, text


def test_a_move_that_makes_the_win_certain_brings_its_finishing_line():
    game = Game.deal("freecell", "ms-1")
    run = Run(game.rules, game.now, True, [Player("ann")])
    for text in winning_line():
        before = choices(run, 0, 0, by_moves=False)
        run.make(run.rules.notation.parse(text), 0)
        if finish := choices(run, 0, 0, by_moves=False).finish:
            break
    assert finish
    assert [each.finish for each in before.moves if each.move == run.line[-1].text] == [finish]


async def test_teammates_get_claims_and_each_others_moves(venue):
    ann, _, cat = await seated(venue, "freecell", "ann", "bob", "cat", teams=2, coop=True)
    told = [await raw.expect("choices") for raw in (ann, cat)]
    for number, (mover, mate) in (1, (0, 1)), (1, (1, 0)), (2, (0, 1)):
        choice = told[mover]["moves"][0]
        await (ann, cat)[mover].send([number, choice["move"], choice["claim"]])
        shown = edited(told[mover]["piles"], choice["edits"])
        told = [await raw.expect("choices") for raw in (ann, cat)]
        assert told[0]["piles"] == told[1]["piles"] == shown
        assert told[mover]["undo"]["claim"] == [] and told[mate]["undo"] is None


@pytest.mark.parametrize("field", ["safe", "finish"])
def test_a_line_of_choices_plays_out_with_its_edits(field):
    rules = rules_for("freecell")
    deal = rules.deal("thin")
    suits = [rules.pack[n : n + 13][::-1] for n in range(0, 52, 13)]
    columns = dict(zip(rules.columns, suits, strict=False))
    deal = deal._replace(piles=tuple(columns.get(n, b"") for n in range(len(deal.piles))))
    run = Run(rules, deal, True, [Player("ann")])
    told = choices(run, 0, 0, by_moves=True)
    piles = told.piles
    for choice in {"safe": told.safe, "finish": told.finish}[field]:
        run.make(rules.notation.parse(choice.move), 0)
        piles = edited(piles, choice.edits)
        assert piles == looks(run)
    assert run.outcome == "won"


async def test_the_bot_in_the_docs_plays_a_race(venue):
    page = (Path(__file__).parents[2] / "docs" / "thin-clients.md").read_text(encoding="utf-8")
    (host,) = await venue.lobby("ann", games=("golf",), seed="thin")
    text = re.search(r"(?s)```python\n(.*?)```", page)[1]
    command = sys.executable, "-c", text, venue.url, host.lobby.code
    bot = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    await host.until(lambda: len(host.lobby.racers) == 2)
    await start(host)
    runs = venue.room(host).race.runs
    await host.until(lambda: runs[1].outcome != "playing")
    host.send(GiveUp())
    assert b"thin" in (await bot.communicate())[0]
    assert bot.returncode == 0
