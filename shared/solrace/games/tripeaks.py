"""TriPeaks: one long chain, up and down."""

from solrace.cards import face_down
from solrace.moves import Position
from solrace.piles import COLUMN_KEYS, TOP_CARD, Build, Pile, cut, next_round_the_corner, numbered
from solrace.rules import Option, Rules

# The three upper rows and the base, by lane. A card lies under its own lane and the next.
_ROWS = ((0, 3, 6), (0, 1, 3, 4, 6, 7), range(9), range(10))
_PLACES = [(row, lane) for row, lanes in enumerate(_ROWS) for lane in lanes]


class TriPeaks(Rules):
    name = "tripeaks"
    title = "TriPeaks"
    summary = "Clear three peaks by chaining cards one rank up or down"
    options = {"open": Option("All cards face up", ("no", "yes"))}
    presets = {"tripeaks-open": "open=yes"}
    aliases = ("tri-towers", "triple-peaks", "tri-peaks")
    goal = len(_PLACES)
    presses = 1

    def lay_out(self) -> list[Pile]:
        names = {place: f"p{n}" for n, place in enumerate(_PLACES, 1)}
        piles = [Pile("s", 4, 3), Pile("w", 5, 3, takes=Build(next_round_the_corner, base="none"))]
        for (row, lane), name in names.items():
            over = (names[row + 1, lane], names[row + 1, lane + 1]) if row < 3 else ()
            x = lane + (3 - row) / 2
            piles.append(Pile(name, x, row / 2, COLUMN_KEYS[lane], gives=TOP_CARD, covered_by=over))
        return piles

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        places, rest = cut(cards, [1] * len(_PLACES))
        if self.chosen["open"] == "no":
            places[:-10] = map(face_down, places[:-10])
        return {"s": face_down(rest[1:]), "w": rest[:1], **numbered("p", places)}

    def to_clear(self) -> tuple[int, ...]:
        return self.places

    def progress(self, position: Position) -> int:
        return self.goal - self.cards_left(position)

    def explain(self) -> list[str]:
        return [
            "Clear the three peaks onto the waste.",
            "A card is free once both cards over it are gone. It goes on the waste if it is one "
            "rank above or below the top card, in any suit. The ace joins the king and the two.",
            "When nothing goes, draw from the stock. There is one pass.",
        ]
