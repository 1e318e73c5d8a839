"""How much work is left in a game of building on columns: the solver's and the bots' heuristic."""

from collections.abc import Callable
from functools import lru_cache
from operator import call
from typing import NamedTuple

from solrace.cards import DOWN, KING, PACK, face_up, rank, ranks_of, suit
from solrace.moves import Move, Position
from solrace.piles import Build, Pile
from solrace.rules import Rules

_BYTES = range(2 * DOWN)
_LOWER = [frozenset(other for other in PACK if rank(other) < rank(card)) for card in _BYTES]
_LOWER_IN_SUIT = [{other for other in _LOWER[card] if suit(other) == suit(card)} for card in _BYTES]


class Weights(NamedTuple):
    """What each thing adds to the cost of a position. `tests.bench.fit` tunes them."""

    card: float = 1
    """A card in a column."""
    hidden: float = 2
    """It lies face down."""
    depth: float = 0
    """Added to that, for each card under it."""
    misfit: float = 1
    """It could not have been played onto the card under it."""
    off_suit: float = 0
    """It fits the card under it, but is of another suit."""
    blocks: float = 0.5
    """It lies somewhere above a lower card."""
    misfit_blocks: float = 0.5
    """It both misfits and blocks."""
    blocks_suit: float = 1
    """It lies somewhere above a lower card of its own suit."""
    buries: float = 0.05
    """For each card under a misfit, the more the lower that card is."""
    base: float = 1
    """A column that is not empty."""
    low_base: float = 0
    """Added to that, the more the lower its bottom card is."""
    cell: float = 2
    """A card in a free cell."""
    stock: float = 2
    """A card in the stock."""
    waste: float = 2
    """A card in the waste."""
    redeal: float = 0
    """A pass used up, where passes are limited."""


class Evaluator:
    """A position's cost is the sum of its piles' costs, and each of those is worked out once."""

    def __init__(self, rules: Rules, weights: Weights) -> None:
        by_role = {pile.role: _pile_cost(pile, weights) for pile in rules.piles}
        self._costs = [by_role[pile.role] for pile in rules.piles]
        self._redeal = weights.redeal if rules.passes else 0

    def cost(self, position: Position) -> float:
        total: float = sum(map(call, self._costs, position.piles))
        return total + self._redeal * position.stage

    def change(self, position: Position, move: Move) -> float:
        """About what a transfer adds to the cost, from its two piles alone, without making it."""
        source, target = position.piles[move.source], position.piles[move.target]
        leaves, lands, size = self._costs[move.source], self._costs[move.target], move.size
        gone = leaves(source) - leaves(source[:-size])
        return lands(target + source[-size:]) - lands(target) - gone


def _pile_cost(pile: Pile, weights: Weights) -> Callable[[bytes], float]:
    if pile.role == "column" and pile.takes:
        return _column_cost(pile.takes, weights)
    each = {"cell": weights.cell, "stock": weights.stock, "waste": weights.waste}.get(pile.role, 0)
    return lru_cache(1 << 10)(lambda cards: each * len(cards))


def _column_cost(build: Build, weights: Weights) -> Callable[[bytes], float]:
    @lru_cache(1 << 16)
    def cost(column: bytes) -> float:
        """The cost of the rest, which a search has nearly always met, plus that of the top card."""
        if len(column) < 2:
            base = weights.base + weights.card
            return base + weights.low_base * (1 - rank(column[0]) / KING) if column else 0
        rest, card = column[:-1], column[-1] & ~DOWN
        total, below = cost(rest) + weights.card, face_up(rest)
        # Charged to the card that covers it, since a card with nothing on it turns up.
        if rest[-1] & DOWN:
            total += weights.hidden + weights.depth * (len(rest) - 1)
        blocks = not _LOWER[card].isdisjoint(below)
        if blocks:
            total += weights.blocks
            if not _LOWER_IN_SUIT[card].isdisjoint(below):
                total += weights.blocks_suit
        if card not in build.on[below[-1]]:
            total += weights.misfit + weights.buries * (len(rest) - sum(ranks_of(rest)) / KING)
            if blocks:
                total += weights.misfit_blocks
        elif suit(card) != suit(below[-1]):
            total += weights.off_suit
        return total

    return cost
