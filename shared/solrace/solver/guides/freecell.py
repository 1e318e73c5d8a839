"""FreeCell."""

from solrace.games.freecell import FreeCell
from solrace.rules import Rules
from solrace.solver.guides.base import Sweep, by_moves, one_band
from solrace.solver.guides.building import BuildingGuide
from solrace.solver.guides.burden import Weights


class FreeCellGuide(BuildingGuide):
    weights = Weights(
        card=0.4, misfit=1.1, misfit_blocks=0.1, buries=0, base=2.4, low_base=0.4, cell=3.5
    )
    sweeps = (Sweep(one_band, 1500, 0.2), Sweep(by_moves, 30, longest=150))
    effort = 12_000

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        """Its limit on runs is safe: a card sent home never leaves less room."""
        return type(rules) is FreeCell
