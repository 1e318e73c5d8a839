"""Yukon: Klondike without a stock, where any face-up cards move together."""

from solrace.cards import KING, top_up
from solrace.piles import (
    Build,
    Grip,
    Pile,
    always,
    columns,
    cut,
    down_in_other_colour,
    foundations,
    numbered,
)
from solrace.rules import Rules


class Yukon(Rules):
    name = "yukon"
    title = "Yukon"
    summary = "No stock, and any face-up card moves with all that lies on it"

    def lay_out(self) -> list[Pile]:
        build = Build(down_in_other_colour, base=KING, runs=True)
        return [*foundations(4, x=3), *columns(7, gives=Grip(always), takes=build)]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        heaps, _ = cut(cards, [1, 6, 7, 8, 9, 10, 11])
        return numbered("t", (top_up(heap, 5) for heap in heaps))

    def explain(self) -> list[str]:
        return [
            "Send every card home to the foundations, up in suit from the ace.",
            "Columns build down in alternating colours, and only a king fills a space.",
            "Any face-up card can move, and takes along whatever lies on it, in order or not.",
        ]
