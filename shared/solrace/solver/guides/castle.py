"""Beleaguered Castle, and Streets and Alleys."""

from solrace.games.castle import BeleagueredCastle
from solrace.rules import Rules
from solrace.solver.guides.base import Sweep, by_moves, one_band
from solrace.solver.guides.building import BuildingGuide
from solrace.solver.guides.burden import Weights


class CastleGuide(BuildingGuide):
    weights = Weights(misfit=0.3, blocks=0.7, misfit_blocks=0, blocks_suit=1.2, buries=0, base=2)
    sweeps = (Sweep(one_band, 10_000, 0.1),)
    effort = 25_000
    polish = Sweep(by_moves, 100)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) is BeleagueredCastle
