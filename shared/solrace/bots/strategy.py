"""What all strategies share: following a plan, knowing when to stop, and a human pace."""

import random
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from solrace.bots.knowledge import StockMemory, count_unknown
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver import solve
from solrace.view import visible


class Level(NamedTuple):
    pace: float
    """Seconds for an ordinary move."""
    oversight: float
    """The chance of missing a play, and drawing instead."""
    lookahead: int
    """Positions that a search tries in vain before it settles for the best so far."""
    persistence: int
    """The same, when the only other course is to give up."""
    guesses: int
    """Ways the unknown cards might lie that are tried before a choice."""
    forgetting: float
    """The chance, each move, that a card seen in Memory is forgotten."""
    studies: bool
    """Whether it learns the stock by heart, and solves a position once it knows every card."""


_LEVELS = {
    "rookie": Level(3.6, 0.2, 2, 100, 0, 0.08, studies=False),
    "regular": Level(2.2, 0.03, 300, 3_000, 3, 0.03, studies=False),
    "expert": Level(1.25, 0.0, 1_500, 15_000, 40, 0.006, studies=True),
}
LEVELS = tuple(_LEVELS)

_SOLVER_SECONDS = (1.5, 1.0, 1.0)
"""The tries that one game gets."""
_MOVES_BETWEEN_TRIES = 12


class Strategy:
    """Plays one game. A subclass says how to `think`."""

    tempo = 1.0
    """How long its ordinary move takes, as a multiple of the pace."""
    most_visits: float = 2
    """To come to one position more often than this is to go round in circles."""

    def __init__(self, rules: Rules, level: str, rng: random.Random) -> None:
        self.rules, self.level, self.rng = rules, _LEVELS[level], rng
        self.visits: Counter[tuple[bytes, ...]] = Counter()
        self._stock = StockMemory(rules)
        self._plan: deque[tuple[Position, Move]] = deque()
        """The moves to come, each with what the screen should show before it."""
        self._last: Position | None = None
        self._tries = list(_SOLVER_SECONDS)
        self._next_try = 0
        self._thinking = 0.0
        """The thought behind the move just chosen, in ordinary moves."""

    def think(self, position: Position) -> Sequence[Move]:
        """The next few moves, or none to give up."""
        raise NotImplementedError

    def choose(self, position: Position) -> Move | None:
        """The next move, or None to give up. Face-down cards in `position` are unknown."""
        self._thinking = 0 if self._last else self._first_look(position)
        if position != self._last:
            self.visits[position.piles] += 1
        self._last = position
        known = self._stock.recall(position) if self.level.studies else position
        if not self._plan or self._plan[0][0] != position:
            self._plan.clear()
            if self.rules.status(position) != "playing":
                return None
            if self.visits[position.piles] > self.most_visits:
                return None
            self._adopt(known, self._solution(known) or self.think(known))
        return self._plan.popleft()[1] if self._plan else None

    def pause(self, move: Move) -> float:
        """The seconds that a person would take before the move just chosen."""
        if not self.rules.has_choices:
            length = 0.6
        elif move.kind == "draw":
            length = 0.4 if self.rules.waste is not None else 2
        else:
            length = 0.5 if move.target in self.rules.foundations else self.tempo
        return (length + self._thinking) * self.level.pace * self.rng.lognormvariate(0, 0.25)

    def overlooks(self) -> bool:
        return self.rng.random() < self.level.oversight

    def _first_look(self, position: Position) -> float:
        """The more cards that show, the longer the look."""
        return 1 + (len(b"".join(position.piles)) - count_unknown(position)) / 6

    def _adopt(self, position: Position, line: Sequence[Move]) -> None:
        for move in line:
            self._plan.append((visible(position), move))
            position = self.rules.apply(position, move)
        self._thinking += min(3, sum(move.kind != "draw" for move in line[1:]) / 4)

    def _solution(self, position: Position) -> Sequence[Move]:
        played = self.visits.total()
        due = self.level.studies and self._tries and played >= self._next_try
        if not due or not self.rules.needs_proof or count_unknown(position):
            return ()
        verdict = solve(self.rules, position, self._tries.pop(0))
        self._next_try = played + _MOVES_BETWEEN_TRIES
        if verdict.result == "impossible":
            self._tries.clear()
        return verdict.moves
