import random
from itertools import islice

import pytest

from solrace import BadInput, Game
from solrace.bots import LEVELS, play_game, strategy_for
from solrace.bots.knowledge import StockMemory, guess
from solrace.bots.play import play_blind, strategy_with
from solrace.bots.skills import SKILLS
from solrace.cards import DOWN, face_up
from solrace.games import FAMILIES, PRESETS, rules_for
from solrace.moves import DRAW, Position
from solrace.view import Board, visible
from tests.bench.bots import play


def strategy(game, level):
    return strategy_for(game.rules, level, random.Random(1))


def outcomes(spec, level, deals):
    return [play(Game.deal(spec, f"test-{n}"), level, n) for n in range(deals)]


def draw_to_second_pass(game, look):
    while game.now.stage == 1:
        look(visible(game.now))
        game.play(DRAW)


@pytest.mark.parametrize("spec", PRESETS)
def test_a_rookie_plays_every_game_legally_to_an_end(spec):
    (outcome,) = outcomes(spec, "rookie", 1)
    assert outcome.game.moves > 0


@pytest.mark.parametrize("level", LEVELS[1:])
@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_better_players_open_every_game_legally(family, level):
    game = Game.deal(family.name, "test-0")
    move = strategy(game, level).choose(visible(game.now))
    assert move in game.legal_moves()


def test_an_expert_wins_a_freecell_deal_that_is_known_to_be_hard():
    assert play(Game.deal("freecell", "ms-617"), "expert", 0).game.status == "won"


@pytest.mark.parametrize(
    ("spec", "deals", "merit"),
    [
        ("golf", 5, lambda game: game.progress),
        ("poker-squares", 2, lambda game: game.points),
        ("memory-colour", 5, lambda game: -game.moves),
    ],
)
def test_each_level_plays_better_than_the_last(spec, deals, merit):
    rookie, regular, expert = (
        sum(merit(outcome.game) for outcome in outcomes(spec, level, deals)) for level in LEVELS
    )
    assert rookie < regular < expert


@pytest.mark.parametrize("level", LEVELS)
def test_it_gives_up_when_the_stock_only_goes_round(level):
    game = Game.from_position("game: klondike\ns: <5H> <9C>\nt1: <AS> 2D\nt2: <AD> 7D")
    outcome = play(game, level, 0)
    assert outcome.game.status == "playing"
    assert outcome.game.moves < 20


@pytest.mark.parametrize("level", LEVELS)
def test_it_fills_a_space_in_order_to_deal(level):
    columns = "".join(f"t{n}: QH JH\n" for n in range(1, 7))
    game = Game.from_position(f"game: spider decks=4\ns: <5S> <6S>\n{columns}t7: 2S 4S")
    assert DRAW in play(game, level, 0).game.line


@pytest.mark.parametrize("level", LEVELS)
def test_it_breaks_up_a_suit_if_nothing_else_can_fill_the_space(level):
    runs = ["QH JH"] * 4 + ["QS JS"] * 4 + ["5H 4H"]
    columns = "".join(f"t{n}: {run}\n" for n, run in enumerate(runs, 1))
    game = Game.from_position(f"game: spider\ns: <5S> <6S>\n{columns}")
    assert DRAW in play(game, level, 0).game.line


@pytest.mark.parametrize("spec", ["klondike", "klondike-draw3", "tripeaks", "memory"])
def test_it_replans_when_a_teammate_moves(spec):
    game, teammate = Game.deal(spec, "test-1"), random.Random(2)
    bot = strategy(game, "expert")
    while game.moves < 30 and (move := bot.choose(visible(game.now))):
        assert move in game.legal_moves()
        game.play(teammate.choice([move, teammate.choice(game.legal_moves())]))
    assert game.moves > 10


@pytest.mark.parametrize("spec", ["klondike", "klondike-draw3", "pyramid"])
def test_the_stock_is_known_after_one_pass_and_not_before(spec):
    game = Game.deal(spec, "test-0")
    memory, stock = StockMemory(game.rules), game.rules.stock
    assert memory.recall(visible(game.now)) == visible(game.now)
    draw_to_second_pass(game, memory.recall)
    game.play(DRAW)
    assert memory.recall(visible(game.now)).piles[stock] == game.now.piles[stock]


def test_a_memory_that_the_table_contradicts_is_dropped():
    before = Game.from_position("game: klondike\nw: 5H 9C AS")
    memory = StockMemory(before.rules)
    memory.recall(before.now)
    before.play("w-f")
    before.play("d")
    assert memory.recall(visible(before.now)).piles[0] == bytes([DOWN, DOWN])


def test_a_guess_is_a_whole_pack_that_looks_the_same():
    game = Game.deal("spider", "test-0")
    guessed = guess(game.rules, visible(game.now), random.Random(1))
    assert visible(guessed) == visible(game.now)
    assert sorted(face_up(b"".join(guessed.piles))) == sorted(game.rules.pack)


def test_better_players_are_quicker_even_without_choices():
    rookie, regular, expert = (outcomes("clock", level, 1)[0].seconds for level in LEVELS)
    assert rookie > regular > expert > 0


def test_it_looks_at_the_deal_before_its_first_move():
    game = Game.deal("golf", "test-0")
    bot, pauses = strategy(game, "regular"), []
    while move := bot.choose(visible(game.now)):
        pauses.append(bot.pause(move))
        game.play(move)
    assert pauses[0] > 2 * max(pauses[1:])


def test_an_unknown_level_is_refused_with_the_choices():
    with pytest.raises(BadInput, match="rookie, regular, expert"):
        strategy_for(rules_for("golf"), "master", random.Random())


def timed_moves(rules, deal, level):
    return play_game(rules, deal, level, random.Random(1))


@pytest.mark.parametrize("by_moves", [False, True])
def test_a_game_finishes_by_itself_for_a_bot_as_for_a_person(by_moves):
    """The stock must go round again, so a race by moves leaves that to the player."""
    game = Game.from_position("game: klondike\nw: 2S 4S AS 3S\nt1: AH")
    moves = list(play_game(game.rules, game.now, "rookie", random.Random(1), by_moves))
    for _, move in moves:
        game.play(move)
    assert game.status == "won"
    assert (moves[0][0] < moves[-1][0]) == by_moves


def test_a_bots_finish_goes_on_through_cards_that_it_has_not_seen():
    spades = " ".join(f"<{rank}S>" for rank in "A23456789TJQK")
    home = [" ".join(rank + suit for rank in "A23456789TJQK") for suit in "HCD"]
    game = Game.from_position(
        f"game: klondike\ns: {spades}\nf1: {home[0]}\nf2: {home[1]}\nf3: {home[2]}"
    )
    times, moves = zip(*timed_moves(game.rules, game.now, "rookie"), strict=True)
    assert (len(moves), len(set(times))) == (26, 1)


def with_unseen_cards_shuffled(board, rng):
    """The board's deal, with the cards that have not shown so far in other places."""
    cards = list(b"".join(board.unseen.values()))
    rng.shuffle(cards)
    piles = list(board.opening.piles)
    for n, unseen in board.unseen.items():
        piles[n] = bytes(cards.pop() for _ in unseen) + piles[n][len(unseen) :]
    return Position(tuple(piles))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    "spec", ["klondike-draw3", "spider", "yukon", "pyramid", "tripeaks", "cribbage-squares"]
)
def test_a_card_that_has_not_shown_changes_no_move(spec, level):
    rules = rules_for(spec)
    board = Board(rules, rules.deal("test-0"))
    moves = list(islice(timed_moves(rules, board.opening, level), 7))
    for _, move in moves[:-1]:
        before = board.now
        board.play(move)
        board.reveal(before)
    other = with_unseen_cards_shuffled(board, random.Random(0))
    assert other != board.opening
    assert list(islice(timed_moves(rules, other, level), 7)) == moves


@pytest.mark.parametrize("spec", ["klondike", "freecell", "memory"])
def test_a_strategy_is_shown_only_what_is_on_the_table(spec):
    game, shown = Game.deal(spec, "test-0"), []
    bot = strategy(game, "rookie")
    choose = bot.choose
    bot.choose = lambda position: shown.append(position) or choose(position)
    positions = [game.now, *(after for _, after in play_blind(bot, game.now))]
    assert shown == list(map(visible, positions))


def test_times_never_fall_and_only_a_game_that_is_not_won_ends_in_giving_up():
    endings = set()
    for seed in range(8):
        game = Game.deal("klondike", f"test-{seed}")
        times, moves = zip(*timed_moves(game.rules, game.now, "rookie"), strict=True)
        for move in filter(None, moves):
            game.play(move)
        assert times[0] > 0 and list(times) == sorted(times)
        assert None not in moves[:-1]
        assert (moves[-1] is None) == (game.status != "won")
        endings.add(game.status == "won")
    assert endings == {True, False}


@pytest.mark.parametrize("spec", ["spider-gigantic", "streets-and-alleys", "pyramid", "klondike"])
def test_a_whole_game_keeps_to_its_effort(spec):
    rules, skill = rules_for(spec), SKILLS["expert"]._replace(effort=20_000, solving=4_000)
    bot = strategy_with(rules, skill, random.Random(1))
    assert list(play_blind(bot, rules.deal("test-0")))
    # Each move costs a few positions even when none are left.
    assert bot.effort_left > -2_000 and bot.solving_left > -100
    assert bot.effort_left + bot.solving_left < skill.effort + skill.solving


def test_a_bot_whose_effort_is_used_up_still_makes_a_plain_move():
    game = Game.from_position("game: klondike\nt1: <AS> 9H\nt2: <AD> TS")
    bot = strategy(game, "regular")
    bot.effort_left = -1
    assert str(bot.choose(visible(game.now))) == "t1-t2"
