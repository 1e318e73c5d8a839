"""Forty Thieves."""

from solrace.cards import PACK, face_down
from solrace.games._passes import Redealing
from solrace.piles import TOP_CARD, Build, Pile, columns, cut, down_in_suit, foundations, numbered
from solrace.rules import Option


class FortyThieves(Redealing):
    name = "forty-thieves"
    title = "Forty Thieves"
    summary = "Two decks, built in suit, one card at a time"
    options = {"passes": Option("Passes through the stock", ("unlimited", "1"))}
    presets = {"forty-thieves-1pass": "passes=1"}
    aliases = ("napoleon-at-st-helena",)
    pack = PACK * 2
    goal = len(pack)
    minutes = 20
    caption_spots = ((10, 0),)

    def lay_out(self) -> list[Pile]:
        return [
            Pile("s", 0, 0),
            Pile("w", 1, 0, "w", gives=TOP_CARD),
            *foundations(8, x=2),
            *columns(10, TOP_CARD, Build(down_in_suit)),
        ]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        heaps, stock = cut(cards, [4] * 10)
        return {"s": face_down(stock), **numbered("t", heaps)}

    def explain(self) -> list[str]:
        return [
            "Send both decks home to the foundations, up in suit from the ace. None comes back.",
            "Columns build down in suit, one card at a time, and any card fills a space.",
            "The stock turns one card at a time onto the waste, whose top card plays. "
            f"You may go through it {self.passes_in_words()}.",
        ]
