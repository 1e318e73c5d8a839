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
from solrace.pointing import read_move
from solrace.scoring import Player, Run
from tests.e2e.pages import link
from tests.e2e.touch import POINT_OF, keys_for, pointing

pytestmark = pytest.mark.asyncio(loop_scope="session")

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
    // The second time, a move has yet to be answered, so the input is sent ahead if it can be.
    return positions.map(({ told, inputs }) => inputs.map((input) => [0, 1].map((unanswered) => {
        play.controls.drop();
        play.hand.tell({ ...told, after: Infinity, count: told.count - unanswered });
        if (unanswered) play.hand.play({ move: "", edits: [] });
        play.draw();
        sent.length = 0;
        if (Array.isArray(input)) touch(input);
        else for (const key of input) play.controls.key(key);
        return sent[0] ?? "";
    })));
}""".replace("POINT_OF", POINT_OF)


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
            yield run.copy(), choices(run, 0, 0, False), [*cases, *best_moves(rules, now)]
        run.make(dice.choice(moves), count)


def read_by_the_server(board, text):
    """None if the input was kept or is refused: the page then reads it with the next choices."""
    with suppress(IllegalMove):
        return read_move(board, text)


async def test_every_legal_move_can_be_made_by_touch_and_by_keys(phone, site):
    await phone.goto(link(site, "22222222"))
    wrong, tried, taken = [], 0, 0
    for preset in PRESETS:
        game, positions, wanted = Game.deal(preset, "every move"), [], []
        run = Run(game.rules, game.now, True, [Player("ann")])
        for board, told, cases in positions_of(run):
            positions.append({"told": told, "inputs": [gesture for gesture, _ in cases]})
            wanted.append((board, cases))
        about = dict.fromkeys(["id", "hash", "difficulty"], "") | {"undo": True, "chosen": False}
        info = announce(SimpleNamespace(rules=run.rules, score="time", **about), [run])
        fed = to_builtins({"info": info, "guide": guide(run.rules), "positions": positions})
        results = await phone.evaluate(IN_THE_PAGE, json.dumps(fed))
        for (board, cases), sent in zip(wanted, results, strict=True):
            for (gesture, move), (text, ahead) in zip(cases, sent, strict=True):
                meant = read_by_the_server(board, ahead)
                tried, taken = tried + 1, taken + bool(meant)
                if text != move.text or (meant and meant != move):
                    wrong.append((preset, gesture, move.text, text, ahead))
    assert wrong == []
    assert tried > 1500
    assert taken > tried / 2
