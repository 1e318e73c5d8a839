"""Black Hole: seventeen fans around the ace of spades."""

from solrace.cards import PACK
from solrace.moves import Position
from solrace.piles import COLUMN_KEYS, TOP_CARD, Build, Pile, cut, next_round_the_corner, numbered
from solrace.rules import Rules

_HOLE = PACK[:1]
# The rows follow the keyboard: five fans, five, four with the hole in their midst, and three.
_SPOTS = [
    *((x, y) for y in (0, 1) for x in range(5)),
    *((x, 2) for x in (0, 1, 3, 4)),
    *((x, 3) for x in (1, 2, 3)),
]


class BlackHole(Rules):
    name = "black-hole"
    title = "Black Hole"
    summary = "Feed all 51 cards to the hole in a single chain"
    aliases = ("blackhole",)
    goal = 51
    presses = 1

    def lay_out(self) -> list[Pile]:
        return [
            Pile("f", 4.25, 2, takes=Build(next_round_the_corner, base="none")),
            *(
                Pile(f"t{n + 1}", 2 * x, y, COLUMN_KEYS[n], "right", gives=TOP_CARD)
                for n, (x, y) in enumerate(_SPOTS)
            ),
        ]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        fans, _ = cut(cards.replace(_HOLE, b""), [3] * 17)
        return {"f": _HOLE, **numbered("t", fans)}

    def progress(self, position: Position) -> int:
        return max(0, super().progress(position) - 1)

    def explain(self) -> list[str]:
        return [
            "Play every card into the hole, which starts with the ace of spades.",
            "A fan's top card goes in if it is one rank above or below the last, in any suit. "
            "The ace joins the king and the two.",
            "There is no stock, so look ahead: the cards that you leave must still form a chain.",
        ]
