"""How much work is left in a column: the heuristic of every game that builds on columns."""

from typing import NamedTuple

from solrace.cards import DOWN, KING, face_up, rank, suit
from solrace.piles import Build


class Weights(NamedTuple):
    """What each thing adds to the estimate. A family's values are fitted on random deals."""

    card: float = 1
    """A card in a column."""
    hidden: float = 2
    """It lies face down."""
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


def column_cost(column: bytes, weights: Weights, build: Build) -> float:
    if not column:
        return 0
    cards = face_up(column)
    total = weights.base + weights.low_base * _lowness(cards[0]) + weights.card * len(cards)
    lowest, lowest_in_suit, buried = KING, [KING] * 4, 0.0
    for at, card in enumerate(cards):
        value, blocks = rank(card), rank(card) > lowest
        if column[at] & DOWN:
            total += weights.hidden
        if at and card not in build.on[cards[at - 1]]:
            total += (
                weights.misfit + (weights.misfit_blocks if blocks else 0) + weights.buries * buried
            )
        elif at and suit(card) != suit(cards[at - 1]):
            total += weights.off_suit
        if blocks:
            total += weights.blocks
        else:
            lowest = value
        if value > lowest_in_suit[suit(card)]:
            total += weights.blocks_suit
        else:
            lowest_in_suit[suit(card)] = value
        buried += _lowness(card)
    return total


def _lowness(card: int) -> float:
    return 1 - rank(card) / KING
