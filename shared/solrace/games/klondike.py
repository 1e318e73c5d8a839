"""Klondike: the game that most people mean by solitaire."""

from solrace.cards import KING, face_down, top_up
from solrace.games._passes import Redealing
from solrace.piles import (
    TOP_CARD,
    Build,
    Grip,
    Pile,
    columns,
    cut,
    down_in_other_colour,
    foundations,
    numbered,
)
from solrace.rules import Option


class Klondike(Redealing):
    name = "klondike"
    title = "Klondike"
    summary = "The classic: dig out the face-down cards and send all four suits home"
    options = {
        "draw": Option("Cards turned at a time", ("1", "3")),
        "passes": Option("Passes through the stock", ("unlimited", "1", "3")),
    }
    presets = {
        "klondike-1pass": "passes=1",
        "klondike-3pass": "passes=3",
        "klondike-draw3": "draw=3",
        "klondike-draw3-3pass": "draw=3 passes=3",
    }
    aliases = ("solitaire", "patience", "american-patience")
    caption_spots = ((7, 0),)

    def configure(self) -> None:
        super().configure()
        self.draws = int(self.chosen["draw"])

    def lay_out(self) -> list[Pile]:
        run = Grip(down_in_other_colour, "Only a run in alternating colours moves together")
        return [
            Pile("s", 0, 0),
            Pile("w", 1, 0, "w", "right", shows=self.draws, gives=TOP_CARD),
            *foundations(4, x=3, keys="zxcv"),
            *columns(7, run, Build(down_in_other_colour, base=KING, runs=True)),
        ]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        heaps, stock = cut(cards, range(1, 8))
        return {"s": face_down(stock), **numbered("t", map(top_up, heaps))}

    def explain(self) -> list[str]:
        return [
            "Send every card home to the foundations, up in suit from the ace.",
            "Columns build down in alternating colours, and any face-up run moves together. "
            "Only a king fills a space. A foundation's top card may come back down.",
            f"The stock turns {'three cards' if self.draws == 3 else 'one card'} at a time onto "
            f"the waste, whose top card plays. You may go through it {self.passes_in_words()}.",
        ]
