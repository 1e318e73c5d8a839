"""What the search asks about a game, with answers that hold for any game at all."""

import math
from collections.abc import Callable, Hashable, Iterable
from operator import itemgetter
from typing import NamedTuple

from solrace.moves import Move, Position
from solrace.rules import Rules

GAP = b"\xff"
"""No card, so it parts the piles in a key."""

Step = tuple[tuple[Move, ...], Position]
"""Some moves in a row, and the position after them."""


def one_band(rules: Rules, position: Position, moves: int) -> int:
    """Best-first search: quick to find some line."""
    return 0


def by_moves(rules: Rules, position: Position, moves: int) -> int:
    """Beam search: only lines of one length compete, so the winner is short."""
    return moves


def by_stock(rules: Rules, position: Position, moves: int) -> int:
    """Make the most of the table before each draw that cannot be taken back."""
    return position.stage * len(rules.pack) - len(position.piles[rules.index["s"]])


class Sweep(NamedTuple):
    """One run of the search."""

    band: Callable[[Rules, Position, int], int]
    width: int
    """The most positions expanded in one band."""
    move_cost: float = 0
    """What each move made adds to a position's estimate."""
    novelty: float = 0
    """What each doubling in the sightings of its rarest pile adds to a position's estimate."""
    likely_only: bool = False
    """Follow only the likely steps. Such a sweep can never say "impossible"."""
    most_moves: float = math.inf
    """The most moves in a line."""

    def widened(self, times: int) -> "Sweep":
        return self._replace(width=self.width * times)


class SearchGuide:
    """Made afresh for each job, so it may cache as it likes."""

    sweeps: tuple[Sweep, ...] = (Sweep(by_moves, 10, most_moves=300), Sweep(one_band, 1000))
    """Tried in turn, and then again ever wider."""
    effort = 5_000
    """The positions that a fresh deal is worth before another deal is the better bet."""
    polish: tuple[Sweep, ...] = ()
    """These look for a shorter line once a win is known."""

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        """Whether this guide's pruning is safe for a game."""
        return True

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.table = itemgetter(*(rules.columns or range(len(rules.piles))))

    def steps(self, position: Position) -> Iterable[Step]:
        """Ways on. If the position can be won, it must be winnable by one of them."""
        apply = self.rules.apply
        return [((move,), apply(position, move)) for move in self.rules.moves(position)]

    def likely_moves(self, position: Position) -> Iterable[Move]:
        """The single moves worth a look, judged from the face-up cards alone."""
        return self.rules.moves(position)

    def likely_steps(self, position: Position) -> Iterable[Step]:
        """The steps worth trying first; leaving out a needed one costs only time."""
        return self.steps(position)

    def identify(self, position: Position) -> tuple[Hashable, int]:
        """A key, and how much stock is used. Within a key, less must win whenever more does."""
        return position if self.rules.passes else position.piles, 0

    def estimate(self, position: Position) -> float:
        """Lower is nearer to a win. It only orders the search, so it may be wrong."""
        return -self.rules.progress(position)
