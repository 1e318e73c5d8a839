"""Pyramid: pairs that total thirteen."""

from solrace.cards import KING, label, rank, top_up
from solrace.errors import IllegalMove
from solrace.games._pairs import Pairing
from solrace.games._passes import Redealing
from solrace.moves import Move, Position
from solrace.piles import COLUMN_KEYS, TOP_CARD, Build, Pile, cut, numbered
from solrace.rules import Option

_ROWS = 7
_PLACES = 28


class Pyramid(Pairing, Redealing):
    name = "pyramid"
    title = "Pyramid"
    summary = "Take the pyramid apart in pairs that add up to 13"
    options = {
        "passes": Option("Passes through the stock", ("3", "1")),
        "goal": Option("Cards to clear", ("pyramid", "all")),
        "waste": Option("The waste's top card plays", ("yes", "no")),
    }
    presets = {"pyramid-traditional": "goal=all", "pyramid-strict": "passes=1 waste=no"}
    caption_spots = ((_ROWS - 1, 1),)

    def configure(self) -> None:
        super().configure()
        self.goal = len(self.pack) if self.chosen["goal"] == "all" else _PLACES

    def lay_out(self) -> list[Pile]:
        kings = Build(lambda card, under: rank(card) == KING, base=KING)
        piles = [
            Pile("s", 0, 0, "s", gives=TOP_CARD),
            Pile("w", 1, 0, "w", gives=TOP_CARD if self.chosen["waste"] == "yes" else None),
            Pile("f", _ROWS - 1, 0, takes=kings),
        ]
        places = [(row, lane) for row in range(_ROWS) for lane in range(row + 1)]
        for n, (row, lane) in enumerate(places, 1):
            over = (f"p{n + row + 1}", f"p{n + row + 2}") if row < _ROWS - 1 else ()
            x, key = lane + (_ROWS - 1 - row) / 2, COLUMN_KEYS[lane]
            piles.append(Pile(f"p{n}", x, row / 2, key, gives=TOP_CARD, covered_by=over))
        return piles

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        places, stock = cut(cards, [1] * _PLACES)
        return {"s": top_up(stock), **numbered("p", places)}

    def to_clear(self) -> tuple[int, ...]:
        return super().to_clear() if self.chosen["goal"] == "all" else self.places

    def is_pair(self, one: int, other: int) -> bool:
        return rank(one) + rank(other) == KING and KING not in (rank(one), rank(other))

    def why_no_pair(self, one: int, other: int) -> str:
        return f"{label(one)} and {label(other)} make {rank(one) + rank(other)}, not 13"

    def check(self, position: Position, move: Move) -> Move:
        if move.kind == "transfer" and move.target in self.foundations:
            card = self.lift(position.piles, move.source)
            if rank(card) != KING:
                raise IllegalMove(f"Only a king leaves alone; {label(card)} needs a partner")
        return super().check(position, move)

    def draw(self, position: Position) -> Position:
        (stock, *others), stage = super().draw(position)
        return Position((top_up(stock), *others), stage)

    def progress(self, position: Position) -> int:
        if self.chosen["goal"] == "all":
            return super().progress(position)
        return _PLACES - self.cards_left(position)

    def gesture(self, position: Position, move: Move) -> tuple[int, ...]:
        return (move.source,) * 2 if move.kind == "transfer" else super().gesture(position, move)

    def explain(self) -> list[str]:
        waste = " and the waste" if self.chosen["waste"] == "yes" else " (not the waste)"
        return [
            f"Clear {'all 52 cards' if self.chosen['goal'] == 'all' else 'the pyramid'} in pairs "
            "that total 13. An ace is 1, a jack 11, a queen 12; a king leaves alone.",
            f"A card is free once both cards over it are gone. So is the top of the stock{waste}.",
            "Drawing moves the stock's top card to the waste. "
            f"You may go through the stock {self.passes_in_words()}.",
        ]
