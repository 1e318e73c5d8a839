"""Spider, from one deck to four."""

from functools import lru_cache
from itertools import pairwise

from solrace.cards import ACE, DOWN, KING, PACK, face_down, face_up, top_up
from solrace.errors import BadInput
from solrace.moves import Move, Position
from solrace.piles import Build, Grip, Pile, columns, cut, down, down_in_suit, numbered
from solrace.rules import Option, Rules

_WHOLE_SUITS = tuple(PACK[at : at + KING][::-1] for at in range(0, len(PACK), KING))


class Spider(Rules):
    name = "spider"
    title = "Spider"
    summary = "Untangle the columns into whole suits, king to ace"
    options = {
        "suits": Option("Suits", ("2", "1", "4")),
        "decks": Option("Decks", ("2", "1", "3", "4")),
        "relaxed": Option("Deal while a column is empty", ("no", "yes")),
        "runs": Option("Runs that move together", ("suit", "any")),
        "opening": Option("Cards dealt at the start, with two decks", ("54", "60")),
    }
    presets = {
        "spider-1suit": "suits=1",
        "spider-4suit": "suits=4",
        "spider-relaxed": "relaxed=yes",
        "spider-loose": "runs=any opening=60",
        "spiderette": "suits=4 decks=1",
        "spiderwort": "suits=4 decks=3",
        "spider-gigantic": "suits=4 decks=4",
    }

    def configure(self) -> None:
        suits, decks = int(self.chosen["suits"]), int(self.chosen["decks"])
        self.pack = PACK[: KING * suits] * (4 * decks // suits)
        self.goal = len(self.pack)
        self.minutes = 10 * (decks + 1 if suits == 4 and decks > 1 else decks)
        self.heights = {1: [*range(1, 8)], 2: [6] * 4 + [5] * 6}.get(decks, [6] * 13)
        if self.chosen["opening"] == "60":
            if decks != 2:
                raise BadInput("Spider's opening=60 needs decks=2")
            self.heights = [6] * 10

    def lay_out(self) -> list[Pile]:
        width, suits = len(self.heights), len(self.pack) // KING
        step = min(1, (width - 3) / (suits - 1))
        if self.chosen["runs"] == "any":
            run = Grip(down, "Only a descending run moves together")
        else:
            run = Grip(down_in_suit, "Only a run of one suit moves together")
        return [
            Pile("s", 0, 0),
            *(Pile(f"f{n + 1}", width - 1 - (suits - 1 - n) * step, 0) for n in range(suits)),
            *columns(width, run, Build(down, runs=True)),
        ]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        heaps, stock = cut(cards, self.heights)
        return {"s": face_down(stock), **numbered("t", map(top_up, heaps))}

    def why_closed(self, target: int) -> str:
        if target in self.foundations:
            return "A suit goes home by itself, once it runs from king to ace"
        return super().why_closed(target)

    def why_no_draw(self, position: Position) -> str:
        table = position.piles[self.columns[0] :]
        fillable = b"" in table and sum(map(len, table)) >= len(table)
        if position.piles[0] and fillable and self.chosen["relaxed"] == "no":
            return "Fill every empty column before you deal"
        return super().why_no_draw(position)

    def draw(self, position: Position) -> Position:
        piles = list(position.piles)
        for column in self.columns:
            piles[column] += face_up(piles[0][-1:])
            piles[0] = piles[0][:-1]
        return Position(tuple(piles))

    def apply(self, position: Position, move: Move) -> Position:
        position = super().apply(position, move)
        for column in self.columns:
            while position.piles[column].endswith(_WHOLE_SUITS):
                free = [n for n in self.foundations if not position.piles[n]]
                if not free:
                    break
                position = super().apply(position, self.notation.transfer(column, free[0], KING))
        return position

    def progress(self, position: Position) -> int:
        return super().progress(position) + sum(map(_links, position.piles[self.columns[0] :]))

    def explain(self) -> list[str]:
        runs = "whatever its suits" if self.chosen["runs"] == "any" else "if it is of one suit"
        when = "" if self.chosen["relaxed"] == "yes" else ", but not while a column is empty"
        return [
            f"Build {len(self.foundations)} runs of one suit from king down to ace. "
            "Each leaves the table by itself.",
            "A card goes on any card one rank higher, and anything fills a space. "
            f"A descending run moves together {runs}.",
            f"The stock deals one card onto every column{when}.",
        ]


@lru_cache(maxsize=1 << 14)
def _links(column: bytes) -> int:
    """How many face-up cards lie directly on the next higher card of their suit."""
    return sum(under - card == ACE and under < DOWN for under, card in pairwise(column))
