"""For games in which free cards leave the table two at a time."""

from collections.abc import Iterator
from itertools import combinations

from solrace.cards import DOWN
from solrace.errors import IllegalMove
from solrace.moves import Move, Position
from solrace.rules import Rules


class Pairing(Rules):
    def is_pair(self, one: int, other: int) -> bool:
        raise NotImplementedError

    def why_no_pair(self, one: int, other: int) -> str:
        raise NotImplementedError

    def moves(self, position: Position) -> Iterator[Move]:
        yield from super().moves(position)
        piles = position.piles
        free = [
            (n, piles[n][-1])
            for n, _ in self.givers
            if piles[n] and not piles[n][-1] & DOWN and not self.is_covered(piles, n)
        ]
        for (one, card), (other, partner) in combinations(free, 2):
            if self.is_pair(card, partner):
                yield self.notation.pair(one, other)

    def check(self, position: Position, move: Move) -> Move:
        if move.kind != "pair":
            return super().check(position, move)
        cards = self.lift(position.piles, move.source), self.lift(position.piles, move.target)
        if move.source == move.target:
            raise IllegalMove("A card cannot pair with itself")
        if not self.is_pair(*cards):
            raise IllegalMove(self.why_no_pair(*cards))
        return move

    def apply(self, position: Position, move: Move) -> Position:
        if move.kind != "pair":
            return super().apply(position, move)
        piles = list(position.piles)
        for source in move.source, move.target:
            piles[self.index["f"]] += piles[source][-1:]
            self.remove(piles, source)
        return Position(tuple(piles), position.stage)
