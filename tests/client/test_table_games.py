"""What must hold for every game: it fits, and each legal move can be made by keys and by mouse."""

import doctest
import subprocess
import sys
from pathlib import Path

import pytest

from solrace import Game
from solrace.assist import finishing_line
from solrace.cards import DOWN, UNKNOWN
from solrace.games import FAMILIES, PRESETS, rules_for
from solrace.view import visible
from solrace_client.table import Marks, Spot, Theme, draw, help_lines, key_hint, smallest_size
from tests.client.table_tools import SMALL, Player, playout, text_of

ROOT = Path(__file__).parents[2]
GAMES = [family.name for family in FAMILIES]
RARE_POSITIONS = [
    "game: freecell; c2: 2D; t1: KD 9S 8H 7C 6D; t2: 5S AH; t3: 4C AS; t4: 3H 7S",
    "game: klondike; s: <2C>; f1: AH 2H; t1: <4D> 3S; t2: <5D> KS QH JC; t3: AD",
    "game: klondike-draw3; w: 4C 9H 2S KD; t1: <2D> 8C",
    "game: yukon; t1: <2C> KS 9H 4C KD 9D 3S; t2: TS",
    "game: pyramid; s: <2C> 6D; w: 7S; p22: 7H; p23: KD; p24: 6C",
    "game: pyramid; w: 2C 7S; p1: 9H",
    "game: clock-swap; t2: <5H>; t5: <2D> <3C>; f13: KS KH KC KD",
    "game: spider; t1: <2S> <3S> 4H 9S 2H 8S 3H 7S 5H JS 6H QH 4S "
    "KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S; t2: 9H; t3: KH",
    "game: spider-loose; t1: <2S> 4H 9S 2H 8S 3H 7S KS QH JS TH 9S 8H 7S 6H 5S 4H 3S 2H AS; t2: 9H",
]


def by_keys(player, move):
    rules, piles = player.rules, player.position.piles
    keys = [rules.piles[n].key for n in rules.gesture(player.position, move)]
    if move.choices and move.target in rules.foundations:
        keys[1] = "h"
    if move.kind == "transfer" and len(piles[move.source]) > 1:
        rivals = [m for m in player.game.legal_moves() if m.kind == "transfer"]
        longer = sum(
            (m.source, m.target) == (move.source, move.target) and m.size > move.size
            for m in rivals
        )
        keys[1:1] = "-" * longer
    player.press(*"".join(keys) or " ")


def by_mouse(player, move, drag=False):
    rules = player.rules
    spots = [Spot(n) for n in rules.gesture(player.position, move)]
    if not spots:
        stock = rules.stock if rules.stock is not None else rules.columns[-1]
        player.click("[space]" if player.find("[space]") else Spot(stock))
    elif len(spots) == 1:
        player.click(*spots)
    else:
        card = Spot(spots[0].pile, move.size)
        if not player.find(card):
            player.click(Spot(card.pile, 1))  # Opens the folds.
        if drag and spots[0] != spots[1]:
            player.mouse("down", card)
            player.mouse("up", spots[1])
        else:
            player.click(card, card if spots[0] == spots[1] else spots[1])


def by_dragging(player, move):
    by_mouse(player, move, drag=True)


def check_every_move(game, means, size=SMALL):
    for move in game.legal_moves():
        player, expected = Player(game.copy(), size), game.copy()
        means(player, move)
        expected.play(move)
        while line := finishing_line(game.rules, visible(expected.now)):
            for finishing in line:
                expected.play(finishing)
        assert (player.game.now, player.game.moves) == (expected.now, expected.moves), (
            f"{move} became {player.played} {player.controls.message}\n{game.position()}"
        )


@pytest.mark.parametrize("preset", PRESETS)
def test_every_legal_move_can_be_made_by_keys(preset):
    for game in playout(preset, every=2):
        check_every_move(game, by_keys)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_legal_move_can_be_made_by_mouse(preset):
    for game in playout(preset, every=5):
        check_every_move(game, by_mouse)


@pytest.mark.parametrize("name", GAMES)
def test_every_legal_move_can_be_dragged_on_a_large_table(name):
    for game in playout(name, every=20, length=41):
        check_every_move(game, by_dragging, size=(102, 38))


@pytest.mark.parametrize("means", [by_keys, by_mouse, by_dragging])
@pytest.mark.parametrize("position", RARE_POSITIONS)
def test_moves_that_random_play_seldom_meets(position, means):
    game = Player(position).game
    assert game.legal_moves()
    check_every_move(game, means)


@pytest.mark.parametrize("name", GAMES)
def test_the_arrows_reach_every_pile_that_a_move_needs(name):
    for game in playout(name, every=15):
        player, reached = Player(game), set()
        for _ in game.rules.piles:
            player.press("right")
            reached.add(player.controls.marks.cursor)
        for move in game.legal_moves():
            assert reached >= set(game.rules.gesture(game.now, move))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_playable_end_and_key_shows_on_a_small_table(preset):
    for game in playout(preset, every=9):
        player, rules = Player(game), game.rules
        picture, screen = player.look(), player.screen()
        for n, cards in enumerate(game.now.piles):
            if cards and not cards[-1] & DOWN and rules.piles[n].role != "foundation":
                assert player.shows(n), f"{rules.piles[n].name}\n" + "\n".join(screen)
        for n in {n for move in game.legal_moves() for n in rules.gesture(game.now, move)}:
            homing = n in rules.foundations and rules.presses == 2 and not game.now.piles[n]
            key = "h" if homing else rules.piles[n].key
            printed = (
                (x, y)
                for y, row in enumerate(screen)
                if key in row
                for x in range(len(row))
                if row.startswith(key, x)
                and not (row[x - 1 : x] + row[x + len(key) : x + len(key) + 1]).strip(" []/")
            )
            assert not key or any(picture.spot_at(*cell) == Spot(n) for cell in printed)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_picture_is_exactly_the_size_asked_for(preset):
    game = Game.deal(preset, "sizes")
    rules, (least_width, least_height) = game.rules, smallest_size(game.rules)
    assert least_width <= 62 and least_height <= 22
    sizes = [
        (least_width, least_height),
        SMALL,
        (63, 23),
        (82, 28),
        (102, 38),
        (182, 48),
        (300, 22),
    ]
    too_small = [(least_width - 1, 50), (200, least_height - 1), (1, 1), (0, 0)]
    for width, height in sizes + too_small:
        picture = draw(rules, game.now.piles, rules.captions(game.now), width, height)
        assert [len(row) for row in text_of(picture)] == [width] * height
        assert bool(picture.areas) == ((width, height) in sizes)


@pytest.mark.parametrize("name", GAMES)
def test_ascii_and_no_colour_mean_what_they_say(name):
    theme = Theme(ascii=True, colour=False)
    for game in playout(name, every=40):
        rules, marks = game.rules, Marks(True, Spot(1, 1), frozenset([2]), 3, 4, redeal=True)
        for size in SMALL, (182, 48):
            picture = draw(rules, game.now.piles, rules.captions(game.now), *size, theme, marks)
            assert "".join(text_of(picture)).isascii()
            assert not any("#" in style for line in picture.lines for style, _ in line)
    assert theme.text("".join(help_lines(rules)) + key_hint(rules)).isascii()


@pytest.mark.parametrize("name", GAMES)
def test_a_card_on_its_way_shows_as_unknown_in_every_game(name):
    for game in playout(name, every=7):
        player = Player(game.copy())
        predicted = game.rules.apply(player.position, game.legal_moves()[0])
        player.game.now, player.waiting = predicted, True
        on_its_way = any(pile and pile[-1] == UNKNOWN for pile in predicted.piles)
        assert bool(player.find("…")) == on_its_way


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("one_key", [False, True])
def test_help_fits_one_screen(preset, one_key):
    rules = rules_for(preset)
    lines = help_lines(rules, 76, one_key=one_key)
    assert len(lines) <= 22 and max(map(len, lines)) <= 76
    assert all(rule in " ".join(map(str.strip, lines)) for rule in rules.explain())
    for width in 80, 40:
        hint = key_hint(rules, width, one_key=one_key)
        assert len(hint) <= width and hint.endswith("? help")


def test_help_does_not_wait_for_prompt_toolkit_to_load():
    code = "import sys, solrace_client.table.help; sys.exit('prompt_toolkit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_games_page_names_every_option_preset_and_alias_of_its_games():
    page = (ROOT / "docs/games.md").read_text(encoding="utf-8")
    described = [family for family in FAMILIES if f"### {family.title}\n" in page]
    assert len(described) >= 15  # A new game works, and passes, before it is written up.
    for family in described:
        options = [f"{key}={'|'.join(option.values)}" for key, option in family.options.items()]
        for word in family.name, *family.presets, *family.aliases, *options:
            assert f"`{word}`" in page.replace("\\|", "|")


def test_the_games_page_example_runs():
    results = doctest.testfile(str(ROOT / "docs/games.md"), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_worked_example_is_the_shipped_file():
    source = (ROOT / "shared/solrace/games/yukon.py").read_text(encoding="utf-8")
    assert f"```python\n{source}```" in (ROOT / "docs/add-a-game.md").read_text(encoding="utf-8")
    assert len(source.splitlines()) < 60
