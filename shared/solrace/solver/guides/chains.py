"""Golf, TriPeaks and Black Hole: every card goes onto one pile, in a chain."""

from collections.abc import Hashable
from operator import itemgetter

from solrace.cards import ACE, KING, ranks_of
from solrace.games.black_hole import BlackHole
from solrace.games.golf import Golf
from solrace.games.tripeaks import TriPeaks
from solrace.moves import Position
from solrace.rules import Rules
from solrace.solver.guides.base import GAP, SearchGuide, Sweep, by_moves


class ChainGuide(SearchGuide):
    sweeps = (Sweep(by_moves, 5, novelty=2),)
    effort = 6_000
    polish = (Sweep(by_moves, 100, novelty=2), Sweep(by_moves, 60))

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) in (Golf, TriPeaks, BlackHole)

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._chain, self._build = rules.takers[0]
        self._others = itemgetter(*(n for n in range(len(rules.piles)) if n != self._chain))
        self._to_clear = itemgetter(*rules.to_clear())

    def identify(self, position: Position) -> tuple[Hashable, int]:
        """All that matters of the chain is which cards it takes next."""
        chain = position.piles[self._chain]
        wanted = self._build.on[chain[-1]] if chain else b""
        return GAP.join((wanted, *self._others(position.piles))), 0

    def estimate(self, position: Position) -> float:
        """Piles that go down evenly, and ranks that run out evenly, leave the most choice."""
        piles = self._to_clear(position.piles)
        ranks = ranks_of(b"".join(piles))
        tallies = map(ranks.count, range(ACE, KING + 1))
        return sum([len(pile) ** 1.5 for pile in piles]) + sum([n * n for n in tallies])
