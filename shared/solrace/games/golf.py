"""Golf: TriPeaks' older, stricter relative."""

from solrace.cards import face_down
from solrace.moves import Position
from solrace.piles import TOP_CARD, Build, Pile, columns, cut, next_in_rank, numbered
from solrace.rules import Rules


class Golf(Rules):
    name = "golf"
    title = "Golf"
    summary = "Play seven columns onto the waste, one rank up or down"
    goal = 35
    presses = 1

    def lay_out(self) -> list[Pile]:
        return [
            Pile("s", 2.5, 0),
            Pile("w", 3.5, 0, takes=Build(next_in_rank, base="none")),
            *columns(7, TOP_CARD, None),
        ]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        heaps, rest = cut(cards, [5] * 7)
        return {"s": face_down(rest[1:]), "w": rest[:1], **numbered("t", heaps)}

    def to_clear(self) -> tuple[int, ...]:
        return self.columns

    def progress(self, position: Position) -> int:
        return max(0, self.goal - self.cards_left(position))

    def explain(self) -> list[str]:
        return [
            "Clear the columns onto the waste.",
            "A column's top card goes on the waste if it is one rank above or below the top card, "
            "in any suit. The king and the ace do not join.",
            "When nothing goes, draw from the stock. There is one pass.",
        ]
