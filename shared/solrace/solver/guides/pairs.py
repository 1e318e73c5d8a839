"""Pyramid and Wish: cards leave in pairs."""

from collections.abc import Hashable
from operator import itemgetter

from solrace.cards import ACE, KING, rank, ranks_of
from solrace.games._pairs import Pairing
from solrace.games.pyramid import Pyramid
from solrace.games.wish import Wish
from solrace.moves import Position
from solrace.rules import Rules
from solrace.solver.guides.base import GAP, SearchGuide, Step, Sweep, by_moves


class PairsGuide(SearchGuide):
    sweeps = (Sweep(by_moves, 20),)
    effort = 4_000
    polish = (Sweep(by_moves, 40),)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) in (Pyramid, Wish)

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        assert isinstance(rules, Pairing)
        self._in_play = itemgetter(*Rules.to_clear(rules))
        self._givers = itemgetter(*(n for n, _ in rules.givers))
        self._to_clear = itemgetter(*rules.to_clear())
        ranks = range(ACE, KING + 1)
        self._partner = {
            one: other for one in ranks for other in ranks if rules.is_pair(one, other)
        }
        over = {place: _all_over(rules, place) for place in rules.places}
        # Of two cards where one lies over the other, however far, only one is ever free.
        self._apart = {
            place: [other for other in over if other in over[place] or place in over[other]]
            for place in over
        }

    def steps(self, position: Position) -> list[Step]:
        if self._has_stranded_card(position):
            return []
        steps = list(super().steps(position))
        # A king on the table pairs with nothing, so it may as well go at once.
        for (move, *_), after in steps:
            if move.kind == "transfer" and move.source in self._apart:
                return [((move,), after)]
        return [step for step in steps if self._has_enough_partners(step[1])]

    def _live_ranks(self, position: Position) -> bytes:
        """The cards that may yet be paired: a waste that does not play is dead on the last pass."""
        last_pass = position.stage == self.rules.passes
        return ranks_of(b"".join((self._givers if last_pass else self._in_play)(position.piles)))

    def _has_enough_partners(self, position: Position) -> bool:
        live, owed = self._live_ranks(position), ranks_of(b"".join(self._to_clear(position.piles)))
        return all(owed.count(one) <= live.count(other) for one, other in self._partner.items())

    def _has_stranded_card(self, position: Position) -> bool:
        live, piles = self._live_ranks(position), position.piles
        if any(not piles[place] and self.rules.is_covered(piles, place) for place in self._apart):
            return False  # A made-up position, with a gap that frees the cards behind it.
        for place, apart in self._apart.items():
            if piles[place] and (partner := self._partner.get(rank(piles[place][0]))):
                out_of_reach = ranks_of(b"".join([piles[other] for other in apart]))
                if out_of_reach.count(partner) == live.count(partner):
                    return True
        return False

    def identify(self, position: Position) -> tuple[Hashable, int]:
        """The order in which cards left is of no account, and a pass in hand does no harm."""
        return GAP.join(self._in_play(position.piles)), position.stage

    def estimate(self, position: Position) -> float:
        return self.rules.cards_left(position)


def _all_over(rules: Rules, place: int) -> set[int]:
    return set(rules.covers[place]).union(*(_all_over(rules, over) for over in rules.covers[place]))
