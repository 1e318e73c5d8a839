"""Memory, also called Concentration."""

from collections.abc import Iterator

from solrace.cards import DOWN, face_down, face_up, is_red, rank
from solrace.errors import IllegalMove
from solrace.moves import Move, Position
from solrace.piles import RANK_KEYS, Pile, cut, numbered
from solrace.rules import Option, Rules

_FACE_UP = frozenset(bytes([card]) for card in range(DOWN))


class Memory(Rules):
    name = "memory"
    title = "Memory"
    summary = "Turn two cards at a time and remember where the pairs lie"
    options = {"match": Option("A pair matches in", ("rank", "colour"))}
    presets = {"memory-colour": "match=colour"}
    aliases = ("concentration",)
    scores = ("moves", "time")
    undoable = False
    remembers = False
    needs_proof = False

    def lay_out(self) -> list[Pile]:
        spots = [
            (x, y, row + col) for y, row in enumerate("asdf") for x, col in enumerate(RANK_KEYS)
        ]
        return [*(Pile(f"p{n}", *spot) for n, spot in enumerate(spots, 1)), Pile("f", 6, 4)]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        places, _ = cut(face_down(cards), [1] * len(cards))
        return numbered("p", places)

    def is_pair(self, one: int, other: int) -> bool:
        by_colour = self.chosen["match"] == "colour"
        return rank(one) == rank(other) != 0 and not (by_colour and is_red(one) != is_red(other))

    def showing(self, position: Position) -> list[int]:
        """The places whose cards lie face up: one is half a turn, two are a miss."""
        table = position.piles[:-1]
        return [table.index(card) for card in _FACE_UP.intersection(table)]

    def moves(self, position: Position) -> Iterator[Move]:
        showing = self.showing(position)
        for place in self.places:
            if position.piles[place] and showing != [place]:
                yield self.notation.pick(place)

    def check(self, position: Position, move: Move) -> Move:
        if move.kind != "pick" or move.source not in self.places:
            raise IllegalMove("In Memory a move turns up one card on the table")
        card = position.piles[move.source]
        if not card:
            raise IllegalMove("That card has gone")
        if card in _FACE_UP and len(self.showing(position)) == 1:
            raise IllegalMove("That card is already up; turn a second one")
        return move

    def apply(self, position: Position, move: Move) -> Position:
        piles, showing, turned = list(position.piles), self.showing(position), move.source
        if len(showing) > 1:
            for place in showing:
                piles[place] = face_down(piles[place])
        piles[turned] = face_up(piles[turned])
        if len(showing) == 1 and self.is_pair(piles[showing[0]][0], piles[turned][0]):
            piles[-1] += piles[showing[0]] + piles[turned]
            piles[showing[0]] = piles[turned] = b""
        return Position(tuple(piles))

    def explain(self) -> list[str]:
        match = "rank and colour" if self.chosen["match"] == "colour" else "rank"
        return [
            f"Clear the table by turning up two cards of one {match}.",
            "Two that do not match stay up until you turn your next card. Every card turned "
            "is a move, and there is no undo.",
        ]
