"""A stock and its waste, seen as the cards that drawing can bring to the top.

A draw and a move on the table never affect each other, so every draw can wait until just before
the waste card that it is for. The search therefore takes "draw so often, then play" as one step.
"""

from collections.abc import Container, Iterator
from functools import lru_cache

from solrace.cards import face_up
from solrace.moves import DRAW, Move, Position
from solrace.rules import Rules

_Stop = tuple[int, bytes, bytes, int]
"""After so many draws: the stock, the waste and the number of passes gained."""


class Talon:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.stock, self.waste = rules, rules.index["s"], rules.index["w"]
        self._stops = lru_cache(1 << 11)(self._find_stops)

    def plays(
        self, position: Position, skip: Container[int] = (), held_back: Container[int] = ()
    ) -> Iterator[tuple[tuple[Move, ...], Position, Move]]:
        """Some draws, the position after them and a play from the waste; the fewest draws first.

        Nothing goes to the piles in `skip`, and the cards `held_back` go nowhere but home.
        """
        rules, (piles, stage) = self.rules, position
        targets: dict[int, list[int]] = {}
        for target, build in rules.takers:
            if target not in skip:
                for card in build.on[piles[target][-1]] if piles[target] else build.on_empty:
                    if card not in held_back or build.up_from_ace:
                        targets.setdefault(card, []).append(target)
        table = list(piles)
        stops = self._stops(piles[self.stock], piles[self.waste], stage if rules.passes else 1)
        for draws, stock, waste, passes in stops:
            if waste[-1] in targets:
                table[self.stock], table[self.waste] = stock, waste
                drawn = Position(tuple(table), stage + passes)
                wanted = (rules.notation.transfer(self.waste, n, 1) for n in targets[waste[-1]])
                for move in dict.fromkeys(wanted):
                    yield (DRAW,) * draws, drawn, rules.check(drawn, move)

    def _find_stops(self, stock: bytes, waste: bytes, stage: int) -> list[_Stop]:
        piles = [b""] * len(self.rules.piles)
        piles[self.stock], piles[self.waste] = stock, waste
        position = Position(tuple(piles), stage)
        stops: list[_Stop] = []
        seen: set[bytes] = set()
        while waste not in seen:
            if waste:
                stops.append((len(seen), stock, waste, position.stage - stage))
            seen.add(waste)
            if self.rules.why_no_draw(position):
                break
            position = self.rules.apply(position, DRAW)
            stock, waste = position.piles[self.stock], position.piles[self.waste]
        return stops

    def identify(self, position: Position) -> tuple[bytes, int]:
        """A key, and how much stock is used: within a key, drawing leads from less to more."""
        rules, waste = self.rules, position.piles[self.waste]
        cards = waste + face_up(position.piles[self.stock][::-1])
        # Out of step with the deal in threes, the cards in reach are others until the next pass.
        offset = len(waste) % rules.draws
        if rules.passes is None:
            return cards + bytes([offset]), len(waste) if offset else 0
        used = position.stage * (len(cards) + 1) + len(waste)
        return cards + bytes([offset, position.stage if offset else 0]), used
