"""Beleaguered Castle, and Streets and Alleys."""

from solrace.cards import ACE, PACK, rank
from solrace.moves import Position
from solrace.piles import COLUMN_KEYS, TOP_CARD, UP_FROM_ACE, Build, Fan, Pile, cut, down, numbered
from solrace.rules import Option, Rules

_ACES = bytes(card for card in PACK if rank(card) == ACE)


class BeleagueredCastle(Rules):
    name = "beleaguered-castle"
    title = "Beleaguered Castle"
    summary = "All face up, no cells, one card at a time: win a space and keep it"
    options = {"aces": Option("Aces start out on the foundations, or in the rows", ("out", "in"))}
    presets = {"streets-and-alleys": "aces=in"}
    aliases = ("laying-siege", "sham-battle")
    minutes = 15

    def configure(self) -> None:
        self.head_start = _ACES if self.chosen["aces"] == "out" else b""
        self.goal = len(self.pack) - len(self.head_start)

    def lay_out(self) -> list[Pile]:
        build = Build(down)
        wings: list[tuple[float, Fan]] = [(4.75, "left"), (7.25, "right")]
        return [
            *(Pile(f"f{n + 1}", 6, n, takes=UP_FROM_ACE) for n in range(4)),
            *(
                Pile(f"t{n + 1}", x, n % 4, COLUMN_KEYS[n], fan, gives=TOP_CARD, takes=build)
                for n, (x, fan) in enumerate(sorted(wings * 4))
            ),
        ]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        aces, _ = cut(self.head_start, [1] * 4)
        rest = cards.translate(None, self.head_start)
        return numbered("f", aces) | numbered("t", (rest[n::8] for n in range(8)))

    def progress(self, position: Position) -> int:
        return max(0, super().progress(position) - len(self.head_start))

    def explain(self) -> list[str]:
        return [
            "Send every card home to the foundations, up in suit from the ace. None comes back.",
            "Only the outer card of a row moves. It goes on any card one rank higher, whatever "
            "the suit, or into an empty row.",
            "Empty rows are your only room to manoeuvre, so make one early.",
        ]
