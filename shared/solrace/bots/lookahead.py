"""For games of building on columns: Klondike, FreeCell, Spider, and any like them."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from operator import itemgetter

from solrace.assist import safe_move
from solrace.bots.skills import Skill
from solrace.bots.strategy import Strategy
from solrace.bots.weights import DIGGING, weights_for
from solrace.cards import DOWN
from solrace.moves import DRAW, Move, Position
from solrace.rules import Rules
from solrace.solver.evaluation import Evaluator, Weights
from solrace.solver.guides import guide_for
from solrace.solver.guides.talon import Talon

Line = tuple[Move, ...]
_Play = tuple[Line, Position, Move]
"""Some draws, the position after them, and a move from there."""
_Entry = tuple[float, int, int, float, Line, Position, Move]
"""A move that waits: its likely cost, its age, the repeats charged so far, the cost of the moves
up to and with it, the moves and the position before it, and the move itself."""

_DRAW_COST = 0.02
"""What a draw costs, as a part of any other move."""
_EXPANSION = 3
"""Listing the moves of a position takes about as long as looking at so many more."""
_SHARE = 0.04
"""The part of the effort left that an ordinary search may spend in vain."""
_LAST_SHARE = 0.15
"""The same for a search before it deals a row or gives up."""
_REPEAT_COST = 8
"""Added for each doubling in the times that a search has put these cards on that one."""
_LONG_SHOTS = 6
"""Moves in a game that it makes without seeing any good in them, rather than give up."""


class LookaheadStrategy(Strategy):
    """Searches for a few moves that improve the table, and draws if there are none."""

    def __init__(self, rules: Rules, skill: Skill, rng: random.Random) -> None:
        super().__init__(rules, skill, rng)
        weights = weights_for(rules, skill.fitted)
        if skill.noise:
            weights = Weights._make(each * rng.lognormvariate(0, skill.noise) for each in weights)
        self.evaluator = Evaluator(rules, weights)
        self._digging = Evaluator(rules, DIGGING)
        self._talon = Talon(rules) if skill.studies and rules.waste is not None else None
        self._likely_moves = guide_for(rules).likely_moves
        self._columns = itemgetter(*rules.columns)
        self._been: set[Hashable] = set()
        self._long_shots = _LONG_SHOTS

    def think(self, position: Position) -> Sequence[Move]:
        rules = self.rules
        self._been.add(self._key(position))
        can_draw = rules.waste is not None and not rules.why_no_draw(position)
        if can_draw and self.overlooks():
            return [DRAW]
        if move := safe_move(rules, position):
            return [move]
        stock = b"" if rules.stock is None else position.piles[rules.stock]
        has_whole_stock = self.skill.studies and rules.passes is None
        if has_whole_stock and any(DOWN in column for column in self._columns(position.piles)):
            if line := self._improve(position, self._digging):
                return line
            if DOWN in stock:
                return [DRAW]
        if can_draw and not (has_whole_stock and DOWN not in stock):
            return self._improve(position, self.evaluator) or [DRAW]
        if line := self._improve(position, self.evaluator, persist=True):
            return line
        return self._deal(position) if stock and rules.waste is None else self._long_shot(position)

    def _improve(self, start: Position, evaluator: Evaluator, persist: bool = False) -> Line:
        """The best line that a search finds, if any is better than no move."""
        skill, left = self.skill, self.effort_left
        lookahead = min(skill.lookahead, left * _SHARE)
        patience = min(skill.persistence, left * _LAST_SHARE) if persist else lookahead
        best: Line = ()
        least, stop = evaluator.cost(start), left - patience
        for line, position, cost in self._explore(start, evaluator):
            if self.rules.won(position):
                return line
            if cost < least:
                was_hard = left - self.effort_left > lookahead
                further = patience if was_hard and skill.thorough else lookahead
                best, least, stop = line, cost, max(0, self.effort_left - further)
            if self.effort_left <= stop:
                break
        return best

    def _explore(
        self, position: Position, evaluator: Evaluator
    ) -> Iterator[tuple[Line, Position, float]]:
        """Best-first search: each new position, with the line to it and the cost of the two.

        Most moves are never followed up, so each waits under an estimate and is made in its turn.
        One that was often made already waits longer, or the search would only try every order of
        the same few moves.
        """
        line: Line = ()
        cost, spent = evaluator.cost(position), 0.0
        queue: list[_Entry] = []
        seen: set[Hashable] = set()
        repeats: dict[bytes, int] = defaultdict(int)
        change, last = evaluator.change, DRAW
        while True:
            plays = self._plays(position, self._likely_moves(position))
            age = _EXPANSION - self.effort_left
            for draws, before, move in plays:
                # Cards that have just moved could have gone straight to their next place.
                if move.source != last.target or move.size != last.size:
                    age += 1
                    paid = spent + 1 + _DRAW_COST * len(draws)
                    likely = cost + paid + change(before, move)
                    heappush(queue, (likely, age, 0, paid, line + draws, before, move))
            self.effort_left = -age
            while queue:
                likely, age, charged, spent, way, before, move = heappop(queue)
                cards = before.piles[move.target][-1:] + before.piles[move.source][-move.size :]
                if (due := repeats[cards].bit_length()) > charged:
                    likely += _REPEAT_COST * (due - charged)
                    heappush(queue, (likely, age, due, spent, way, before, move))
                    continue
                position = self.rules.apply(before, move)
                if (key := self._key(position)) not in seen and key not in self._been:
                    break
            else:
                return
            seen.add(key)
            repeats[cards] += 1
            line, last, cost = (*way, move), move, evaluator.cost(position)
            yield line, position, cost + spent

    def _key(self, position: Position) -> Hashable:
        """Equal for positions that differ only in the order of like piles."""
        return frozenset(self._columns(position.piles)), frozenset(position.piles)

    def _plays(self, position: Position, moves: Iterable[Move]) -> list[_Play]:
        """Each of `moves` but a draw, and each play of a remembered card that drawing can reach."""
        rules, talon = self.rules, self._talon
        plays: list[_Play] = [((), position, m) for m in moves if m is not DRAW]
        if talon is None or DOWN in position.piles[talon.stock]:
            return plays
        self.effort_left -= 2 * _EXPANSION
        return plays + [
            (draws, drawn, move)
            for draws, drawn, move in talon.plays(position)
            if draws and (rules.passes is None or drawn.stage == position.stage)
        ]

    def _steps(self, position: Position) -> Iterator[tuple[Line, Position]]:
        for draws, before, move in self._plays(position, self.rules.moves(position)):
            yield (*draws, move), self.rules.apply(before, move)

    def _long_shot(self, position: Position) -> Line:
        """The least bad step to somewhere new."""
        self._long_shots -= 1
        steps = [step for step in self._steps(position) if self._key(step[1]) not in self._been]
        return self._cheapest(steps)[0] if steps and self._long_shots >= 0 else ()

    def _cheapest(self, steps: list[tuple[Line, Position]]) -> tuple[Line, Position]:
        return min(steps, key=lambda step: self.evaluator.cost(step[1]))

    def _deal(self, position: Position) -> Line:
        """Fill the spaces that forbid a deal, as cheaply as can be, and deal."""
        rules = self.rules
        line: Line = ()
        while rules.why_no_draw(position):
            spaces = position.piles.count(b"")
            fills = [step for step in self._steps(position) if step[1].piles.count(b"") < spaces]
            if not fills:
                return ()
            step, position = self._cheapest(fills)
            line += step
        return (*line, DRAW)
