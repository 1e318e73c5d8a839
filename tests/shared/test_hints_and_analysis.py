"""Hints, and what is said of a game afterwards."""

import random

import pytest

from solrace import Game
from solrace.analysis import MovePause, longest_pauses, pulled_away, split
from solrace.bots.knowledge import guess
from solrace.games import rules_for
from solrace.hints import hint
from solrace.solver.review import loss_range
from solrace.view import Board
from solrace_client.tui.screens.review import loss_in_words
from solrace_client.tui.widgets.trends import sparkline
from tests.lines import winning_line


@pytest.mark.parametrize("spec", ["klondike", "yukon", "spider-1suit", "golf", "pyramid"])
def test_a_hint_is_the_same_however_the_unseen_cards_lie(spec):
    rules = rules_for(spec)
    one = Board(rules, rules.deal("hint"))
    other = Board(rules, guess(rules, one.known(one.now), random.Random(1)))
    assert one.now != other.now
    lines = [hint(rules, board.known(board.now)) for board in (one, other)]
    assert lines[0] == lines[1] != []
    for board in one, other:
        board.play(lines[0][0])


def test_hints_do_not_go_round_in_circles():
    rules = rules_for("klondike-draw3")
    board, visited = Board(rules, rules.deal("h1")), []
    while line := hint(rules, board.known(board.now), visited):
        assert board.moves < 300
        visited.append(board.now)
        board.play(line[0])
    assert board.moves > 0


def test_with_every_card_seen_the_hint_wins():
    game = Game.deal("freecell", "ms-1")
    for move in winning_line()[:-12]:
        game.play(move)
    for move in hint(game.rules, game.now):
        game.play(move)
    assert game.status == "won"


def test_the_split_grows_while_the_ghost_is_further_on():
    ghost = [(0, 0), (4000, 1), (9000, 3)]
    assert split([(0, 0)], ghost, 3000) is None
    assert split([(0, 0)], ghost, 5000) == 1000
    assert split([(0, 0), (2500, 1)], ghost, 3000) == -1500
    assert split([(0, 0), (2500, 1)], ghost, 11_000) == 2000


def test_pauses_and_the_lead_that_lasted():
    assert longest_pauses([3000, 3500, 9500], 2) == [
        MovePause(6000, 3500, 3),
        MovePause(3000, 0, 1),
    ]
    winner, rival = [(0, 0), (1000, 1), (5000, 4), (8000, 9)], [(0, 0), (2000, 2), (9000, 9)]
    assert pulled_away(winner, [rival]) == 5000
    assert pulled_away(rival[:2], [winner]) == 2000
    assert pulled_away(winner, [winner]) is None


def test_a_loss_that_is_not_pinned_down_is_given_as_a_range():
    game = Game.deal("wish", "5")
    while game.status == "playing":
        game.play(game.legal_moves()[0])
    assert loss_range(game.rules, game.opening, game.line, 30) == (3, 4)
    assert loss_range(game.rules, game.opening, game.line, 0) == (None, None)
    assert loss_in_words(15, 18, 40) == "was winnable at move 15, lost by 18"
    assert loss_in_words(40, None, 40) == "could still be won when it ended"


def test_a_trend_fits_its_width():
    assert sparkline([], 5) == ""
    assert sparkline([7, 7], 5) == "▁▁"
    assert sparkline([9, 9, 5, 5, 1, 1], 3) == "▇▃▁"
