"""The Squares games. With the stock known, any card can be given any empty place."""

import random
from collections.abc import Iterator
from itertools import combinations

from solrace.games.squares import CribbageSquares, PokerSquares
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver.guides.base import Guide, Step, Sweep, one_band


class SquaresGuide(Guide):
    sweeps = (Sweep(one_band, 1000),)
    effort = 50

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) in (PokerSquares, CribbageSquares)

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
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
        """Fill the grid at random, then swap cards for as long as that gains points."""
        rules, moves, full = self.rules, list[Move](), position
        while legal := list(rules.moves(full)):
            moves.append(self._random.choice(legal))
            full = rules.apply(full, moves[-1])
        piles, best, gaining = list(full.piles), rules.points(full), True
        while gaining:
            gaining = False
            for one, other in combinations(range(len(moves)), 2):
                here, there = moves[one].target, moves[other].target
                piles[here], piles[there] = piles[there], piles[here]
                if (points := rules.points(Position(tuple(piles)))) > best:
                    moves[one], moves[other] = moves[other], moves[one]
                    best, gaining = points, True
                else:
                    piles[here], piles[there] = piles[there], piles[here]
        full = Position(tuple(piles))
        return (tuple(moves), full) if rules.won(full) else None
