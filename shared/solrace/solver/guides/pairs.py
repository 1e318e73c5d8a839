"""Pyramid and Wish: cards leave in pairs."""

from collections.abc import Hashable
from operator import itemgetter

from solrace.games.pyramid import Pyramid
from solrace.games.wish import Wish
from solrace.moves import Position
from solrace.rules import Rules
from solrace.solver.guides.base import GAP, Guide, Sweep, by_moves


class PairsGuide(Guide):
    sweeps = (Sweep(by_moves, 20),)
    effort = 5000
    polish = Sweep(by_moves, 40)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) in (Pyramid, Wish)

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._in_play = itemgetter(*Rules.to_clear(rules))

    def identify(self, position: Position) -> tuple[Hashable, int]:
        """The order in which cards left is of no account, and a pass in hand does no harm."""
        return GAP.join(self._in_play(position.piles)), position.stage

    def estimate(self, position: Position) -> float:
        return self.rules.cards_left(position)
