"""What each party may know of a board. Every card that goes on the wire passes through here.

A card that has never shown has never moved, so the unseen cards are the bottom part of each
pile as it was dealt, and a card's place in the deal is its pile and its height there.
"""

from collections.abc import Iterable
from itertools import compress, count
from operator import is_not

from solrace.cards import DOWN, concealed, count_down, face_up
from solrace.game import Game
from solrace.moves import Move, Position
from solrace.rules import Rules

Reveal = tuple[int, int, int]
"""A pile, a height in it, and the card that was dealt there."""
Edit = list[int]
"""A pile, how many of its bottom cards stay, and then the cards that lie on those."""

_BACK = bytes([DOWN])


class Board(Game):
    """A game, and beside it the cards that its player has yet to see. Undo leaves those alone."""

    __slots__ = ("unseen",)

    def __init__(self, rules: Rules, opening: Position, undo: bool = True) -> None:
        super().__init__(rules, opening, undo)
        backs = ((n, pile[: count_down(pile)]) for n, pile in enumerate(opening.piles))
        self.unseen = {n: cards for n, cards in backs if cards}

    def reveal(self, before: Position) -> list[Reveal]:
        """The unseen cards that the move from `before` showed."""
        reveals: list[Reveal] = []
        for n in _changed(before.piles, self.now.piles):
            unseen, pile = self.unseen.get(n, b""), self.now.piles[n]
            if pile.startswith(unseen) or not before.piles[n].startswith(unseen):
                continue
            kept = _shared_bottom(unseen, pile)
            reveals += [(n, at, unseen[at] & ~DOWN) for at in range(kept, len(unseen))]
            if self.rules.remembers:
                self.unseen[n] = unseen[:kept]
        return reveals

    def known(self, position: Position) -> Position:
        """A position of this board, less the cards that its player may not know."""
        piles = list(position.piles)
        for n, unseen in self.unseen.items():
            if piles[n].startswith(unseen):
                piles[n] = _BACK * len(unseen) + piles[n][len(unseen) :]
        return Position(tuple(piles), position.stage)

    def story(self) -> tuple[Position, list[Move]]:
        """A known position and the moves since: all that a client needs to carry on."""
        if self.rules.remembers:
            return self.known(self.opening), self.line
        return self.known(self.now), []


class Mirror(Game):
    """A client's copy of a board, whose unseen cards are blanks until the server names them."""

    __slots__ = ()

    def learn(self, reveals: Iterable[Reveal]) -> None:
        """Fill in blanks, before making the move that shows them."""
        for reveal in reveals:
            self.now = _filled(self.now, reveal)
            self._kept = [_filled(position, reveal) for position in self._kept]

    @property
    def blanks(self) -> int:
        return b"".join(self.now.piles).count(DOWN)

    def fits(self, deal: Position) -> bool:
        """Whether every card that this board was told of lies where the deal has it."""
        return all(
            card in (0, dealt)
            for ours, theirs in zip(self.opening.piles, deal.piles, strict=True)
            for card, dealt in zip(face_up(ours), face_up(theirs), strict=False)
        )


def visible(position: Position) -> Position:
    """The position as it looks on the table."""
    return Position(tuple(map(concealed, position.piles)), position.stage)


def edits(before: Position, after: Position) -> list[Edit]:
    """How the table's look changed."""
    changes = []
    for n in _changed(before.piles, after.piles):
        old, new = concealed(before.piles[n]), concealed(after.piles[n])
        if old != new:
            kept = _shared_bottom(old, new)
            changes.append([n, kept, *new[kept:]])
    return changes


def claim(rules: Rules, position: Position, move: Move) -> list[int]:
    """What a player meant by a move, as far as the table shows, for a board that others share.

    A move stands only if this is the same where it arrives as where it was made.
    """
    piles = visible(position).piles
    if move.kind == "undo":
        return []
    if move.kind == "draw" and rules.stock is not None:
        return [position.stage, len(piles[rules.stock])]
    if move.kind in ("draw", "pick"):
        # What turning a card means depends on those already turned.
        return [position.stage, b"".join(piles).count(DOWN)]
    source, target = piles[move.source], piles[move.target]
    landing = b"" if move.choices else target[-1:]
    return [len(source), *source[-move.size :], 0, *landing]


def _changed(before: tuple[bytes, ...], after: tuple[bytes, ...]) -> Iterable[int]:
    return compress(count(), map(is_not, before, after))


def _shared_bottom(one: bytes, other: bytes) -> int:
    size = min(len(one), len(other))
    while one[:size] != other[:size]:
        size -= 1
    return size


def _filled(position: Position, reveal: Reveal) -> Position:
    n, at, card = reveal
    pile = position.piles[n]
    if pile[at : at + 1] != _BACK:
        return position
    pile = pile[:at] + bytes([card | DOWN]) + pile[at + 1 :]
    return Position((*position.piles[:n], pile, *position.piles[n + 1 :]), position.stage)
