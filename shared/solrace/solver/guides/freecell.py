"""FreeCell."""

from solrace.games.freecell import FreeCell
from solrace.rules import Rules
from solrace.solver.evaluation import Weights
from solrace.solver.guides.base import Sweep, by_moves, one_band
from solrace.solver.guides.building import BuildingGuide


class FreeCellGuide(BuildingGuide):
    weights = Weights(misfit=0.7, blocks=0.1, blocks_suit=0.3, buries=0.02, base=0.7, cell=1.8)
    sweeps = (
        Sweep(by_moves, 6, novelty=1, most_moves=150),
        Sweep(one_band, 3000, move_cost=0.2, novelty=2.5),
    )
    effort = 10_000
    polish = (Sweep(by_moves, 16, novelty=0.7),)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        """Its limit on runs is safe: a card sent home never leaves less room."""
        return type(rules) is FreeCell
