"""Every legal move of every preset, by touch and by keys: one page, with positions fed in."""

import json
import random
from contextlib import suppress
from types import SimpleNamespace

import pytest
from msgspec import to_builtins

from solrace import Game, gestures
from solrace.broadcast import announce
from solrace.choices import choices, guide
from solrace.errors import IllegalMove
from solrace.games import PRESETS
from solrace.keys import picks_up
from solrace.scoring import Player, Run
from tests.e2e.pages import link
from tests.e2e.touch import POINT_OF, pointing

pytestmark = pytest.mark.asyncio(loop_scope="module")

STOPS = 0, 12, 60
"""After how many random moves a position is tried."""

IN_THE_PAGE = """async (text) => {
    const pointOf = POINT_OF, { info, guide, positions } = JSON.parse(text), sent = [];
    const { play_js } = await import(document.querySelector("script").src);
    const server = { send: ([, move]) => sent.push(move), check() {} };
    const play = new play_js.Play(info, 0, guide, { server });
    document.body.className = "racing";
    document.body.replaceChildren(play.element);
    await new Promise((done) => new ResizeObserver(done).observe(play.element));

    const pointer = (type, { x, y }) => play.parts.felt.dispatchEvent(
        new PointerEvent(type, { clientX: x, clientY: y, isPrimary: true, pointerType: "touch" }));
    function touch(spots) {
        if (!spots.length) return play.element.querySelector("[data-key=Draw]").click();
        const points = spots.map(pointOf);
        pointer("pointerdown", points[0]);
        pointer("pointermove", points.at(-1));
        pointer("pointerup", points.at(-1));
        if (play.controls.message.includes("tap it again")) touch(spots);
    }
    return positions.map(({ told, inputs }) => inputs.map((input) => {
        play.controls.drop();
        play.hear({ ...told, after: Infinity });
        sent.length = 0;
        if (Array.isArray(input)) touch(input);
        else for (const key of input) play.controls.key(key);
        return sent.join(" ");
    }));
}""".replace("POINT_OF", POINT_OF)


def keys_for(rules, position, move):
    keys = [rules.piles[n].key for n in rules.gesture(position, move)]
    if len(keys) < 2:
        return keys[0] if keys else " "
    if move.text.endswith("-f"):
        return f"{keys[0]}h"
    piles = rules.gesture(position, move)
    runs = [m.size for m in rules.moves(position) if rules.gesture(position, m) == piles]
    return keys[0] + "-" * sum(size > move.size for size in runs) + keys[1]


def best_moves(rules, position):
    """What the terminal does for a pile's key pressed twice, and for two clicks on its top card."""
    for n, pile in enumerate(rules.piles if picks_up(rules) else ()):
        for size, gesture in (0, 2 * pile.key), (1, [[pile.name, 1]]):
            with suppress(IllegalMove):
                best = gestures.best(rules, position, gestures.select(rules, position, n, size))
                if best and gesture:
                    yield gesture, best[1]


def positions_of(run):
    rules, dice = run.rules, random.Random(1)
    for count in range(STOPS[-1] + 1):
        now, moves = run.now, list(rules.moves(run.now))
        if run.outcome != "playing" or not moves:
            return
        if count in STOPS:
            cases = [(way(rules, now, m), m) for m in moves for way in (pointing, keys_for)]
            yield choices(run, 0, 0, False), [*cases, *best_moves(rules, now)]
        run.make(dice.choice(moves), count)


async def test_every_legal_move_can_be_made_by_touch_and_by_keys(phone, site):
    await phone.goto(link(site, "22222222"))
    wrong, tried = [], 0
    for preset in PRESETS:
        game, positions, wanted = Game.deal(preset, "every move"), [], []
        run = Run(game.rules, game.now, True, [Player("ann")])
        for told, cases in positions_of(run):
            positions.append({"told": told, "inputs": [gesture for gesture, _ in cases]})
            wanted.append(cases)
        about = dict.fromkeys(["id", "hash", "difficulty"], "") | {"undo": True, "chosen": False}
        info = announce(SimpleNamespace(rules=run.rules, score="time", **about), [run])
        fed = to_builtins({"info": info, "guide": guide(run.rules), "positions": positions})
        for cases, sent in zip(
            wanted, await phone.evaluate(IN_THE_PAGE, json.dumps(fed)), strict=True
        ):
            tried += len(cases)
            wrong += [
                (preset, gesture, move.text, text)
                for (gesture, move), text in zip(cases, sent, strict=True)
                if text != move.text
            ]
    assert wrong == []
    assert tried > 1500
