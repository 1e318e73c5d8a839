"""Forty Thieves."""

from solrace.games.forty_thieves import FortyThieves
from solrace.rules import Rules
from solrace.solver.guides.base import Sweep, by_moves, by_stock, one_band
from solrace.solver.guides.building import BuildingGuide
from solrace.solver.guides.burden import Weights


class ThievesGuide(BuildingGuide):
    sweeps = (Sweep(one_band, 1000, 0.2),)
    effort = 4000
    polish = Sweep(one_band, 500, 0.3)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) is FortyThieves


class OnePassThievesGuide(ThievesGuide):
    weights = Weights(waste=5)
    sweeps = (Sweep(by_stock, 100, 0.1),)
    effort = 7000
    polish = Sweep(by_moves, 10)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return super().suits(rules) and rules.passes == 1
