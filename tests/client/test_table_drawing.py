"""How the table looks."""

import random
from io import StringIO

import pyte
import pytest
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style

from solrace import Game
from solrace.cards import DOWN, UNKNOWN, concealed, label
from solrace.games import FAMILIES, PRESETS, rules_for
from solrace.moves import Position
from solrace_client.table import (
    Marks,
    Spot,
    Theme,
    draw,
    draw_finish,
    finish_seconds,
    smallest_size,
)
from solrace_client.table.folding import fold
from tests.client.table_tools import SMALL, Player, playout, text_of

LONG_COLUMN = (
    "game: spider-4suit; t2: 9H; t1: <2C> <3C> <4C> <5C> <6C> 4H 9D 2H 8C 3H 7D 5H JD 6H QH 4D 2D "
    "KH 3D 5D 8D 6D AH JH KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S"
)


def column(player, name):
    x, _ = player.find(Spot(player.rules.index[name], 1))
    return [text for row in player.screen()[3:] if (text := row[x - 1 : x + 2].strip(" ─"))]


def test_a_36_card_column_folds_its_runs_and_then_its_oldest_cards():
    player = Player(LONG_COLUMN)
    assert len(player.game.now.piles[player.rules.index["t1"]]) == 36
    strips = column(player, "t1")
    assert strips[:4] == ["1", "5", "+7", "J♦"]
    assert strips[-3:] == ["K♠", "┆", "2♠"]


@pytest.mark.parametrize("size", [SMALL, (82, 28)])
def test_selecting_a_folded_pile_shows_every_face_up_card(size):
    player = Player(LONG_COLUMN, size)
    player.press("1")
    assert all(player.shows(player.rules.index["t1"], size) for size in range(1, 32))


def test_the_longest_castle_row_keeps_its_playable_end():
    cards = "2C 9D 4H 7C 3D KD QH JC TD 9C 8D 7H 6C 5D 4C 3H 2D"
    for name in "t1", "t8":
        for size in SMALL, smallest_size(rules_for("streets-and-alleys")):
            player = Player(f"game: streets-and-alleys; {name}: {cards}", size)
            assert player.shows(player.rules.index[name])


def test_folding_accounts_for_every_card_in_any_room():
    chance = random.Random(1)
    for _ in range(500):
        pile = bytes([DOWN] * chance.randrange(6))
        for _ in range(chance.randrange(1, 8)):
            pile += bytes(range(13, 0, -1))[chance.randrange(13) :][: chance.randrange(1, 9)]
        room = chance.randrange(3, 25)
        strips = fold(pile, room, fold_backs=chance.random() < 0.5)
        assert len(strips) <= room and strips[-1].kind == "card"
        assert [n for strip in strips for n in strip.cards] == list(range(len(pile)))


@pytest.mark.parametrize("size", [SMALL, (182, 48)])
@pytest.mark.parametrize("name", ["klondike", "tripeaks", "memory", "clock"])
def test_a_known_card_that_lies_face_down_looks_like_any_other(name, size):
    game = Game.deal(name, "x")
    known, unknown = game.now.piles, tuple(map(concealed, game.now.piles))
    assert draw(game.rules, known, (), *size).lines == draw(game.rules, unknown, (), *size).lines


@pytest.mark.parametrize("size", [SMALL, (182, 48)])
def test_a_card_on_its_way_is_blank(size):
    rules = rules_for("klondike-draw3")
    piles = tuple(bytes([UNKNOWN] * 3) if pile.name == "w" else b"" for pile in rules.piles)
    screen = "".join(text_of(draw(rules, piles, (), *size)))
    assert "…" in screen and not set(screen) & set("♠♥♣♦")


@pytest.mark.parametrize(
    ("theme", "inks"),
    [({}, 2), ({"light": True}, 2), ({"four_colour": True}, 4), ({"colour": False}, 2)],
)
@pytest.mark.parametrize("size", [SMALL, (102, 38)])
def test_suits_differ_in_every_theme(theme, inks, size):
    lines = Player("game: golf; t1: 5S; t2: 5C; t3: 5H; t4: 5D", size).look(**theme).lines
    styles = {text.strip(): style for line in lines for style, text in line}
    assert len({styles["5" + pip] for pip in "♠♣♥♦"}) == inks
    assert styles["5♠"] != styles["5♥"] and styles["5♣"] != styles["5♦"]


def test_marks_show_without_colour():
    player = Player("game: spider; t1: 5S; t2: 6H; t3: 6S; t4: 9S")
    player.press("1")
    assert any("│ ♠ » │ ♥ + │ ♠ * │ ♠ │" in row for row in player.screen(colour=False))
    player.size = smallest_size(player.rules)
    assert any("5♠» 6♥+ 6♠* 9♠ " in row for row in player.screen(colour=False))


def test_a_pyramid_is_a_pyramid():
    player = Player(Game.deal("pyramid", "x"))
    cells = [player.find(label(player.game.now.piles[n][0])[-2:]) for n in player.rules.places]
    apex = cells[0]
    for row in range(7):
        line, cells = cells[: row + 1], cells[row + 1 :]
        assert {y for _, y in line} == {apex[1] + 2 * row}
        assert [x for x, _ in line] == [apex[0] - 4 * row + 8 * n for n in range(row + 1)]


def test_the_longest_poker_hand_is_named_beside_its_row_and_under_its_column():
    row = "p1: 5S; p2: 6S; p3: 7S; p4: 8S; p5: 9S"
    player = Player(f"game: poker-squares; {row}; p6: 4S; p11: 3S; p16: 2S; p21: AS")
    screen = "\n".join(player.screen())
    assert [screen.count(word) for word in ("+75", "straight", "flush", "150/200")] == [2, 2, 2, 1]
    assert player.find("+75")[1] == player.find("9♠")[1]


def test_a_cribbage_line_says_what_it_scores_for():
    game = Player("game: cribbage-squares; s: <2C> 9D; p1: 4S; p2: 5H; p3: 6S; p4: 6D").game
    assert game.rules.captions(game.now)[0] == "+12 fifteen pair run"


@pytest.mark.parametrize("name", PRESETS)
def test_cards_have_borders_at_80_by_24_and_none_where_room_is_short(name):
    game = Game.deal(name, "x")
    thirteen_across = game.rules.name == "memory" or len(game.rules.columns) == 13
    assert Player(game, (64, 22) if thirteen_across else SMALL).find("╭")
    assert not Player(game, smallest_size(game.rules)).find("╭")


@pytest.mark.parametrize("name", ["freecell", "freecell-6", "freecell-8"])
def test_free_cells_stand_apart_from_the_foundations(name):
    player = Player(Game.deal(name, "x"))
    piles = *player.rules.cells[-2:], player.rules.foundations[0]
    one, last, home = (player.find(Spot(n))[0] for n in piles)
    assert home - last > last - one


@pytest.mark.parametrize("name", ["klondike", "klondike-draw3-3pass", "freecell"])
def test_two_boards_fit_in_80_columns(name):
    assert 2 * smallest_size(rules_for(name))[0] + 1 <= 80


def test_keys_are_printed_as_remapped_or_not_at_all():
    rules = rules_for("freecell")
    empty = (b"",) * len(rules.piles)
    bare = "".join(text_of(draw(rules, empty, (), *SMALL)))
    azerty = "".join(text_of(draw(rules, empty, (), *SMALL, marks=Marks(True), keycaps={"1": "&"})))
    assert set(bare) == set(" A╭─╮│╰╯")
    assert set(azerty) - set(bare) == set("&2345678asdfh")


@pytest.mark.parametrize("name", ["klondike", "freecell", "spider", "yukon", "forty-thieves"])
def test_keys_and_columns_never_shift_and_short_columns_have_taller_cards(name):
    places = set()
    for game in playout(name, every=10):
        areas = Player(game).look().areas
        places.add(tuple(box for box, _ in areas[: len(game.rules.piles)]))
    assert len(places) == 1

    def top_card_rows(cards):
        player = Player(f"game: {name}; t1: {cards}")
        top = Spot(player.rules.index["t1"], 1)
        return next(box.height for box, spot in player.look().areas if spot == top)

    assert top_card_rows("2S") >= 4
    assert top_card_rows(" ".join(rank + suit for rank in "23456789" for suit in "SH")) < 3


def test_poker_squares_card_to_place_stands_clear_of_the_edge():
    player = Player("game: poker-squares; s: <2D> 9C")
    assert player.screen()[player.find("9♣")[1]].startswith("  ╭9♣")


@pytest.mark.parametrize("light", [False, True])
def test_targets_differ_from_plain_cards_and_felt_in_16_colours(light):
    player = Player("game: spider; t1: 5S; t2: 6H; t3: 6S; t4: 9S")
    player.press("1")
    written = StringIO()
    output = Vt100_Output(written, lambda: None, term="linux")
    for row in player.look(light=light).lines:
        for style, text in row:
            output.set_attributes(Style([]).get_attrs_for_style_str(style), ColorDepth.DEPTH_4_BIT)
            output.write(text)
    output.flush()
    screen = pyte.Screen(*SMALL)
    pyte.Stream(screen).feed(written.getvalue())

    def paper(x, y):
        return screen.buffer[y][x].bg.removeprefix("bright")  # The console has no bright papers.

    selected, target, best, plain = (paper(*player.find(c)) for c in ("5♠", "6♥", "6♠", "9♠"))
    assert len({selected, target, plain, paper(0, 21)}) == 4
    assert best not in (selected, plain, paper(0, 21)) and player.find("*")


def test_a_win_shows_the_finished_board_and_then_a_flourish():
    game = Player("game: freecell; f1: AS 2S; f2: AH 2H").game
    seconds = finish_seconds(game.rules, game.now)
    first, later, last = (
        text_of(draw_finish(game.rules, game.now, at, *SMALL, Theme())) for at in (0, 1, seconds)
    )
    assert 0 < seconds < 3 and first == text_of(draw(game.rules, game.now.piles, (), *SMALL))
    assert first != later != last and "2♠" in "".join(last[11:])


def test_a_game_that_is_not_over_has_no_finish():
    for name in "freecell", "poker-squares", "pyramid":
        game = Game.deal(name, "x")
        assert finish_seconds(game.rules, game.now) == 0


@pytest.mark.parametrize("name", ["poker-squares", "cribbage-squares"])
def test_a_full_grid_stays_readable_with_its_hands(name):
    game = Game.deal(name, "x")
    while game.status == "playing":
        game.play(game.legal_moves()[0])
    rules, captions = game.rules, game.rules.captions(game.now)
    assert finish_seconds(rules, game.now) >= 4
    for at in 0, 1, 4:
        screen = " ".join(text_of(draw_finish(rules, game.now, at, *SMALL, Theme())))
        assert all(label(game.now.piles[n][0]) in screen for n in rules.places)
        assert all(caption.split()[0] in screen for caption in captions)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_flourish_fits_any_window(family):
    rules = rules_for(family.name)
    heap = (*rules.foundations, rules.waste or 0)[0]
    position = Position(tuple(rules.pack if n == heap else b"" for n in range(len(rules.piles))))
    for width, height in SMALL, smallest_size(rules), (182, 48), (5, 2):
        picture = draw_finish(rules, position, 2, width, height, Theme(ascii=True))
        assert [len(row) for row in text_of(picture)] == [width] * height


def test_a_covered_court_card_shows_no_part_of_its_picture():
    for size in (96, 38), (128, 48):
        assert "╭───╮" not in "".join(Player("game: freecell; t1: KS QH JC TD", size).screen())
