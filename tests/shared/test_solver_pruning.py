"""The guides' pruning loses no win: on small positions, verdicts equal those of brute force."""

import random
from collections import Counter
from itertools import product

import pytest

from solrace import Game, piles
from solrace.cards import KING, PACK, face_down, rank, suit, top_up
from solrace.games import rules_for
from solrace.moves import Position
from solrace.piles import TOP_CARD, Build, Grip, Pile
from solrace.rules import Rules
from solrace.solver.guides import SearchGuide, guide_for
from solrace.solver.guides.base import Sweep, one_band
from solrace.solver.guides.building import BuildingGuide
from solrace.solver.search import Budget, search

ROUNDS = 60
MOST_POSITIONS = 400


def brute_force(rules, start):
    """Whether a position can be won, by every legal move; None if that takes too long."""
    seen, waiting = {start}, [start]
    while waiting and len(seen) < MOST_POSITIONS:
        position = waiting.pop()
        if rules.won(position):
            return True
        afters = (rules.apply(position, move) for move in rules.moves(position))
        for after in sorted(afters, key=rules.progress):
            after = after if rules.passes else Position(after.piles)
            if after not in seen:
                seen.add(after)
                waiting.append(after)
    return None if waiting else False


def pruned(rules, position):
    """The result of the guide's safe steps alone, with no likely steps to cover for them."""
    return search(guide_for(rules), position, Sweep(one_band, 10**9), Budget()).result


def assert_agreement(rules, make):
    verdicts = Counter()
    for seed in range(ROUNDS):
        position = make(rules, random.Random(seed))
        if (winnable := brute_force(rules, position)) is not None:
            result = pruned(rules, position)
            assert result == ("won" if winnable else "impossible"), (seed, position)
            verdicts[result] += 1
    assert len(verdicts) == 2, verdicts


def endgame(rules, rng, width=3, ranks=4):
    """The lowest or the highest few ranks on a few columns, the stock and the waste."""
    copies = len(rules.pack) // len(PACK)
    low = rng.choice([1, KING - ranks + 1])
    cards = [
        card for card in rules.pack if low <= rank(card) < low + ranks and suit(card) < 4 // copies
    ]
    rng.shuffle(cards)
    table = [b""] * len(rules.piles)
    for n, foundation in enumerate(rules.foundations):
        table[foundation] = PACK[n % 4 * KING :][: low - 1]
    if rules.stock is not None:
        table[rules.stock] = face_down(bytes(cards.pop() for _ in range(rng.randint(2, 6))))
    for card in cards:
        table[rng.choice(rules.columns[:width])] += bytes([card])
    for column in rules.columns:
        table[column] = top_up(table[column], rng.choice([1, 2, 9]))
    position = Position(tuple(table))
    for _ in range(rng.randrange(12)):
        if not rules.why_no_draw(position):
            position = rules.draw(position)
    return position


def narrow_game(relation, grip, base="any", keys="", cells=0, draws=0, passes=1, decks=1):
    """A new game of three columns, as a newcomer would describe it."""

    class Narrow(Rules):
        title, pack = "Narrow", PACK * decks

        def configure(self):
            self.draws, self.passes = draws, passes

        def lay_out(self):
            return [
                *([Pile("s", 0, 0), Pile("w", 1, 0, gives=TOP_CARD)] if draws else []),
                *(
                    Pile(f"c{n + 1}", n, 0, gives=TOP_CARD, takes=piles.ONE_CARD)
                    for n in range(cells)
                ),
                *piles.foundations(4 * decks, 3, keys),
                *piles.columns(3, grip, Build(relation, base, runs=grip is not TOP_CARD)),
            ]

    return Narrow("narrow", {})


COLOURS = piles.down_in_other_colour
NEW_GAMES = {
    "cells": narrow_game(COLOURS, Grip(COLOURS), cells=1),
    "any suit": narrow_game(piles.down, TOP_CARD),
    "heaps": narrow_game(COLOURS, Grip(piles.always)),
    "runs in any suit": narrow_game(COLOURS, Grip(piles.down)),
    "back from home": narrow_game(COLOURS, Grip(COLOURS), keys="zxcv", draws=3, passes=None),
    "two passes": narrow_game(COLOURS, Grip(COLOURS), KING, draws=3, passes=2),
    "two decks": narrow_game(piles.down_in_suit, TOP_CARD, draws=1, decks=2),
}


@pytest.mark.parametrize("name", NEW_GAMES)
def test_new_games_that_build_on_columns(name):
    assert type(guide_for(NEW_GAMES[name])) is BuildingGuide
    assert_agreement(NEW_GAMES[name], endgame)


def test_a_new_game_that_builds_both_ways_is_searched_without_pruning():
    rules = narrow_game(piles.next_in_rank, TOP_CARD)
    assert type(guide_for(rules)) is SearchGuide
    assert_agreement(rules, endgame)


@pytest.mark.parametrize(
    "spec", ["klondike", "klondike-1pass", "klondike-draw3", "klondike-draw3-3pass", "yukon"]
)
def test_games_with_face_down_cards(spec):
    assert_agreement(rules_for(spec), endgame)


def short_deal(rules, rng):
    """A deal with most of its table and half of its stock gone."""
    position = rules.deal(str(rng.random()))
    table = list(position.piles)
    for pile in rules.places[rng.randint(3, 6) :] + rules.columns[rng.randint(2, 3) :]:
        table[pile] = b""
    if rules.stock is not None:
        table[rules.stock] = table[rules.stock][-12:]
    return Position(tuple(table))


@pytest.mark.parametrize("spec", ["golf", "tripeaks-open", "pyramid", "pyramid-strict"])
def test_games_of_chains_and_pairs(spec):
    assert_agreement(rules_for(spec), short_deal)


def test_a_two_stays_out_for_an_ace_that_is_buried_in_a_heap():
    game = Game.from_position("game: yukon\nt2: 2S 2H\nt3: <2C> AS\nt4: 3S AD AH 3C AC 2D")
    assert pruned(game.rules, game.now) == "won"


def test_a_run_is_split_to_let_a_card_go_home():
    game = Game.from_position("game: klondike\nf1: 9H\nf2: 8S\nf3: 9D\nt1: TH 9S\nt2: TD")
    steps = guide_for(game.rules).steps(game.now)
    assert "t1-t2" in [str(moves[0]) for moves, _ in steps]


@pytest.mark.parametrize("spec", ["klondike-3pass", "klondike-draw3", "klondike-draw3-3pass"])
def test_within_a_key_less_stock_used_reaches_every_card_that_more_does(spec):
    rules, states = rules_for(spec), []

    def in_reach(position):
        """Each waste that drawing can bring, with the passes that would then be left."""
        for _ in range(30):
            if position.piles[1]:
                last = rules.passes or position.stage
                yield from ((position.piles[1], n) for n in range(last - position.stage + 1))
            if not rules.why_no_draw(position):
                position = rules.draw(position)

    for drawn, stage in product(range(9), (1, 2, 3)):
        talon = face_down(PACK[drawn:8][::-1]), PACK[:drawn]
        position = Position(talon + (b"",) * 11, stage)
        states.append((*guide_for(rules).identify(position), set(in_reach(position))))
    for (key, used, reach), (other_key, other_used, other_reach) in product(states, states):
        assert key != other_key or used > other_used or reach >= other_reach
