"""Rules that the outside vectors do not judge, and input as people type it."""

import doctest
from collections import Counter

import pytest

import solrace.game
from solrace import BadInput, Game, IllegalMove
from solrace.cards import ACE, PACK
from solrace.games import rules_for
from solrace.moves import Position
from solrace.piles import Build, Pile, up_in_suit
from solrace.rules import Rules
from solrace.shuffle import shuffled
from solrace.text import clean_name, name_key


def legal(game):
    return sorted(map(str, game.legal_moves()))


def test_the_docstring_example():
    assert doctest.testmod(solrace.game) == (0, 3)


@pytest.mark.parametrize(
    ("typed", "spec"),
    [
        (" Klondike  DRAW = 3 ", "klondike-draw3"),
        ("patience", "klondike"),
        ("klondike-draw3 passes=1", "klondike draw=3 passes=1"),
        ("Forty Thieves", "forty-thieves"),
        ("memory match=color", "memory-colour"),
        ("memory-color", "memory-colour"),
        ("spider opening=60 runs=any", "spider-loose"),
        ("sham-battle aces=in", "streets-and-alleys"),
    ],
)
def test_specs_have_one_spelling(typed, spec):
    assert rules_for(typed).spec == spec


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("klondyke", "choose from klondike, "),
        ("klondike cells=2", "its options are draw, passes"),
        ("freecell cells=3", "choose from 4, 2, 6, 8"),
        ("golf open=yes", "it has none"),
        ("spiderette opening=60", "needs decks=2"),
    ],
)
def test_a_bad_spec_lists_the_good_ones(spec, says):
    with pytest.raises(BadInput, match=says):
        rules_for(spec)


def test_positions_and_moves_as_people_type_them():
    game = Game.from_position("\ufeffGame : Klondike\r\n\r\n T1:  <9c> 10♦ \r\nt2: j♠\r\n")
    game.play(" T1 - T2 ")
    assert game.position() == "game: klondike\nt1: 9C\nt2: JS TD\n"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("t1: AS", "names its game"),
        ("game: golf\nt1: AS\nt2: as", "2 of AS; the game has 1"),
        ("game: wish\nt1: 2S", "1 of 2S; the game has 0"),
        ("game: golf\nt9: AS", "Line 2: golf has no pile 't9'"),
        ("game: golf\nt1: AS\nt1: 2S", "Line 3: 't1' is given twice"),
        ("game: golf\nt1: 1S", "Line 2: '1S' is not a card"),
        ("game: freecell\nc1: AS 2S", "holds one card"),
        ("game: klondike\nt1: AS <2S>", "face-down card on a face-up one"),
        ("game: pyramid\npass: 4", "from 1 to 3"),
    ],
)
def test_a_bad_position_names_its_fault(text, says):
    with pytest.raises(BadInput, match=says):
        Game.from_position(text)


@pytest.mark.parametrize(
    ("position", "move", "why"),
    [
        ("klondike\nt1: 9H\nt2: TD", "t1-t2", "9♥ needs a black 10"),
        ("klondike\nt1: 9H", "t1-t2", "Only a king can fill a space"),
        ("klondike\nt1: 9H", "t1-f", "9♥ goes home after 8♥"),
        ("klondike\nt1: <TS> 9H\nt2: JH", "t1-t2/2", "A face-down card cannot move"),
        ("freecell\nc1: 9H", "c1-c2", "9♥ is in a cell now"),
        ("freecell\nf1: AH\nt1: 2S", "f1-t1", "Cards do not play from the foundation"),
        ("golf\nw: KH\nt1: AS", "t1-w", "K♥ takes a queen, not A♠"),
        ("pyramid\np22: 5H\np23: 6H", "p22+p23", "5♥ and 6♥ make 11, not 13"),
        ("spider-1suit\ns: <AS>\nt1: " + "2S 3S 4S 5S 6S " * 2, "d", "Fill every empty column"),
    ],
)
def test_a_refusal_says_why(position, move, why):
    with pytest.raises(IllegalMove, match=why):
        Game.from_position(f"game: {position}").play(move)


def test_a_named_cell_or_foundation_is_the_one_used():
    game = Game.from_position("game: freecell\nt1: 5H AS")
    game.play("t1-f3")
    game.play("t1-c2")
    assert game.position() == "game: freecell\nc2: 5H\nf3: AS\n"


def test_a_won_game_takes_no_move_and_a_lost_one_can_be_undone():
    game = Game.from_position("game: golf\nw: 5H\nt1: 7C 6S\nt2: 6D")
    game.play("t2-w")
    assert game.status == "lost"
    game.play("u")
    for move in "t1-w", "t1-w", "t2-w":
        game.play(move)
    assert (game.status, game.moves, game.legal_moves()) == ("won", 5, [])
    with pytest.raises(IllegalMove, match="won"):
        game.play("u")


def test_spider_deals_onto_empty_columns_when_it_cannot_fill_them():
    game = Game.from_position("game: spider-1suit\ns: <3S> <2S>\nt1: 9S 8S 7S")
    game.play("d")
    assert game.position() == "game: spider-1suit\nt1: 9S 8S 7S 2S\nt2: 3S\n"
    assert game.progress == 2


def test_clocks_swap_comes_once():
    game = Game.from_position("game: clock-swap\nt7: <7H> <7S>\nf7: 7C 7D\nf13: KS KH KC KD")
    assert legal(game) == ["t7"]
    game.play("t7")
    assert game.position() == (
        "game: clock-swap\nswap: used\nt7: <7H> <KD>\nf7: 7C 7D 7S\nf13: KS KH KC\n"
    )
    game.play("d")
    assert game.status == "lost"


def test_the_fourth_king_stops_the_clock_in_a_short_position_too():
    for spec, moves in ("clock", []), ("clock-swap", ["t13"]):
        game = Game.from_position(f"game: {spec}\nt13: <2S> <KS>\nf13: KH KC KD")
        game.play("d")
        assert legal(game) == moves


def test_the_last_card_in_hand_is_no_starter_until_the_grid_is_full():
    game = Game.from_position("game: cribbage-squares\ns: <5D> KS\np1: TH\np2: JH\np3: QC")
    game.play("s-p4")
    assert game.points == 4


def test_memory_shows_a_miss_until_the_next_move():
    game = Game.from_position("game: memory\np1: <AS>\np2: <2S>\np3: <2H>\np4: <AH>")
    game.play("p1")
    assert legal(game) == ["p2", "p3", "p4"]
    game.play("p2")
    assert legal(game) == ["p1", "p2", "p3", "p4"]
    game.play("p2")
    game.play("p3")
    assert game.position() == "game: memory\np1: <AS>\np4: <AH>\nf: 2S 2H\n"


def test_clock_is_won_one_deal_in_thirteen():
    rules, deals, wins = rules_for("clock"), 2600, 0
    for seed in range(deals):
        position = rules.deal(f"clock {seed}")
        while move := next(rules.moves(position), None):
            position = rules.apply(position, move)
        wins += rules.won(position)
    assert abs(wins - deals / 13) < 3 * (deals * 12 / 169) ** 0.5


def test_the_shuffle_favours_no_order():
    counts = Counter(shuffled(b"abcd", str(seed)) for seed in range(12_000))
    assert len(counts) == 24
    assert sum((count - 500) ** 2 / 500 for count in counts.values()) < 49.7  # χ², p = 0.001


def test_names_are_alike_whatever_their_case_or_width():
    assert (
        len({name_key(clean_name(name)) for name in (" Ann ", "ANN", "\uff41nn", "a\u200dnn")}) == 1
    )


@pytest.mark.parametrize("name", ["", " ", "a\x1b[2J", "\u202enna", "\u3164", "x" * 21, "\ud800"])
def test_names_that_are_refused(name):
    with pytest.raises(BadInput, match="A name"):
        clean_name(name)


def test_foundations_may_lie_anywhere_among_the_piles():
    class Scattered(Rules):
        def lay_out(self):
            home = Build(up_in_suit, base=ACE)
            return [Pile("f1", 0, 0, takes=home), Pile("t1", 1, 0), Pile("f2", 2, 0, takes=home)]

    rules = Scattered("scattered", {})
    position = Position((PACK[:2], PACK[2:7], PACK[13:14]))
    assert (rules.progress(position), rules.cards_left(position)) == (3, 5)
    assert [pile.up_from_ace for pile in rules.piles] == [True, False, True]
