"""Forty Thieves."""

from solrace.games.forty_thieves import FortyThieves
from solrace.rules import Rules
from solrace.solver.evaluation import Weights
from solrace.solver.guides.base import Sweep, by_moves, by_stock, one_band
from solrace.solver.guides.building import BuildingGuide


class ThievesGuide(BuildingGuide):
    sweeps = (
        Sweep(by_moves, 4, novelty=2, likely_only=True, most_moves=450),
        Sweep(one_band, 1000, move_cost=0.2, novelty=3),
    )
    effort = 12_000
    polish = (Sweep(by_moves, 8, novelty=2, likely_only=True),)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) is FortyThieves


class OnePassThievesGuide(ThievesGuide):
    weights = Weights(
        card=0.7,
        misfit=0.7,
        blocks=1,
        misfit_blocks=1,
        blocks_suit=1.8,
        base=0.5,
        low_base=0.9,
        stock=1.8,
        waste=4.6,
    )
    sweeps = (
        Sweep(by_moves, 20, novelty=3.4, likely_only=True),
        Sweep(by_stock, 30, move_cost=0.1, novelty=3),
    )
    effort = 40_000

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return super().suits(rules) and rules.passes == 1
