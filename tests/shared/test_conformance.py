"""What must hold of every game in the registry. Keys, mouse and fit are in test_table*.py, and
the leak test is in test_leaks.py; both run over the registry too."""

import hashlib
import json
import random
from pathlib import Path

import pytest

from solrace import Game, IllegalMove
from solrace.broadcast import board_row, boards
from solrace.cards import face_up
from solrace.games import PRESETS, rules_for
from solrace.protocol import Race, Row, Seat
from solrace.scoring import Player, Run
from solrace.view import visible
from solrace_client.session import Hand, RaceView
from tests.playouts import playout

pytestmark = pytest.mark.parametrize("preset", PRESETS)
GOLDEN = json.loads((Path(__file__).parent / "golden_deals.json").read_text())


def cards(game):
    return sorted(face_up(b"".join(game.now.piles)))


def test_cards_are_conserved_and_positions_round_trip(preset):
    game = Game.deal(preset, "conserved")
    dealt = cards(game)
    assert game.rules.spec == preset
    for _ in playout(game, 1, 80):
        assert cards(game) == dealt
        copy = Game.from_position(game.position())
        assert (copy.rules, copy.now, copy.status) == (game.rules, game.now, game.status)
        assert 0 <= game.progress <= game.rules.goal


def every_move(rules, rng):
    """Every move that could be written, or a large sample where there are thousands."""
    names = [pile.name for pile in rules.piles]
    targets = {name[0] if name[0] in "fc" else name for name in names}
    moves = ["d", *names]
    moves += [f"{a}-{b}" for a in names for b in sorted(targets)]
    moves += [f"{a}+{b}" for a in names for b in names]
    moves += [
        f"{a}-{b}/{n}" for a in names for b in names for n in range(2, 6) if a[0] == b[0] == "t"
    ]
    return rng.sample(moves, min(len(moves), 700))


def test_a_move_is_accepted_exactly_when_listed(preset):
    game, rng = Game.deal(preset, "listed"), random.Random(2)
    for count, _ in enumerate(playout(game, 2, 60)):
        if count % 10:
            continue
        legal = game.legal_moves()
        assert len(set(legal)) == len(legal)
        for move in [*map(str, legal), *every_move(game.rules, rng)]:
            trial = game.copy()
            try:
                trial.play(move)
            except IllegalMove as refusal:
                assert game.rules.notation.parse(move) not in legal
                assert str(refusal)
                assert (trial.now, trial.moves, trial.line) == (game.now, game.moves, game.line)
            else:
                assert game.rules.notation.parse(move) in legal


def test_undo_restores_and_counts_as_a_move(preset):
    game = Game.deal(preset, "undo")
    history = [game.now]
    for count, move in enumerate(playout(game, 3, 120), 1):
        if move == "u":
            history.pop()
            assert game.now == history[-1]
        else:
            history.append(game.now)
        assert game.moves == count
    if not game.undoable:
        with pytest.raises(IllegalMove):
            game.play("u")


def test_prediction_equals_the_servers_view_and_watchers_follow(preset):
    rules = rules_for(preset)
    server = Run(rules, rules.deal("predict"), True, [Player("ann")])

    def seat():
        (piles, stage), line = server.story()
        return Seat(0, server.moves, [*map(list, piles)], stage, [*map(str, line)], server.moves)

    hand = Hand(rules, seat(), True, False, lambda step: None)
    race = Race("id", preset, "", "time", 0, True, False, "", [], (), [server.standing()], [])
    watcher = RaceView(race)
    watcher.show(boards(rules, [server.now]))
    for count, move in enumerate(playout(Game(rules, server.now), 4, 150)):
        before = server.now
        hand.play(move)
        server.make(rules.notation.parse(move), count)
        reveals = server.reveal(before)
        if hand.waiting:
            assert reveals
        else:
            assert hand.position == visible(server.now)
        hand.accept(reveals)
        assert hand.position == visible(server.now)
        if rules.remembers:
            assert hand.confirmed.now == server.known(server.now)
        if count % 40 == 39:
            hand.resume(seat())
        watcher.update([Row(*board_row(0, server, before))])
        assert watcher.boards[0].piles == visible(server.now).piles
        assert watcher.boards[0].captions == rules.captions(server.now)
    assert hand.confirmed.fits(server.opening)


def test_going_round_in_circles_never_raises_the_best_progress(preset):
    rules = rules_for(preset)
    run = Run(rules, rules.deal("circles"), True, [Player("ann")])
    seen = {run.now.piles}
    for move in playout(Game(rules, run.now), 5, 200):
        best = run.best
        run.make(rules.notation.parse(move), 0)
        assert run.best == best or run.now.piles not in seen
        seen.add(run.now.piles)


def test_a_seed_gives_the_same_deal_for_ever(preset):
    if preset not in GOLDEN:
        pytest.skip("a new game: pin its deals in golden_deals.json before it is released")
    deals = "".join(Game.deal(preset, seed).position() for seed in ("golden", "ms-617", "♠ 7"))
    assert hashlib.sha256(deals.encode()).hexdigest()[:16] == GOLDEN[preset]
