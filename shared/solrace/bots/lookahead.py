"""For games of building on columns: Klondike, FreeCell, Spider, and any like them."""

import random
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from solrace.assist import safe_move
from solrace.bots import evaluation
from solrace.bots.evaluation import Evaluator
from solrace.bots.strategy import Strategy
from solrace.cards import DOWN, UNKNOWN
from solrace.moves import DRAW, Move, Position
from solrace.rules import Rules

Line = tuple[Move, ...]
Step = tuple[Line, Position]

_DRAW_EFFORT = 0.02
_MOST_POSITIONS = 30_000
_LONG_SHOTS = 6
"""Moves in a game that it makes without seeing any good in them, rather than give up."""


class LookaheadStrategy(Strategy):
    """Searches for a few moves that improve the table, and draws if there are none."""

    def __init__(self, rules: Rules, level: str, rng: random.Random) -> None:
        super().__init__(rules, level, rng)
        self._roles = [pile.role for pile in rules.piles]
        singly = any(rules.piles[n].takes for n in rules.foundations)
        self._evaluator = Evaluator(rules, evaluation.GENERAL if singly else evaluation.SUIT_RUNS)
        self._patient = Evaluator(rules, evaluation.PATIENT)
        self._been: set[object] = set()
        self._long_shots = _LONG_SHOTS

    def think(self, position: Position) -> Sequence[Move]:
        rules, lookahead = self.rules, self.level.lookahead
        self._been.add(self._key(position))
        can_draw = not rules.why_no_draw(position)
        if can_draw and rules.waste is not None and self.overlooks():
            return [DRAW]
        if move := safe_move(rules, position):
            return [move]
        stock = b"" if rules.stock is None else position.piles[rules.stock]
        if self._can_wait(position):
            if line := self._improve(position, self._patient, lookahead):
                return line
            if DOWN in stock:
                return [DRAW]
        if line := self._improve(position, self._evaluator, lookahead):
            return line
        by_heart = self.level.studies and rules.passes is None and DOWN not in stock
        if can_draw and not by_heart:
            return [DRAW]
        if stock and not can_draw:
            return self._make_way_for_deal(position)
        line = self._improve(position, self._evaluator, self.level.persistence)
        return line or self._long_shot(position)

    def _can_wait(self, position: Position) -> bool:
        rules = self.rules
        digging = any(DOWN in position.piles[n] for n in rules.columns)
        return self.level.studies and rules.passes is None and digging

    def _improve(self, start: Position, evaluator: Evaluator, lookahead: int) -> Line:
        """The best line that a best-first search finds, if any is better than no move."""
        best: Line = ()
        least = evaluator.cost(start)
        frontier: list[tuple[float, int, float, Line, Position]] = [(least, 0, 0, best, start)]
        seen, stop = {self._key(start)}, lookahead
        while frontier and len(seen) < min(stop, _MOST_POSITIONS):
            _, _, effort, line, position = heappop(frontier)
            for step, after in self._steps(position):
                if (key := self._key(after)) in seen or key in self._been:
                    continue
                seen.add(key)
                if self.rules.won(after):
                    return line + step
                spent = effort + 1 + _DRAW_EFFORT * (len(step) - 1)
                cost = evaluator.cost(after) + spent
                if cost < least:
                    best, least, stop = line + step, cost, len(seen) + lookahead
                heappush(frontier, (cost, len(seen), spent, line + step, after))
        return best

    def _key(self, position: Position) -> object:
        """Equal for positions that differ only in the order of like piles."""
        return tuple(sorted(zip(self._roles, position.piles, strict=True)))

    def _steps(self, position: Position) -> Iterator[Step]:
        """Each play, and each draw to a remembered card together with the play of that card."""
        rules = self.rules
        for move in rules.moves(position):
            if move is not DRAW:
                yield (move,), rules.apply(position, move)
        if rules.waste is None or not self.level.studies:
            return
        piles = position.piles
        wanted = b"".join(b.on[piles[n][-1]] if piles[n] else b.on_empty for n, b in rules.takers)
        for draws, drawn in enumerate(self._turn_stock(position, rules.waste), 1):
            waste = drawn.piles[rules.waste]
            if waste and waste[-1] in wanted:
                for move in rules.moves(drawn):
                    if move.source == rules.waste:
                        yield (DRAW,) * draws + (move,), rules.apply(drawn, move)

    def _turn_stock(self, position: Position, waste: int) -> Iterator[Position]:
        """What drawing leads to, as far as the cards are known and no pass is used up."""
        rules, seen = self.rules, {position.piles[waste]}
        while not rules.why_no_draw(position):
            stage, position = position.stage, rules.apply(position, DRAW)
            cards = position.piles[waste]
            if cards in seen or UNKNOWN in cards or (rules.passes and position.stage != stage):
                return
            seen.add(cards)
            yield position

    def _long_shot(self, position: Position) -> Line:
        """The least bad step to somewhere new."""
        self._long_shots -= 1
        steps = [step for step in self._steps(position) if self._key(step[1]) not in self._been]
        return self._cheapest(steps)[0] if steps and self._long_shots >= 0 else ()

    def _cheapest(self, steps: list[Step]) -> Step:
        return min(steps, key=lambda step: self._evaluator.cost(step[1]))

    def _make_way_for_deal(self, position: Position) -> Line:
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
