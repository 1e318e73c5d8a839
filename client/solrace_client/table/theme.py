"""Colours and characters. The table paints its own felt, so it reads on any background."""

from dataclasses import dataclass
from typing import Literal

from solrace.cards import is_red, suit

Tone = Literal["plain", "buried", "selected", "target", "best"]

# Every colour is one of the standard 256, so that no terminal has to round it.
_TWO_INKS = ("#000000", "#d70000", "#000000", "#d70000")
_FOUR_INKS = ("#000000", "#d70000", "#008700", "#005fd7")
# Where there are only 16, the marks round to yellow and cyan, which no card and no felt does.
_MARKED = {"selected": "#ffd75f", "target": "#5fd7ff", "best": "#5fffaf"}
_PLAIN_MARKS = {"selected": "bold underline", "target": "underline", "best": "underline"}
_ASCII = str.maketrans("♠♥♣♦╭╮╰╯─│░▂·┆•↻›‹»…–−×’", "SHCD..''-|# |:*@><>.--x'")


@dataclass(frozen=True, slots=True)
class Theme:
    """How a table looks. Its methods give prompt_toolkit styles that need no style sheet."""

    light: bool = False
    """Brighter felt and whiter cards, to sit well in a light terminal."""
    four_colour: bool = False
    """Green clubs and blue diamonds."""
    colour: bool = True
    """False for NO_COLOR: red cards are then in reverse video, and marks are signs."""
    ascii: bool = False

    def text(self, text: str) -> str:
        """Text as this theme can show it, at the same length: `9♥` is `9H` in ASCII."""
        return text.translate(_ASCII) if self.ascii else text

    @property
    def felt(self) -> str:
        return self._style("#ffffff", self._green)

    def outline(self, tone: Tone) -> str:
        """An empty pile's."""
        if tone in _MARKED:
            return self._style(_MARKED[tone], self._green) + " bold"
        return self._style("#5fd7af" if self.light else "#5faf5f", self._green)

    def key(self, tone: Tone) -> str:
        if tone in _MARKED:
            return self._style("#000000", _MARKED[tone], "reverse") + " bold"
        return self._style("#ffffaf" if self.light else "#ffd75f", self._green) + " bold"

    def ink(self, card: int, tone: Tone) -> str:
        ink = (_FOUR_INKS if self.four_colour else _TWO_INKS)[suit(card)]
        mark = _PLAIN_MARKS.get(tone, "")
        return self._style(ink, self._paper(tone), f"reverse {mark}" if is_red(card) else mark)

    def border(self, tone: Tone) -> str:
        return self._style("#8a8a8a", self._paper(tone), "bold" if tone in _MARKED else "")

    def foot(self, tone: Tone | None) -> str:
        """For the sliver of felt under a small card; None for a card's back."""
        return self._style(self._green, self._paper(tone) if tone else self._blue)

    @property
    def back(self) -> str:
        return self._style("#87afd7", self._blue)

    @property
    def on_back(self) -> str:
        return self._style("#ffffff", self._blue) + " bold"

    @property
    def count(self) -> str:
        return self._style("#afd7ff", self._blue)

    @property
    def _green(self) -> str:
        return "#00875f" if self.light else "#005f00"

    @property
    def _blue(self) -> str:
        return "#005faf" if self.light else "#005f87"

    def _paper(self, tone: Tone) -> str:
        if tone == "buried":
            return "#dadada" if self.light else "#d0d0d0"
        return _MARKED.get(tone, "#ffffff" if self.light else "#eeeeee")

    def _style(self, fg: str, bg: str, without_colour: str = "") -> str:
        return f"fg:{fg} bg:{bg}" if self.colour else without_colour.strip()
