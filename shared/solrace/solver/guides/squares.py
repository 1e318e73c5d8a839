"""The Squares games. With the stock known, any card can be given any empty place."""

import random
from collections.abc import Iterator

from solrace.games.squares import CribbageSquares, PokerSquares, Squares
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver.guides.base import SearchGuide, Step, Sweep, one_band

_PATIENCE = 15
"""Swaps tried for each ordered pair of cards."""


class SquaresGuide(SearchGuide):
    sweeps = (Sweep(one_band, 1000),)
    effort = 30

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) in (PokerSquares, CribbageSquares)

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        assert isinstance(rules, Squares)
        self._target, self._heat = rules.target, rules.target / 70
        self._random = random.Random(0)

    def steps(self, position: Position) -> Iterator[Step]:
        """One good way to fill the whole grid; then, to miss nothing, every single move."""
        if plan := self._plan(position):
            yield plan
        yield from super().steps(position)

    def estimate(self, position: Position) -> float:
        """An emptier grid leaves the next plan more freedom."""
        return self.rules.progress(position)

    def _plan(self, position: Position) -> Step | None:
        """Fill the grid at random, then anneal: swap cards, putting up with ever smaller losses."""
        rules, chance, moves = self.rules, self._random, list[Move]()
        while legal := list(rules.moves(position)):
            moves.append(chance.choice(legal))
            position = rules.apply(position, moves[-1])
        points, swaps = rules.points(position), _PATIENCE * len(moves) * (len(moves) - 1)
        for left in range(swaps, 0, -1):
            one, other = chance.sample(range(len(moves)), 2)
            here, there, piles = moves[one].target, moves[other].target, list(position.piles)
            piles[here], piles[there] = piles[there], piles[here]
            swapped = Position(tuple(piles))
            loss = points - rules.points(swapped)
            if loss <= self._heat * left / swaps * chance.expovariate(1):
                moves[one], moves[other] = moves[other], moves[one]
                position, points = swapped, points - loss
                if points >= self._target:
                    break
        return (tuple(moves), position) if rules.won(position) else None
