"""For games that build on columns which are all alike."""

from solrace.moves import Position
from solrace.rules import Rules
from solrace.solver.evaluation import Evaluator, Weights
from solrace.solver.guides.base import GAP, SearchGuide


class ColumnGuide(SearchGuide):
    weights = Weights()

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        column = rules.piles[rules.columns[0]]
        assert column.takes and column.gives
        self.build, self.grip = column.takes, column.gives
        self.evaluator = Evaluator(rules, self.weights)

    def estimate(self, position: Position) -> float:
        return self.evaluator.cost(position)

    def layout(self, position: Position) -> bytes:
        """The columns, whatever their order."""
        return GAP.join(sorted(self.table(position.piles)))

    def spare_spaces(self, position: Position) -> list[int]:
        """The empty columns but the first, which serves as well as any of them."""
        if self.table(position.piles).count(b"") < 2:
            return []
        return [n for n in self.rules.columns if not position.piles[n]][1:]
