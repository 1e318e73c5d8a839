"""For games that build on columns and send cards home from the ace up.

Everything here follows from the description of the piles, so a new game of this kind needs no
guide of its own; a family adds only weights that suit it better.
"""

from collections.abc import Container, Hashable, Iterator
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from solrace.assist import safe_cards
from solrace.cards import ACE, PACK, rank
from solrace.moves import Move, Position
from solrace.piles import ONE_CARD, TOP_CARD, down
from solrace.rules import Rules
from solrace.solver.guides.base import GAP, Step, Sweep, by_moves, one_band
from solrace.solver.guides.columns import ColumnGuide
from solrace.solver.guides.talon import Talon

# A game that changes any of these has rules that its piles do not show.
_ENGINE = ("moves", "check", "lift", "longest_run", "why_no_draw", "apply", "remove", "draw", "won")


class BuildingGuide(ColumnGuide):
    sweeps: tuple[Sweep, ...] = (
        Sweep(by_moves, 15, novelty=2, most_moves=250),
        Sweep(one_band, 3000, move_cost=0.1, novelty=4),
    )
    effort = 10_000
    polish: tuple[Sweep, ...] = (Sweep(by_moves, 15, novelty=2, likely_only=True),)
    nearest_plays = 4
    """How many plays from the stock and waste are likely: those that need the fewest draws."""

    @classmethod
    def suits(cls, rules: Rules) -> bool:
        if any(getattr(type(rules), name) is not getattr(Rules, name) for name in _ENGINE):
            return False
        kinds = {(pile.role, pile.gives, pile.takes) for pile in rules.piles}
        gives = {role: grip for role, grip, _ in kinds}
        takes = {role: build for role, _, build in kinds}
        build, copies = takes.get("column"), len(rules.pack) // len(PACK)
        return (
            len(kinds) == len(gives)  # The piles of each role are alike.
            and not (rules.places or any(rules.covers))
            and sorted(rules.pack) == sorted(PACK * copies)
            and len(rules.foundations) == 4 * copies
            and rules.to_clear() == Rules.to_clear(rules)
            and all(rules.piles[n].up_from_ace for n in rules.foundations)
            and takes.get("cell", ONE_CARD) is ONE_CARD
            and (rules.stock is None or gives.get("waste") is TOP_CARD)
            and not (gives.get("stock") or takes.get("stock") or takes.get("waste"))
            and gives.get("column") is not None
            and build is not None
            and all(down(card, under) for under in PACK for card in build.on[under])
        )

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.talon = None if rules.stock is None else Talon(rules)
        self._sources = rules.columns + rules.cells
        self._home = itemgetter(*rules.foundations)
        self._may_return = rules.piles[rules.foundations[0]].gives is not None
        self._safe_cards = lru_cache(1 << 14)(self._find_safe_cards)

    def is_needless(self, position: Position, move: Move) -> bool:
        """Whether a family can prove that a move on the table is never needed."""
        return False

    def held_back(self, position: Position) -> Container[int]:
        """The cards of the stock and waste that a family can prove no column needs yet."""
        return ()

    def steps(self, position: Position) -> Iterator[Step]:
        return self._steps(position, None, self.held_back(position))

    def likely_steps(self, position: Position) -> Iterator[Step]:
        return self._steps(position, self.nearest_plays, ())

    def _steps(
        self, position: Position, most_plays: int | None, held_back: Container[int]
    ) -> Iterator[Step]:
        rules, talon, spare = self.rules, self.talon, self.spare_spaces(position)
        for move in rules.moves(position):
            on_table = move.kind == "transfer" and move.source != rules.waste
            if on_table and move.target not in spare and not self.is_needless(position, move):
                yield self._settle((move,), rules.apply(position, move))
        if talon:
            for draws, drawn, move in islice(talon.plays(position, spare, held_back), most_plays):
                yield self._settle((*draws, move), rules.apply(drawn, move))

    def identify(self, position: Position) -> tuple[Hashable, int]:
        piles = position.piles
        # The foundations hold whatever is nowhere else, in a known order unless cards come back.
        home = sorted(self._home(piles)) if self._may_return else ()
        cells = b"".join(sorted([piles[n] for n in self.rules.cells]))
        talon, used = self.talon.identify(position) if self.talon else (b"", 0)
        return GAP.join((self.layout(position), cells, *home, talon)), used

    def _settle(self, moves: tuple[Move, ...], position: Position) -> Step:
        """Send home every card on the table that is safe there."""
        rules = self.rules
        while True:
            piles = position.piles
            safe = self._safe_cards(self._home(piles))
            for source in self._sources:
                if piles[source] and piles[source][-1] in safe:
                    break
            else:
                return moves, position
            move = rules.check(position, rules.notation.transfer(source, rules.foundations[0], 1))
            moves, position = (*moves, move), rules.apply(position, move)

    def _find_safe_cards(self, foundations: tuple[bytes, ...]) -> bytes:
        """The cards that can go home now, and that no win needs on the table."""
        if not all(pile in PACK and rank(pile[0]) == ACE for pile in foundations if pile):
            return b""  # A made-up position, where a card may find no foundation to go to.
        home, copies = b"".join(foundations), len(self.rules.pack) // len(PACK)
        return bytes(card for card in safe_cards(self.rules, home) if home.count(card) < copies)
