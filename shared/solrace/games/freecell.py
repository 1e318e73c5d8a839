"""FreeCell, with Microsoft's numbered deals."""

from dataclasses import replace

from solrace.numbered_deals import cards_of, name_of, seed_of, stored_number, typed_number
from solrace.piles import (
    ONE_CARD,
    TOP_CARD,
    Build,
    Grip,
    Pile,
    columns,
    down_in_other_colour,
    foundations,
    numbered,
)
from solrace.rules import Option, Rules


class FreeCell(Rules):
    name = "freecell"
    title = "FreeCell"
    summary = "Every card face up and a few cells to park them in: pure planning"
    options = {
        "cells": Option("Free cells", ("4", "2", "6", "8")),
        "runs": Option("Length of a run that moves at once", ("limited", "any")),
    }
    presets = {
        "freecell-2": "cells=2",
        "freecell-6": "cells=6",
        "freecell-8": "cells=8",
        "freecell-relaxed": "runs=any",
    }
    aliases = ("free-cell",)

    def lay_out(self) -> list[Pile]:
        cells = int(self.chosen["cells"])
        run = Grip(down_in_other_colour, "Only a run in alternating colours moves together")
        table = columns(8, run, Build(down_in_other_colour, runs=True))
        indent = max(cells - 4, 0) // 2
        return [
            *(
                Pile(f"c{n + 1}", n, 0, key, gives=TOP_CARD, takes=ONE_CARD)
                for n, key in enumerate("asdfjkl;"[:cells])
            ),
            *foundations(4, x=max(cells, 4)),
            *(replace(column, x=column.x + indent) for column in table),
        ]

    def shuffle(self, seed: str) -> bytes:
        number = stored_number(seed)
        return cards_of(number) if number else super().shuffle(seed)

    def read_seed(self, typed: str) -> str:
        number = typed_number(typed)
        return seed_of(number) if number else super().read_seed(typed)

    def deal_name(self, seed: str) -> str:
        number = stored_number(seed)
        return name_of(number) if number else ""

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        return numbered("t", (cards[n::8] for n in range(8)))

    def longest_run(self, piles: tuple[bytes, ...], target: int) -> int:
        if self.chosen["runs"] == "any":
            return super().longest_run(piles, target)
        cells = piles[: len(self.cells)].count(b"")
        spaces = piles[self.columns[0] :].count(b"") - (not piles[target])
        return (cells + 1) << spaces

    def explain(self) -> list[str]:
        return [
            "Send every card home to the foundations, up in suit from the ace. None comes back.",
            "Columns build down in alternating colours, and any card fills a space. "
            f"Each of the {len(self.cells)} free cells holds one card.",
            "A run of any length moves together."
            if self.chosen["runs"] == "any"
            else "A run moves together if there is room to shift it card by card: "
            "one more than the empty cells, doubled for each other empty column.",
        ]
