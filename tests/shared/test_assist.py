"""The moves that a client makes for its player."""

import random
from collections import Counter

import pytest

from solrace import Game
from solrace.assist import finishing_line, is_automatic, safe_move
from solrace.best_move import best_move
from solrace.games import rules_for
from tests.endings import ASSISTED, NEVER_FINISHED, OTHERS, check_ending, check_other_ending
from tests.playouts import playout
from tests.vectors import case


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
        ("klondike; t1: KS QH", "t1", "None"),
        ("klondike; t1: <2C> KS QH", "t1", "t1-t2/2"),
        ("klondike; t1: <2C> 7H 6S; t2: 7D", "t1", "None"),
        ("klondike; f1: AH; t1: <2C> 2H AS; t2: 2D", "t1", "t1-f"),
        ("klondike; f1: AH 2H; t1: <2C> 3H 2S; t2: 3D", "t1", "t1-t2"),
        ("klondike; f1: AH 2H; t1: 3S", "f1", "None"),
        ("spider; t1: 9S 7S 6H; t2: 7H", "t1", "t1-t2"),
        ("spider; t1: 7S 6S; t2: 7S", "t1", "None"),
        ("beleaguered-castle; t1: 2C 7S 6S; t2: 7H; t3: 8D", "t1", "t1-t2"),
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
        ("klondike; f1: AH 2H; f2: AS 2S; t1: 3H", "None"),
        ("klondike; f1: AH 2H; f2: AS 2S; f3: AC; t1: 3H", "t1-f"),
        # A black four may have to come back onto the 5♥, to hold the 3♦.
        ("klondike; f1: AH 2H 3H 4H; f2: AS 2S 3S 4S; f3: AC 2C 3C 4C; t1: 5H", "None"),
        ("freecell; f1: AH 2H 3H 4H; f2: AS 2S 3S 4S; f3: AC 2C 3C 4C; t1: 5H", "t1-f"),
        ("klondike-draw3; s: <2C> <3S> <AS>; w: 2S AC", "None"),
        ("klondike-draw3; w: 2S AC", "w-f"),
        ("klondike-draw3-3pass; pass: 3; s: <2C> <3S> <AS>; w: 2S AC", "w-f"),
        ("klondike; s: <2C> <3S> <AS>; w: 2S AC", "w-f"),
        ("forty-thieves; f1: AH; t1: 2H; t2: AH 2H", "None"),
        ("klondike; f1: AH 2H; f2: AS 2S; f3: AC 2C; t1: 3H", "t1-f"),
        ("forty-thieves; f1: AH 2H; f2: AH; t1: 3H", "None"),
        ("forty-thieves; f1: AH 2H; f2: AH 2H; t1: 3H", "t1-f"),
        ("beleaguered-castle; f1: AH 2H; f2: AS 2S; f3: AC 2C; t1: 3H", "None"),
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
        ("klondike; t1: <2S> AS", "t1-f t1-f"),
        ("klondike; t1: <??> AS", ""),
        ("klondike; s: <AS> <2S>", "d d w-f w-f"),
        ("klondike-1pass; s: <AS> <3S> <2S>", ""),
        ("klondike-draw3; s: <AS> <2S> <3S>", "d w-f w-f w-f"),
        ("klondike-draw3; s: <3S> <2S> <AS>", ""),
    ],
)
def test_a_game_finishes_only_if_known_cards_all_go_home(position, line):
    game = game_of(f"game: {position}")
    assert " ".join(map(str, finishing_line(game.rules, game.now))) == line


@pytest.mark.parametrize(
    ("position", "line"),
    [
        ("klondike; s: <AS> <2S>", "d d w-f w-f"),
        # The shortest win puts the 3♥ on the 4♠. Going round the stock again costs more.
        ("klondike; f1: AS 2S 3S; f2: AH; t1: 5H 4S; s: <2H> <4H> <3H>", ""),
    ],
)
def test_where_moves_are_scored_a_finish_wastes_none(position, line):
    game = game_of(f"game: {position}")
    assert finishing_line(game.rules, game.now)
    assert " ".join(map(str, finishing_line(game.rules, game.now, by_moves=True))) == line


def test_the_ending_that_tab_used_to_lose():
    game = Game.from_position(case("tab-draw3-small.txt"))
    assert safe_move(game.rules, game.now) is None


@pytest.mark.parametrize("preset", ASSISTED)
def test_no_move_made_unasked_loses_a_win_or_wastes_a_move(preset):
    chance, checked = random.Random(preset), Counter()
    while checked["positions"] < 4000 or not checked["lost"]:
        checked += check_ending(rules_for(preset), chance)
    assert checked["safe moves"] and checked["finishes"]


@pytest.mark.parametrize(
    ("position", "line", "by_moves"),
    [
        ("golf; w: 5H; t1: 8S 7S 6S", "t1-w t1-w t1-w", True),
        ("golf; w: 5H; t1: 6S; t2: 5S 4S", "", False),  # The 6♠ first would lose.
        ("golf; s: <7C> <2C>; w: 5H; t1: 8S", "d d t1-w", False),
        ("tripeaks; w: QH; p19: KS; p20: AS", "p19-w p20-w", True),
        ("black-hole; f: AS; t1: 3H 2H; t2: 4C", "t1-f t1-f t2-f", True),
        ("wish; t1: 7S 8S; t2: 7H 8H", "t1+t2 t1+t2", True),
        ("wish; t1: 7S 7C; t2: 7H; t3: 7D", "", False),
        ("pyramid; p22: KS; p23: 6H; p24: 7H", "p22-f p23+p24", True),
        ("pyramid; s: <7D> 2C; p22: 6H", "d p22+s", False),
        ("spider; t1: KS QS JS TS 9S; t2: 4S 3S 2S AS; t3: 8S 7S 6S 5S", "t2-t3/4 t3-t1/8", True),
        ("spider; t1: KS QS JS TS 9S 4S 3S 2S AS; t3: 8S 7S 6S 5S", "t1-t3/4 t3-t1/8", True),
        ("spider; t1: 4S 3S 2S AS KS QS JS TS 9S; t3: 8S 7S 6S 5S", "", False),
        ("memory; p1: <7S>; p9: <7H>", "p1 p9", True),
        ("memory; p1: <7S>; p2: <8S>; p3: <8H>; p9: <7H>", "", False),
    ],
)
def test_other_games_finish_once_no_choice_matters(position, line, by_moves):
    game = game_of(f"game: {position}")
    found = finishing_line(game.rules, game.now)
    assert " ".join(map(str, found)) == line
    assert finishing_line(game.rules, game.now, by_moves=True) == (found if by_moves else [])


@pytest.mark.parametrize("preset", OTHERS)
def test_their_finish_wins_however_the_cards_lie_and_wastes_no_move(preset):
    chance, checked = random.Random(preset), Counter()
    while checked["endings"] < 60 or not checked["by moves"]:
        checked += check_other_ending(rules_for(preset), chance)
    assert 0 < checked["finishes"] < checked["endings"]


@pytest.mark.parametrize("preset", NEVER_FINISHED)
def test_clock_and_the_squares_games_make_no_move_unasked(preset):
    game = Game.deal(preset, "unasked")
    for _ in playout(game, 1, 60):
        assert not safe_move(game.rules, game.now) and not finishing_line(game.rules, game.now)


@pytest.mark.parametrize(
    ("position", "move", "automatic"),
    [
        ("klondike; s: <9C>", "d", True),
        ("klondike; s: <9C>", "u", True),
        ("freecell; t1: 2S 3S AS", "t1-f", True),
        ("freecell; t1: 2S 3S AS", "t1-c", False),
        ("freecell; f1: AS 2S; t1: 3S; t2: AH 2H", "t1-f", False),
        ("freecell; f1: AS 2S; t1: 3S; t2: 2H AH", "t1-f", True),
        ("golf; w: 5H; t1: 6S", "t1-w", True),
        ("golf; w: 5H; t1: 6S; t2: 5S 4S", "t2-w", False),
        ("wish; t1: 7S 7C; t2: 7H; t3: 7D", "t1+t2", False),
        ("clock; t13: <5H>; t5: <2C> <3C> <4C> <6C>; f5: 5S", "d", False),
    ],
)
def test_which_moves_need_no_choice(position, move, automatic):
    game = game_of(f"game: {position}")
    assert (
        is_automatic(game.rules, game.now, game.now, game.rules.notation.parse(move)) == automatic
    )
