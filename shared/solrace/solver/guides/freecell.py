"""FreeCell."""

from solrace.games.freecell import FreeCell
from solrace.rules import Rules
from solrace.solver.guides.base import Sweep, by_moves, one_band
from solrace.solver.guides.building import BuildingGuide
from solrace.solver.guides.burden import Weights


class FreeCellGuide(BuildingGuide):
    weights = Weights(
        card=1.6,
        misfit=2.4,
        blocks=0.7,
        misfit_blocks=0.3,
        blocks_suit=0.3,
        buries=0.02,
        base=2.2,
        low_base=0.6,
        cell=5,
    )
    sweeps = (
        Sweep(by_moves, 8, curiosity=3, longest=150),
        Sweep(one_band, 3000, thrift=0.3, curiosity=6),
    )
    polish = Sweep(by_moves, 12, curiosity=2)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        """Its limit on runs is safe: a card sent home never leaves less room."""
        return type(rules) is FreeCell
