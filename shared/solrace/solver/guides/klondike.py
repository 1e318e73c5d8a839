"""Klondike."""

from solrace.cards import face_up, rank
from solrace.games.klondike import Klondike
from solrace.moves import Move, Position
from solrace.piles import UP_FROM_ACE
from solrace.rules import Rules
from solrace.solver.evaluation import Weights
from solrace.solver.guides.base import Sweep, by_moves, one_band
from solrace.solver.guides.building import BuildingGuide


class KlondikeGuide(BuildingGuide):
    weights = Weights(card=1.6, misfit=1.5, blocks_suit=1.2, buries=0.03, base=1.5, waste=2.8)
    sweeps: tuple[Sweep, ...] = (
        Sweep(by_moves, 3, novelty=2, likely_only=True, most_moves=220),
        Sweep(one_band, 500, move_cost=0.1, novelty=4),
        Sweep(one_band, 1500, novelty=25),
    )
    effort = 3_000
    polish: tuple[Sweep, ...] = (
        Sweep(by_moves, 10, novelty=2, likely_only=True),
        Sweep(one_band, 700, move_cost=1, novelty=4),
    )

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return type(rules) is Klondike

    def is_needless(self, position: Position, move: Move) -> bool:
        """Splitting a run only trades a card for its twin, unless the card bared can go home."""
        columns, pile = self.rules.columns, position.piles[move.source]
        if move.source not in columns or move.target not in columns:
            return False
        if len(pile) == move.size:
            return not position.piles[move.target]
        splits = self.grip.reach(pile) > move.size
        return splits and not self._is_due(position, pile[-move.size - 1])

    def held_back(self, position: Position) -> set[int]:
        """Where every stock card is always in reach, it can wait until a card is to lie on it."""
        rules, piles = self.rules, position.piles
        if rules.draws > 1 or rules.passes:
            return set()
        movers = {piles[n][-1] for n in rules.foundations if piles[n]}
        for pile in self.table(piles):
            reach = self.grip.reach(pile)
            for size in range(1, reach + 1):
                if size == reach or self._is_due(position, pile[-size - 1]):
                    movers.add(pile[-size])
        talon = face_up(piles[rules.index["s"]] + piles[rules.index["w"]])
        for card in sorted(talon, key=rank):
            if not movers.isdisjoint(self.build.on[card]):
                movers.add(card)
        return set(talon) - movers

    def _is_due(self, position: Position, card: int) -> bool:
        home = (position.piles[n] for n in self.rules.foundations)
        return any(pile and card in UP_FROM_ACE.on[pile[-1]] for pile in home)


class FewPassesKlondikeGuide(KlondikeGuide):
    weights = Weights(
        card=0.3,
        misfit=0.3,
        blocks=0.1,
        misfit_blocks=1.1,
        buries=0.03,
        stock=1.3,
        waste=2.7,
        redeal=23,
    )
    sweeps: tuple[Sweep, ...] = (
        Sweep(by_moves, 4, novelty=1.3, likely_only=True),
        Sweep(one_band, 1200, move_cost=0.3, novelty=3),
    )

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return super().suits(rules) and rules.passes is not None


class OnePassKlondikeGuide(KlondikeGuide):
    weights = Weights(
        card=1.8,
        hidden=1,
        blocks=1.3,
        misfit_blocks=0.2,
        blocks_suit=0.5,
        buries=0,
        stock=1.2,
        waste=7.8,
    )
    sweeps = (
        Sweep(one_band, 1000, move_cost=0.1, novelty=4),
        Sweep(by_moves, 24, novelty=2.4, likely_only=True),
    )
    effort = 1_800
    polish = (Sweep(by_moves, 8, novelty=2, likely_only=True),)

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        return super().suits(rules) and rules.passes == 1
