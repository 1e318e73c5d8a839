"""The moves that a client makes for its player."""

import pytest

from solrace import Game
from solrace.assist import best_move, finishing_line, safe_move


def game_of(text):
    return Game.from_position(text.replace(";", "\n"))


@pytest.mark.parametrize(
    ("position", "pile", "best"),
    [
        ("freecell; f1: AH; t1: 2H; t2: 3S", "t1", "t1-f"),
        ("spider; t1: 5H; t2: 6S; t3: 6H", "t1", "t1-t3"),
        ("spider; t1: 9S 5H; t3: 6S", "t1", "t1-t3"),
        ("freecell; t1: 2C 9S 8H", "t1", "t1-t2/2"),
        ("freecell; t1: 8H", "t1", "t1-c"),
        ("klondike; w: KS", "w", "w-t1"),
        ("klondike; t1: 8H", "t1", "None"),
        ("pyramid; s: 6S; w: 6D; p22: 7H; p28: 6C", "p22", "p22+p28"),
        ("pyramid; s: 6S; w: 6D; p22: 7H", "p22", "p22+w"),
    ],
)
def test_the_best_move(position, pile, best):
    game = game_of(f"game: {position}")
    moves = [move for move in game.legal_moves() if move.source == game.rules.index[pile]]
    assert str(best_move(game.rules, game.now, moves)) == best


@pytest.mark.parametrize(
    ("position", "safe"),
    [
        ("klondike; f1: AH; t1: 2H", "t1-f"),
        ("klondike; f1: AH 2H; f2: AS 2S; f3: AC; t1: 3H", "None"),
        ("klondike; f1: AH 2H; f2: AS 2S; f3: AC 2C; t1: 3H", "t1-f"),
        ("forty-thieves; f1: AH 2H; f2: AH; t1: 3H", "None"),
        ("forty-thieves; f1: AH 2H; f2: AH 2H; t1: 3H", "t1-f"),
        ("beleaguered-castle; f1: AH 2H; f2: AS 2S; f3: AC 2C; f4: AD; t1: 3H", "None"),
        ("black-hole; f: AS; t1: 2H", "None"),
        ("yukon; f1: AH; t1: 2H; t2: AS 9D", "None"),
        ("yukon; f1: AH; f2: AS; f3: AC; t1: 2H", "t1-f"),
    ],
)
def test_a_card_is_safe_once_nothing_needs_it(position, safe):
    game = game_of(f"game: {position}")
    assert str(safe_move(game.rules, game.now)) == safe


@pytest.mark.parametrize(
    ("position", "line"),
    [
        ("freecell; c1: 2S; t1: 3S AS", "t1-f c1-f t1-f"),
        ("freecell; t1: AS 2S; t2: AH", ""),
        ("klondike; t1: <2S> AS", ""),
    ],
)
def test_a_game_finishes_only_on_face_up_cards_that_all_go_home(position, line):
    game = game_of(f"game: {position}")
    assert " ".join(map(str, finishing_line(game.rules, game.now))) == line
