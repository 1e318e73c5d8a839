"""Memory, which is no puzzle to one who knows where the cards lie."""

from collections.abc import Iterator
from itertools import islice

from solrace.games.memory import Memory
from solrace.moves import Position
from solrace.rules import Rules
from solrace.solver.guides.base import SearchGuide, Step


class MemoryGuide(SearchGuide):
    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) is Memory

    def steps(self, position: Position) -> list[Step]:
        """Any one pair: cards that match are all alike, and a card with no partner never goes."""
        cleared = self.rules.progress(position)
        pairs = (step for step in self._turns(position) if self.rules.progress(step[1]) > cleared)
        return list(islice(pairs, 1))

    def _turns(self, position: Position) -> Iterator[Step]:
        """Each way to finish a turn under way, or to play one from the first card."""
        singles = list(super().steps(position))
        yield from singles
        for first, turned in singles[:1]:
            for second, after in super().steps(turned):
                yield first + second, after
