"""Deals as people name them, and boards as other programs write them."""

import json

import pytest

from solrace import BadInput, Game
from solrace.board_files import read_board
from solrace.cards import DOWN, card_text, face_down, face_up
from solrace.fitness import check_fit_to_race, missing_in_words
from solrace.games import PRESETS, rules_for
from solrace.standard_notation import standard_notation
from tests.playouts import playout
from tests.vectors import case

FREECELL = rules_for("freecell")


@pytest.mark.parametrize(
    ("typed", "seed", "name"),
    [
        *(
            (typed, "ms-617", "Microsoft deal 617")
            for typed in ("617", "#617", "ms617", " MS-0617 ", "Game #617", "Microsoft deal 617")
        ),
        ("ms 11,982", "ms-11982", "Microsoft deal 11982"),
        ("11.982", "ms-11982", "Microsoft deal 11982"),
        ("2147483647", "ms-2147483647", "Microsoft deal 2147483647"),
        ("ms-2147483648", "fcpro-2147483648", "FreeCell Pro deal 2147483648"),
        ("8,589,934,591", "fcpro-8589934591", "FreeCell Pro deal 8589934591"),
        ("club night 3", "club night 3", ""),
        ("2027-01-04", "2027-01-04", ""),
    ],
)
def test_a_number_is_the_numbered_deal(typed, seed, name):
    assert (FREECELL.read_seed(typed), FREECELL.deal_name(seed)) == (seed, name)
    assert FREECELL.read_seed(seed) == seed


@pytest.mark.parametrize("typed", ["0", "-1", "ms-0", "8589934592", "9" * 5000, "ms 11,98"])
def test_a_number_that_is_no_deal_is_refused(typed):
    with pytest.raises(BadInput, match="number"):
        FREECELL.read_seed(typed)


def test_other_games_have_no_numbered_deals():
    golf = rules_for("golf")
    assert (golf.read_seed("617"), golf.deal_name("ms-617")) == ("617", "")


@pytest.mark.parametrize(
    ("seed", "first"), [("617", "TS 6H 8S 5H KC 7H 3C"), ("ms-3000000000", "9C 6H 8C 7H 2D 2S 3C")]
)
def test_stored_seeds_that_look_like_numbers_keep_their_cards(seed, first):
    assert f"t1: {first}\n" in Game.deal("freecell", seed).position()


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("board-plain.txt", "617"),
        ("board-10-lower-crlf.txt", "617"),
        ("board-colons.txt", "617"),
        ("board-solvitaire.json", "617"),
        ("ms-3000000000.txt", "ms-3000000000"),
        ("ms-5000000000.txt", "ms-5000000000"),
    ],
)
def test_outside_boards_are_the_numbered_deals(name, typed):
    assert read_board(case(name), FREECELL)[1] == FREECELL.deal(FREECELL.read_seed(typed))


def test_a_missing_card_is_named():
    assert missing_in_words(*read_board(case("missing-king.txt"))) == "K♠ is missing"


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ("freecell\nt1: AS 2S JH KH", "3♠ to K♠, A♥ to 10♥, Q♥, A♣ to K♣ and A♦ to K♦ are missing"),
        ("poker-squares\ns: AS", "24 of the 25 cards are missing"),
    ],
)
def test_many_missing_cards_are_named_briefly(position, words):
    assert missing_in_words(*read_board(f"game: {position}")) == words


def test_fc_solves_cells_foundations_and_empty_columns():
    text = "Founds: H-2 C-0 D-A S-0\nFreecells: - 8H - 10s\n: 3H\n:\n: 4d 2D" + "\n:" * 5
    ours = "game: freecell\nc2: 8H\nc4: TS\nf1: AH 2H\nf2: AD\nt1: 3H\nt3: 4D 2D"
    assert read_board(text, FREECELL) == read_board(ours)


@pytest.mark.parametrize("spec", ["klondike", "golf", "black-hole", "beleaguered-castle", "spider"])
def test_other_games_in_both_layouts(spec):
    rules = rules_for(spec)
    deal = rules.deal("elsewhere")
    named = {pile.name: cards for pile, cards in zip(rules.piles, deal.piles, strict=True)}
    columns = [deal.piles[n] for n in rules.columns]
    stock = [card_text(card & ~DOWN) for card in named.get("s", b"")]
    waste = list(map(card_text, named.get("w", b"")))

    rows = [" ".join(map(card_text, column)) for column in columns]
    head = [f"Talon: {' '.join(reversed(stock))}", f"Foundations: {' '.join(waste)}"]
    assert read_board("\n".join(head + rows), rules)[1] == deal

    def solvitaire(card):
        return card_text(card).strip("<>").lower() if card & DOWN else card_text(card)

    piles = [list(map(solvitaire, column)) for column in columns]
    text = json.dumps({"tableau piles": piles, "stock": stock, "waste": waste}, indent=2)
    assert read_board(text, rules)[1] == deal


@pytest.mark.parametrize(
    ("text", "spec", "cause"),
    [
        ("AS 2S\n3S", None, "does not name its game"),
        ("\n\n", "freecell", "no cards"),
        ("AS\n" * 7, "freecell", "8 columns, and the file has 7"),
        ("AS\n" * 8, "freecell", "8 of AS"),
        ("AS\n2X", "freecell", "Line 2: '2X' is not a card"),
        ("Freecells: AS 2S 3S" + "\n:" * 8, "freecell-2", "2 free cells"),
        ("Talon: AS" + "\n:" * 8, "freecell", "no stock"),
        ("Foundations: 5H" + "\n:" * 8, "freecell", "without the cards below"),
        ('{"tableau piles": [], "reserve": []}', "freecell", "reserve"),
        ('{"tableau piles": [[', "freecell", "Solvitaire's JSON"),
        ("game: golf\nt1: AS", "freecell", "is for golf"),
        ("AS", "pyramid", "must name its piles"),
    ],
)
def test_a_bad_board_is_refused_with_the_cause(text, spec, cause):
    with pytest.raises(BadInput, match=cause):
        read_board(text, spec and rules_for(spec))


@pytest.mark.parametrize("preset", PRESETS)
def test_any_game_in_play_is_fit_to_race_on(preset):
    game = Game.deal(preset, "fit")
    check_fit_to_race(game.rules, game.now)
    for count, _ in enumerate(playout(game, 1, 40)):
        if count % 8 == 0 and game.status == "playing":
            check_fit_to_race(*read_board(game.position()))


@pytest.mark.parametrize(
    ("spec", "old", "new", "cause"),
    [
        ("freecell", " KS", "", "K♠ is missing"),
        ("freecell", " KS", " ??", "every card"),
        ("freecell", "t1: 7D", "t1: <7D>", "never has there"),
        ("freecell", "t8: AH KH", "f1: AH KH\nt8:", "up in suit"),
    ],
)
def test_a_board_that_cannot_be_raced_says_why(spec, old, new, cause):
    with pytest.raises(BadInput, match=cause):
        check_fit_to_race(*read_board(Game.deal(spec, "ms-617").position().replace(old, new)))


def test_cards_must_lie_on_the_side_that_a_deal_leaves_them():
    rules = rules_for("klondike")
    deal = rules.deal("sides")
    for n, side, cause in (0, face_up, "must be face down"), (-1, face_down, "must be face up"):
        piles = list(deal.piles)
        piles[n] = side(piles[n])
        with pytest.raises(BadInput, match=cause):
            check_fit_to_race(rules, deal._replace(piles=tuple(piles)))


def test_a_won_board_is_no_race():
    with pytest.raises(BadInput, match="already won"):
        check_fit_to_race(*read_board("Foundations: H-K C-K D-K S-K" + "\n:" * 8, FREECELL))


def test_the_standard_notation():
    game = Game.from_position("game: freecell\nc1: KD\nt1: AS 9S 8H\nt2: TH 2C\nt3: TD")
    line = map(game.rules.notation.parse, ["t2-c", "t1-t2/2", "t1-f", "t2-t8/3", "c1-t1"])
    assert standard_notation(game.rules, game.now, line) == ["2b", "12", "1h", "28v3", "a1"]
