"""Spider."""

from collections.abc import Hashable

from solrace.cards import PACK
from solrace.games.spider import Spider
from solrace.moves import DRAW, Move, Position
from solrace.rules import Rules
from solrace.solver.evaluation import Weights
from solrace.solver.guides.base import GAP, Step, Sweep, by_moves, by_stock
from solrace.solver.guides.columns import ColumnGuide


class SpiderGuide(ColumnGuide):
    weights = Weights(
        card=0,
        misfit=3,
        off_suit=3,
        blocks=0.1,
        misfit_blocks=0.8,
        blocks_suit=0.2,
        buries=0,
        base=2,
        low_base=1,
        stock=0,
    )
    sweeps: tuple[Sweep, ...] = (
        Sweep(by_stock, 300, move_cost=0.1, novelty=4, likely_only=True),
        Sweep(by_stock, 200, move_cost=0.1, novelty=4),
    )
    polish = (Sweep(by_moves, 10, novelty=2.5, likely_only=True),)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) is Spider

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        # With more than two decks, a narrow sweep seldom lasts through all the deals.
        times = 2 if len(rules.pack) > 2 * len(PACK) else 1
        self.sweeps = tuple(sweep.widened(times) for sweep in self.sweeps)
        # About what the first sweep takes: where that fails, another deal is the better bet.
        self.effort = 95 * len(rules.pack) if times == 1 else 300 * len(rules.pack)

    def likely_moves(self, position: Position) -> list[Move]:
        spare = self.spare_spaces(position)
        return [
            move
            for move in self.rules.moves(position)
            if move is DRAW or (move.target not in spare and self._gains(position, move))
        ]

    def likely_steps(self, position: Position) -> list[Step]:
        apply = self.rules.apply
        return [((move,), apply(position, move)) for move in self.likely_moves(position)]

    def _gains(self, position: Position, move: Move) -> bool:
        """Not a whole column into a space, nor a suit broken up unless it makes a longer one."""
        source, target = position.piles[move.source], position.piles[move.target]
        if len(source) == move.size:
            return bool(target)
        parent = source[-move.size] + 1
        if source[-move.size - 1] != parent:
            return True
        reach = self.grip.reach
        return target[-1:] == bytes([parent]) and reach(target) + move.size > reach(source)

    def identify(self, position: Position) -> tuple[Hashable, int]:
        """Until the last deal it matters which column is which."""
        stock = position.piles[self.rules.index["s"]]
        return (GAP.join(position.piles) if stock else self.layout(position)), 0
