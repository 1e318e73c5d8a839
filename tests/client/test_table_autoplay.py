"""What the controls do for a quick player, and what they must not do to one."""

import random

import pytest

from solrace import Game
from solrace.cards import KING, PACK, card_text, face_down, parse_card
from solrace.games import rules_for
from solrace.keys import pile_keys
from solrace.moves import Position
from solrace.piles import RANK_KEYS
from solrace.protocol import Seat
from solrace.view import Board
from solrace_client.session import Hand
from solrace_client.table import Controls
from tests.client.table_tools import Player

ACES = "game: freecell; t1: 5D 9C AS; t2: 4D TH 2S; t3: 3D 8C AH; t4: 6D 7H"
GOLF = "game: golf; s: <2C> <KD>; w: 9C; t1: 5D; t2: 7S 8H; t3: 4C 6H; t4: JS"


def words(cards):
    return " ".join(map(card_text, cards))


def test_twice_takes_a_whole_run_to_a_space_rather_than_split_it():
    player = Player(Game.deal("spider-1suit", "p1"))
    player.press(*"26 84 31 28 83 68 87 08 30 73 97 84 38 27 86".replace(" ", ""))
    assert len(player.played) == 15
    assert player.press(*"77")[-1] == "t7-t8/3"


@pytest.mark.parametrize("size", range(1, KING))
def test_any_length_of_run_takes_four_keys(size):
    player = Player(f"game: spider-1suit; t1: <5S> {words(PACK[:12][::-1])}")
    player.press("1", "=", RANK_KEYS[size - 1], "2")
    assert [move.size for move in player.game.line] == [size]


@pytest.mark.parametrize(("keys", "size"), [("12", 7), ("1-2", 5), ("1--2", 3), ("1=k2", 1)])
def test_so_does_each_of_four_kings_in_yukon(keys, size):
    player = Player("game: yukon; t1: <2C> KS 3H KH 4H KC 5H KD")
    player.press(*keys)
    assert [move.size for move in player.game.line] == [size]


def test_a_rank_can_be_typed_ahead():
    player = Player("game: spider-1suit; t1: <KS> QS JS TS; t2: <2S> 4S; t3: 5S")
    player.slow_moves = {"t2-t3"}
    player.press(*"231=j4")
    player.card_arrives()
    assert player.played == ["t2-t3", "t1-t4/2"]


def test_one_undo_takes_back_all_of_one_tab_and_no_more():
    player = Player(ACES)
    player.press(*"4a")
    before = player.game.now
    assert player.press("tab")[1:] == ["t1-f", "t3-f", "t2-f"]
    player.press("u")
    assert player.game.now == before
    player.press(*"1h3hu")  # The same moves by hand come back one at a time.
    assert list(map(str, player.game.line)) == ["t4-c", "t1-f"]


def test_safe_cards_go_home_by_themselves_only_if_asked_and_moves_are_free():
    assert Player(ACES).press(*"4a") == ["t4-c"]
    assert Player(ACES, auto_home=True, by_moves=True).press(*"4a") == ["t4-c"]
    player = Player(ACES, auto_home=True)
    assert player.press(*"4a") == ["t4-c", "t1-f", "t3-f", "t2-f"]
    player.press("u")
    assert player.game.line == []


def test_one_key_makes_the_best_move_and_a_dash_first_leaves_the_choice():
    assert Player(ACES, one_key=True).press(*"12-4s3") == ["t1-f", "t2-f", "t4-c2", "t3-f"]


def test_one_key_with_no_good_move_is_a_wrong_key():
    player = Player("game: wish; t1: 7S; t2: 8S; t3: 8H", one_key=True)
    assert player.press(*"12") == []
    assert player.controls.message == "7♠ has nowhere to go · locked for a second"


def test_one_key_says_how_to_make_a_move_that_is_not_the_best():
    player = Player("game: klondike; t1: KS QH; t2: <3D> 9C", one_key=True)
    assert player.press("1") == []
    assert "press - first" in player.controls.message
    player.now += 2
    assert player.press(*"-13") == ["t1-t3/2"]


def klondike_ending(spec, seed, in_stock):
    """Every column face up, and the highest cards shuffled in the stock, unseen."""
    rules, cards = rules_for(spec), sorted(PACK, key=lambda card: card & 15)
    stock = cards[-in_stock - 1 : -1]
    random.Random(seed).shuffle(stock)
    home = [bytes(card for card in cards[: -in_stock - 1] if card >> 4 == n) for n in range(4)]
    piles = [face_down(bytes(stock)), b"", *home, bytes(cards[-1:]), *[b""] * 6]
    return rules, rules.deal("")._replace(piles=tuple(piles))


@pytest.mark.parametrize(
    ("spec", "in_stock", "options", "won"),
    [
        ("klondike", 24, {}, True),
        ("klondike", 24, {"by_moves": True}, False),
        ("klondike-1pass", 24, {}, False),
        ("klondike-draw3", 24, {}, False),
        ("klondike-1pass", 3, {"by_moves": True}, True),
    ],
)
def test_a_certain_win_finishes_through_unseen_cards(spec, in_stock, options, won):
    status, moves = moves_after_one_draw(*klondike_ending(spec, 1, in_stock), **options)
    assert (status == "won", moves > 1) == (won, won)


def moves_after_one_draw(rules, opening, **options):
    server, sent = Board(rules, opening), []
    seat = Seat(0, 0, [*map(list, server.known(opening).piles)], 1, [], 0)
    hand = Hand(rules, seat, True, False, sent.append)
    controls = Controls(hand, known=lambda: hand.known, **options)
    controls.key(" ")
    while sent:
        before = server.now
        server.play(sent.pop(0).move)
        hand.accept(server.reveal(before))
        controls.resume()
    assert not controls.message
    return server.status, server.moves


def test_cards_that_the_player_has_seen_count_as_known():
    ending = "game: klondike-draw3; w: 3S 2S AS 6S 5S 4S"
    blind, seeing = Player(ending), Player(ending, known=lambda: seeing.game.now)
    assert blind.press(" ") == ["d"]
    seeing.press(" ")
    assert seeing.game.status == "won"


def test_no_refusal_hides_that_no_move_is_left():
    player = Player("game: golf; w: 9C; t1: 5D")
    for key in " 12":
        player.press(key)
        assert (player.controls.message, player.controls.locked_for) == ("", 0)


def test_a_wrong_key_says_why_and_costs_a_second():
    player = Player(GOLF)
    assert player.press(*"12 ") == []
    assert player.controls.message == "9♣ takes an 8 or a 10, not 5♦ · locked for a second"
    player.now = 1.0
    assert player.press("2") == ["t2-w"]


def test_right_keys_typed_ahead_cost_nothing_and_a_wrong_one_drops_the_rest():
    for keys, played, locked in ("2231", 4, 0), ("2132", 1, 1):
        player = Player(GOLF)
        player.waiting = True
        player.press(*keys)
        player.card_arrives()
        assert (len(player.played), player.controls.locked_for) == (played, locked)


@pytest.mark.parametrize("preset", ["golf", "tripeaks", "tripeaks-open", "black-hole", "clock"])
def test_mashing_every_key_does_not_pay(preset):
    player = Player(Game.deal(preset, "mash"))
    keys = [*pile_keys(player.rules), " "]
    for press in range(14 * 20):
        player.now = press / 20
        player.press(keys[press % len(keys)])
    assert player.game.progress <= 8


def test_golf_finishes_through_a_stock_that_must_hold_the_card_it_needs():
    rules, last = rules_for("golf"), parse_card("5D")
    stock = bytes(map(parse_card, ["6S", "9C", "JH", "QS"]))  # The 6♠ comes last.
    waste = bytes(card for card in PACK if card not in (last, *stock))
    opening = Position((face_down(stock), waste, bytes([last]), *[b""] * 6))
    assert moves_after_one_draw(rules, opening) == ("won", 5)
    assert moves_after_one_draw(rules, opening, by_moves=True) == ("playing", 1)
