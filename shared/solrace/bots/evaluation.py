"""How good a position looks in a game of building on columns, judged by the roles of its piles."""

from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from solrace.cards import DOWN, count_down, rank, suit
from solrace.moves import Position
from solrace.piles import Pile
from solrace.rules import Rules


class Costs(NamedTuple):
    """What each thing costs, counted in moves that would be worth making to be rid of it."""

    away: float = 0
    """A card that is not home."""
    hidden: float = 0
    """A face-down card in a column; a little more in a deep one."""
    gap: float = 0
    """A card that could not have been built where it lies."""
    seam: float = 0
    """A card that is built on one of another suit."""
    blocking: float = 0
    """A card above a lower one of its suit."""
    column: float = 0
    """A column that is not empty."""
    cell: float = 0
    """A cell that is not empty."""
    undealt: float = 0
    """A card in the stock or the waste."""


GENERAL = Costs(away=4, hidden=20, gap=4, blocking=6, column=6, cell=12, undealt=14)
PATIENT = Costs(hidden=20)
"""While any card of the stock can be had at will, it is best left there until it digs."""
SUIT_RUNS = Costs(away=2, hidden=40, gap=30, seam=15, blocking=2, column=35)
"""For games like Spider, where cards go home only as whole runs."""


class Evaluator:
    def __init__(self, rules: Rules, weights: Costs) -> None:
        self._costs = [cache(partial(_cost, weights, pile)) for pile in rules.piles]

    def cost(self, position: Position) -> float:
        return sum([cost(cards) for cost, cards in zip(self._costs, position.piles, strict=True)])


def _cost(weights: Costs, pile: Pile, cards: bytes) -> float:
    if not cards or pile.role == "foundation":
        return 0
    cost = weights.away * len(cards)
    if pile.role in ("stock", "waste"):
        return cost + weights.undealt * len(cards)
    if pile.role != "column":
        return cost + weights.cell
    hidden = count_down(cards)
    cost += weights.column + hidden * (weights.gap + weights.hidden * (1 + hidden / 20))
    for under, card in pairwise(cards[hidden:]):
        if not (pile.takes and card in pile.takes.on[under]):
            cost += weights.gap
        elif suit(card) != suit(under):
            cost += weights.seam
    lowest = [DOWN] * 4
    for card in cards[hidden:]:
        if value := rank(card):
            if value > lowest[suit(card)]:
                cost += weights.blocking
            lowest[suit(card)] = min(value, lowest[suit(card)])
    return cost
