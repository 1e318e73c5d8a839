"""Wish: a quick game of pairs with a short pack."""

from solrace.cards import ACE, PACK, label, rank, top_up
from solrace.games._pairs import Pairing
from solrace.piles import TOP_CARD, Pile, columns, cut, numbered


class Wish(Pairing):
    name = "wish"
    title = "Wish"
    summary = "A sprint: clear eight piles in pairs of one rank"
    pack = bytes(card for card in PACK if rank(card) == ACE or rank(card) >= 7)
    goal = len(pack)

    def lay_out(self) -> list[Pile]:
        return [Pile("f", 3.5, 0), *columns(8, TOP_CARD, None)]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        heaps, _ = cut(cards, [4] * 8)
        return numbered("t", map(top_up, heaps))

    def is_pair(self, one: int, other: int) -> bool:
        return rank(one) == rank(other) != 0

    def why_no_pair(self, one: int, other: int) -> str:
        return f"{label(one)} and {label(other)} are not of one rank"

    def why_closed(self, target: int) -> str:
        return "Cards leave only in pairs"

    def explain(self) -> list[str]:
        return [
            "Clear all 32 cards: the sevens to the kings, and the aces.",
            "Two top cards of one rank leave together, and the cards under them turn up.",
        ]
