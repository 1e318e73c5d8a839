"""Beleaguered Castle, and Streets and Alleys."""

from solrace.games.castle import BeleagueredCastle
from solrace.rules import Rules
from solrace.solver.evaluation import Weights
from solrace.solver.guides.base import Sweep, by_moves, one_band
from solrace.solver.guides.building import BuildingGuide


class CastleGuide(BuildingGuide):
    weights = Weights(
        card=1.4, misfit=0.3, blocks=0.8, misfit_blocks=0.3, blocks_suit=1.5, buries=0.01, base=2
    )
    sweeps = (Sweep(one_band, 15_000, move_cost=0.1, novelty=5),)
    effort = 15_000
    polish = (Sweep(by_moves, 60, novelty=4),)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) is BeleagueredCastle
