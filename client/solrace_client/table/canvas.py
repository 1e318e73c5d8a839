"""A grid of styled cells that remembers what lies where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from solrace_client.table.marks import Spot
from solrace_client.table.theme import Theme

if TYPE_CHECKING:
    from prompt_toolkit.formatted_text import StyleAndTextTuples

Cell = tuple[str, str]
"""A style and one character."""
Sprite = Sequence[Sequence[Cell]]

_STYLE, _CHARACTER = itemgetter(0), itemgetter(1)


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Picture:
    """A drawn table. Pictures are cached and shared, so do not change their lines."""

    lines: list[StyleAndTextTuples]
    """Exactly the width and height that were asked for."""
    areas: list[tuple[Box, Spot]]
    """Later ones lie over earlier ones."""

    def spot_at(self, x: int, y: int) -> Spot | None:
        """What is at a cell, counted from the table's top left corner; None for bare felt."""
        for box, spot in reversed(self.areas):
            if 0 <= x - box.x < box.width and 0 <= y - box.y < box.height:
                return spot
        return None


def cells(theme: Theme, style: str, text: str) -> list[Cell]:
    return [(style, character) for character in theme.text(text)]


class Canvas:
    def __init__(self, width: int, height: int, theme: Theme) -> None:
        self._width, self._theme = width, theme
        self._rows = [[(theme.felt, " ")] * width for _ in range(height)]
        self._areas: list[tuple[Box, Spot]] = []

    def paste(self, x: int, y: int, sprite: Sprite, spot: Spot | None = None) -> None:
        """Whatever falls outside the canvas is cut off."""
        width = len(sprite[0])
        start, end = max(0, -x), min(width, self._width - x)
        if start < end and y >= 0:
            for row, line in zip(self._rows[y:], sprite, strict=False):
                row[x + start : x + end] = line[start:end]
        if spot:
            self.claim(Box(x, y, width, len(sprite)), spot)

    def write(self, x: int, y: int, style: str, text: str, spot: Spot | None = None) -> None:
        self.paste(x, y, [cells(self._theme, style, text)], spot)

    def claim(self, box: Box, spot: Spot) -> None:
        self._areas.append((box, spot))

    def picture(self) -> Picture:
        return Picture([_merged(row) for row in self._rows], self._areas)


def _merged(row: list[Cell]) -> StyleAndTextTuples:
    return [(style, "".join(map(_CHARACTER, run))) for style, run in groupby(row, _STYLE)]
