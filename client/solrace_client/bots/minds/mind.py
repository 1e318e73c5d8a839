"""What every mind can do."""

import random

from solrace.moves import Move, Position
from solrace.rules import Rules

LEVELS = ("rookie", "regular", "expert")


class Mind:
    def __init__(self, rules: Rules, level: str, rng: random.Random) -> None:
        self.rules, self.skill, self.rng = rules, LEVELS.index(level), rng
        self._tried: set[tuple[tuple[bytes, ...], Move]] = set()

    def choose(self, position: Position) -> Move | None:
        """The next move, or None to give up."""
        rules, piles = self.rules, position.piles
        moves = [move for move in rules.moves(position) if (piles, move) not in self._tried]
        if not moves or len(self._tried) > 400:
            return None
        self.rng.shuffle(moves)
        move = max(moves, key=lambda move: rules.progress(rules.apply(position, move)))
        self._tried.add((piles, move))
        return move

    def pause(self, move: Move) -> float:
        """The seconds that a person would take before this move."""
        return (2.5, 1.5, 0.9)[self.skill] * self.rng.lognormvariate(0, 0.3)
