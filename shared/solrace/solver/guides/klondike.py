"""Klondike."""

from solrace.games.klondike import Klondike
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver.guides.base import Sweep, by_moves, by_stock, one_band
from solrace.solver.guides.building import BuildingGuide
from solrace.solver.guides.burden import Weights


class KlondikeGuide(BuildingGuide):
    weights = Weights(
        misfit=1.2, blocks=0.3, misfit_blocks=1, blocks_suit=2, buries=0.03, stock=1.8
    )
    sweeps: tuple[Sweep, ...] = (Sweep(one_band, 1000, 0.1), Sweep(by_moves, 10, longest=200))
    effort = 4000
    polish = Sweep(by_moves, 10)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) is Klondike

    def is_needless(self, position: Position, move: Move) -> bool:
        """Splitting a run only trades a card for its twin, unless the card bared can go home."""
        rules, piles = self.rules, position.piles
        if move.source not in rules.columns or move.target not in rules.columns:
            return False
        pile = piles[move.source]
        if self.grip.reach(pile) == move.size:
            return len(pile) == move.size and not piles[move.target]
        bared = pile[-move.size - 1]
        return not any(piles[n] and piles[n][-1] == bared - 1 for n in rules.foundations)


class FewPassesKlondikeGuide(KlondikeGuide):
    weights = Weights(waste=1.5, redeal=15)
    sweeps: tuple[Sweep, ...] = (Sweep(one_band, 2000, 0.3), Sweep(by_stock, 30, 0.1))

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return super().suits(rules) and rules.passes is not None


class OnePassKlondikeGuide(KlondikeGuide):
    weights = Weights(waste=5)
    sweeps = (Sweep(by_stock, 50, 0.1),)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return super().suits(rules) and rules.passes == 1
