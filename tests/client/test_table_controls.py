"""The controls, case by case."""

import random

import pytest

from solrace import Game
from solrace.games import FAMILIES
from solrace_client.table import Spot
from tests.client.table_tools import Player

KLONDIKE = "game: klondike; s: <2C> <8S> <AD>; t1: <4D> 9H; t2: <5D> TS; t3: <6D> TD; t4: <7D> AS"
RUN = "game: freecell; t1: 2D 9S 8H 7C; t2: AD TH; t3: AC KS"


def test_two_keys_make_a_move_and_caps_lock_changes_nothing():
    assert Player(KLONDIKE).press(*"124H ", "c-h", "U") == ["t1-t2", "t4-f", "d", "u", "u"]


def test_ctrl_z_undoes_as_in_other_programs():
    assert Player(KLONDIKE).press(*"12", "c-z") == ["t1-t2", "u"]


def test_the_first_key_marks_the_targets_and_the_best_one():
    player = Player(RUN)
    player.press("1")
    marks, index = player.controls.marks, player.rules.index
    assert marks.selection == Spot(index["t1"], 3)
    assert marks.best == index["t2"]
    spaces = ["c1", "c2", "c3", "c4", "t4", "t5", "t6", "t7", "t8"]
    assert marks.targets == {index[name] for name in ["t2", *spaces]}


@pytest.mark.parametrize(
    ("keys", "move"),
    [
        ("12", "t1-t2/3"),
        ("11", "t1-t2/3"),
        ("15", "t1-t5/3"),
        ("1-5", "t1-t5/2"),
        ("1-----5", "t1-t5"),
        ("1=85", "t1-t5/2"),
        ("1=75", "t1-t5"),
        ("1a", "t1-c"),
        ("1d", "t1-c3"),
    ],
)
def test_what_two_keys_mean(keys, move):
    assert Player(RUN).press(*keys) == [move]


def test_a_shortened_run_shows_as_shorter():
    player = Player(RUN)
    player.press(*"1-")
    assert player.controls.marks.selection.size == 2


@pytest.mark.parametrize(
    ("position", "keys", "reason"),
    [
        (KLONDIKE, "13", "9♥ needs a black 10"),
        (KLONDIKE, "15", "Only a king can fill a space"),
        (KLONDIKE, "1h", "9♥ goes home after 8♥"),
        (KLONDIKE, "33", "10♦ has nowhere to go"),
        (KLONDIKE, "5", "That column is empty"),
        (KLONDIKE, "1w", "Cards cannot be put on the waste"),
        (KLONDIKE, "h", "Pick a card first, then send it home"),
        ("game: freecell; c1: KH; t1: 2D 5S", "1a", "That cell is taken"),
        (
            "game: freecell-2; c1: KH; c2: KD; t1: 9S 8H; t2: TH; t3: 2C; t4: 3C; t5: 4C; t6: 5C;"
            "t7: 6C; t8: 7C",
            "12",
            "There is room to move only 1 at once, not 2",
        ),
        ("game: pyramid; s: 2C; p22: 7H; p23: 5D", "12", "7♥ and 5♦ make 12, not 13"),
        ("game: pyramid; s: 2C; p16: 7H; p23: 5D", "1", "Lane 1 has no free card"),
        ("game: poker-squares; s: 9C", "u", "There is no undo in Poker Squares"),
        ("game: klondike; t1: KS QH", "11", "No move of Q♥ makes progress; say where it should go"),
        (RUN, "1=2", "No run in that column starts with a 2"),
        (RUN, "=", "Pick a column first, then the rank of the card to move"),
        ("game: memory; p1: <9C>; p2: <5D>", "1", "Press the row first, then the column"),
        ("game: memory; p1: <9C>; p2: <5D>", "a3", "That card has gone"),
        ("game: clock; t13: <5H>", "k", "Press Space to turn the first card"),
        ("game: clock; t2: <5H>; f13: KS KH KC KD", "2", "The clock has stopped"),
    ],
)
def test_a_refusal_says_why_and_clears_the_selection(position, keys, reason):
    player = Player(position)
    before = player.controls.marks
    assert player.press(*keys) == []
    assert (player.controls.message, player.controls.marks) == (reason, before)


def test_the_next_key_clears_the_message():
    player = Player(KLONDIKE)
    player.press(*"131")
    assert player.controls.message == ""


def test_escape_cancels_and_other_keys_are_left_to_the_screen():
    player = Player(KLONDIKE)
    assert player.controls.key("1") and player.controls.key("escape")
    assert player.controls.marks.selection is None
    assert not any(map(player.controls.key, ["escape", "?", "/", "c-g", "9", "f1", "é", ""]))


def test_a_game_keeps_the_letters_that_it_needs():
    assert Player(Game.deal("poker-squares", "x")).press(*"vh") == ["s-p21", "s-p8"]


def test_memory_takes_a_row_and_then_a_column():
    player = Player(Game.deal("memory", "x"))
    player.press("a")
    assert player.controls.marks.targets == set(range(13))
    assert player.press(*"sk") == ["p26"]


def test_keys_typed_ahead_wait_for_the_card():
    player = Player(KLONDIKE)
    player.slow_moves = {"d"}
    assert player.press(*" wh 12") == ["d"]
    player.card_arrives()
    assert player.played == ["d", "w-f", "d"]
    player.card_arrives()
    assert player.played == ["d", "w-f", "d", "t1-t2"]


def test_a_refusal_drops_what_was_typed_after_it():
    player = Player(KLONDIKE)
    player.slow_moves = {"d"}
    player.press(*" w112")
    player.card_arrives()
    assert (player.played, player.controls.message) == (["d"], "A♦ needs a black 2")


def test_the_servers_refusal_drops_it_too():
    player = Player(KLONDIKE)
    player.slow_moves = {"d"}
    player.press(*" 12")
    player.controls.drop("Too late")
    player.card_arrives()
    assert (player.played, player.controls.message) == (["d"], "Too late")


def test_tab_goes_on_with_the_cards_that_it_uncovers_before_later_keys():
    player = Player("game: klondike; s: <9C>; t1: <3S> <2S> AS; t2: <4D> 5H")
    player.slow_moves = {"t1-f"}
    player.press("tab", " ")
    player.card_arrives()
    player.card_arrives()
    assert player.played == ["t1-f", "t1-f", "d"]


def test_a_game_finishes_by_itself_once_the_last_card_is_known():
    player = Player("game: klondike; t1: <2S> AS; t2: 3S")
    player.slow_moves = {"t1-f"}
    assert player.press(*"1h  ") == ["t1-f"]
    player.slow_moves = set()
    player.card_arrives()
    assert player.played == ["t1-f", "t1-f", "t2-f"]
    assert (player.game.status, player.controls.message) == ("won", "")


def clock_after_its_first_card():
    game = Game.deal("clock", "x")
    player = Player(game)
    player.press(" ")
    right = player.rules.piles[player.rules.gesture(game.now, game.legal_moves()[0])[0]].key
    return player, right


@pytest.mark.parametrize("space", [False, True])
def test_a_wrong_key_in_clock_locks_the_keys_for_a_second(space):
    player, right = clock_after_its_first_card()
    player.press(" " if space else "1" if right != "1" else "2")
    player.now = 0.99
    assert player.press(right) == ["d"]
    assert "locked" in player.controls.message
    player.now = 1.0
    assert player.controls.message == ""
    assert player.press(right) == ["d", "d"]


def test_clock_has_no_type_ahead():
    player, right = clock_after_its_first_card()
    player.waiting = True
    player.press(right)
    player.card_arrives()
    assert (player.played, player.controls.locked_for) == (["d"], 0)


def test_clock_marks_the_card_just_turned_and_takes_a_click_on_it():
    player, _ = clock_after_its_first_card()
    shown = player.controls.marks.selection
    assert player.shows(shown.pile)
    assert player.click(shown) == ["d", "d"]


def test_double_and_right_click_make_the_best_move():
    player = Player(KLONDIKE)
    player.click("9♥", "9♥")
    player.mouse("right", "A♠")
    assert player.played == ["t1-t2", "t4-f"]


def test_a_selected_card_can_still_be_dragged():
    player = Player(RUN)
    player.click("8♥")
    player.mouse("down", "8♥")
    player.mouse("up", player.pile("t6"))
    assert player.played == ["t1-t6/2"]


def test_a_card_can_be_dragged_to_its_square():
    player = Player("game: poker-squares; s: <2D> 9C")
    player.mouse("down", "9♣")
    player.mouse("up", " g ")
    assert player.played == ["s-p7"]


def test_a_whole_column_is_a_target_and_bare_felt_is_not():
    player = Player(KLONDIKE)
    x, _ = player.find("10♠")
    player.click("9♥")
    player.controls.mouse("down", player.look().spot_at(0, 21))
    assert player.controls.marks.selection is None
    player.click("9♥")
    player.controls.mouse("down", player.look().spot_at(x, 21))
    assert player.played == ["t1-t2"]


def test_any_foundation_sends_a_card_to_its_own():
    player = Player("game: klondike; s: <9C>; f2: AH; t1: 2H; t2: AS")
    assert player.click("2♥", player.pile("f4"), "A♠", player.pile("f4")) == ["t1-f", "t2-f4"]


def test_arrows_and_enter():
    player = Player(KLONDIKE)
    player.press("down", "enter", "right", "enter", "left", "up", "enter")
    assert player.played == ["t1-t2", "d"]


def test_a_selection_survives_resizing():
    player = Player(KLONDIKE)
    player.click("9♥")
    player.size = (150, 45)
    assert player.click("10♠") == ["t1-t2"]


def test_a_selection_is_dropped_only_if_a_teammate_changes_its_pile():
    player = Player(KLONDIKE)
    player.press("1")
    player.game.play("t4-f")
    assert player.controls.marks.selection
    player.game.play("t1-t2")
    assert player.controls.marks.selection is None
    assert player.controls.message == "That pile has just changed"


@pytest.mark.parametrize("name", [family.name for family in FAMILIES])
@pytest.mark.parametrize("options", [{}, {"one_key": True, "auto_home": True}])
def test_flailing_breaks_nothing(name, options):
    player, chance = Player(Game.deal(name, "x"), **options), random.Random(name)
    keys = [*"1234567890asdfjklqwhzxcvu-= ", "tab", "enter", "escape", "left", "up", "down"]
    for _ in range(300):
        player.now += 0.4
        if chance.random() < 0.5:
            player.press(chance.choice(keys))
        else:
            spot = player.look().spot_at(chance.randrange(62), chance.randrange(22))
            player.controls.mouse(chance.choice(["down", "up", "right"]), spot)
        assert "no move like" not in player.controls.message
    assert player.game.moves == len(player.played)


@pytest.mark.parametrize("name", ["poker-squares", "cribbage-squares"])
def test_u_places_no_card_in_the_squares_games(name):
    player = Player(Game.deal(name, "x"))
    assert player.press(*"au") == ["s-p1"]
