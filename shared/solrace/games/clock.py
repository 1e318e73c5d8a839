"""Clock: no choices, so a race of reactions."""

from collections.abc import Iterator

from solrace.cards import KING, face_down, face_up, rank
from solrace.errors import BadInput, IllegalMove
from solrace.moves import DRAW, Move, Position
from solrace.piles import RANK_KEYS, Pile, cut, numbered
from solrace.rules import Option, Rules

# One o'clock to twelve, then the centre. The piles are t1-t13 and then f1-f13.
_DIAL = [
    *((6.25, 0.25), (7.5, 1.25), (8, 2.25), (7.5, 3.25), (6.25, 4.25), (4, 4.5)),
    *((1.75, 4.25), (0.5, 3.25), (0, 2.25), (0.5, 1.25), (1.75, 0.25), (4, 0)),
    (4, 2.25),
]
_CENTRE = KING - 1
_SWAPPED = 2


class ClockPatience(Rules):
    name = "clock"
    title = "Clock"
    summary = "A reaction race: send each card to its hour before the fourth king shows"
    options = {"swap": Option("One second chance at the fourth king", ("no", "yes"))}
    presets = {"clock-swap": "swap=yes"}
    undoable = False
    has_choices = False
    presses = 1

    def lay_out(self) -> list[Pile]:
        return [
            *(Pile(f"t{n + 1}", x, y, RANK_KEYS[n]) for n, (x, y) in enumerate(_DIAL)),
            *(Pile(f"f{n + 1}", x + 1, y, RANK_KEYS[n]) for n, (x, y) in enumerate(_DIAL)),
        ]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        hours, _ = cut(face_down(cards), [4] * KING)
        return numbered("t", hours)

    def in_turn(self, position: Position) -> int:
        piles = position.piles
        for hour in range(_CENTRE):
            if len(piles[hour]) + len(piles[KING + hour]) == 5:
                return hour
        return _CENTRE

    def why_no_draw(self, position: Position) -> str:
        if len(position.piles[-1]) < 4 and position.piles[self.in_turn(position)]:
            return ""
        return "Pick a pile for the king" if self._may_swap(position) else "The clock has stopped"

    def _may_swap(self, position: Position) -> bool:
        unused = self.chosen["swap"] == "yes" and position.stage != _SWAPPED
        return unused and len(position.piles[-1]) == 4

    def moves(self, position: Position) -> Iterator[Move]:
        if not self.why_no_draw(position):
            yield DRAW
        elif self._may_swap(position):
            yield from (self.notation.pick(n) for n in self.columns if position.piles[n])

    def check(self, position: Position, move: Move) -> Move:
        if move.kind != "pick" or self.chosen["swap"] == "no":
            return super().check(position, move)
        if not self._may_swap(position):
            raise IllegalMove("The one swap comes when the fourth king shows")
        if move not in self.moves(position):
            raise IllegalMove("Pick a pile that still has a card face down")
        return move

    def apply(self, position: Position, move: Move) -> Position:
        piles, stage = list(position.piles), position.stage
        source = self.in_turn(position) if move.kind == "draw" else move.source
        piles[source], card = piles[source][:-1], face_up(piles[source][-1:])
        if move.kind == "pick":
            piles[source] += face_down(piles[-1][-1:])
            piles[-1], stage = piles[-1][:-1], _SWAPPED
        # A client that has yet to learn the card leaves it where it turned it.
        piles[KING + rank(card[0]) - 1 if rank(card[0]) else source] += card
        return Position(tuple(piles), stage)

    def gesture(self, position: Position, move: Move) -> tuple[int, ...]:
        if move.kind == "draw" and self.progress(position):
            return (self.in_turn(position),)
        return super().gesture(position, move)

    def stage_line(self, stage: int) -> str:
        return "swap: used"

    def read_stage(self, key: str, value: str) -> int | None:
        if key != "swap" or self.chosen["swap"] == "no":
            return super().read_stage(key, value)
        if value != "used":
            raise BadInput("the only line about the swap is 'swap: used'")
        return _SWAPPED

    def explain(self) -> list[str]:
        end = "The clock stops when the fourth king shows."
        if self.chosen["swap"] == "yes":
            end += " Once a game you may then swap that king for the top card of a pile you pick."
        return [
            "Turn up all 52 cards. Each goes to its hour on the dial (ace 1, jack 11, queen 12, "
            "kings to the centre), and the next comes from that hour's pile.",
            "There are no choices, so the quickest hand wins.",
            end,
        ]
