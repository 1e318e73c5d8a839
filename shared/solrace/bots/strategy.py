"""What all strategies share: following a plan, knowing when to stop, and a human pace."""

import math
import random
from collections import Counter, deque
from collections.abc import Sequence
from itertools import pairwise

from solrace.bots.knowledge import StockMemory, count_unknown
from solrace.bots.skills import Skill
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver.guides import guide_for
from solrace.solver.search import Budget
from solrace.solver.shorten import shortened
from solrace.solver.solving import decide
from solrace.view import visible

_SOLVER_SHARE = 0.75
"""The part of its positions left that one try of the solver may take."""
_SHORTENING = 30_000
"""The most positions spent on making the solver's line shorter."""
_MOVES_BETWEEN_TRIES = 12


class Strategy:
    """Plays one game. A subclass says how to `think`."""

    tempo = 1.0
    """How long its ordinary move takes, as a multiple of the pace."""
    most_visits: float = 2
    """To come to one position more often than this is to go round in circles."""

    def __init__(self, rules: Rules, skill: Skill, rng: random.Random) -> None:
        self.rules, self.skill, self.rng = rules, skill, rng
        self.effort_left, self.solving_left = skill.effort, skill.solving
        self.visits: Counter[tuple[bytes, ...]] = Counter()
        self._stock = StockMemory(rules)
        self._plan: deque[tuple[Position, Move]] = deque()
        """The moves to come, each with what the screen should show before it."""
        self._last: Position | None = None
        self._next_try = 0 if skill.solving and rules.needs_proof else math.inf
        """The number of moves after which the solver may be asked."""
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
        known = self._stock.recall(position) if self.skill.studies else position
        if not self._plan or self._plan[0][0] != position:
            self._plan.clear()
            if self.rules.status(position) != "playing":
                return None
            if self.visits[position.piles] > self.most_visits:
                return None
            self._adopt(position, known, self._solution(known) or self.think(known))
        return self._plan.popleft()[1] if self._plan else None

    def pause(self, move: Move) -> float:
        """The seconds that a person would take before the move just chosen."""
        if not self.rules.has_choices:
            length = 0.6
        elif move.kind == "draw":
            length = 0.4 if self.rules.waste is not None else 2
        else:
            length = 0.5 if move.target in self.rules.foundations else self.tempo
        return (length + self._thinking) * self.skill.pace * self.rng.lognormvariate(0, 0.25)

    def overlooks(self) -> bool:
        return self.rng.random() < self.skill.oversight

    def _first_look(self, position: Position) -> float:
        """The more cards that show, the longer the look."""
        return 1 + (len(b"".join(position.piles)) - count_unknown(position)) / 6

    def _adopt(self, shown: Position, known: Position, line: Sequence[Move]) -> None:
        if line:
            self._plan.append((shown, line[0]))
        for last, move in pairwise(line):
            known = self.rules.apply(known, last)
            self._plan.append((visible(known), move))
        if len(line) > 1:
            self._thinking += min(3, sum(move.kind != "draw" for move in line[1:]) / 4)

    def _solution(self, position: Position) -> Sequence[Move]:
        if self._next_try == math.inf:
            return ()
        played = self.visits.total()
        if played < self._next_try or count_unknown(position):
            return ()
        guide = guide_for(self.rules)
        budget = Budget(positions=self.solving_left * _SOLVER_SHARE)
        result, line = decide(guide, position, budget)
        self.solving_left -= budget.spent
        if result == "won":
            spare = Budget(positions=min(_SHORTENING, self.solving_left))
            line = shortened(guide, position, line, spare)
            self.solving_left -= spare.spent
        self._next_try = math.inf if result == "impossible" else played + _MOVES_BETWEEN_TRIES
        return line
