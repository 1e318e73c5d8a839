"""The card table as the screens use it."""

from collections.abc import Sequence
from typing import cast

from solrace.moves import Position
from solrace.rules import Rules
from solrace.view import visible
from solrace_client.table import Marks, Picture, draw
from solrace_client.tui.lines import Line
from solrace_client.tui.looks import Looks

_BARE = Marks()


def picture(
    looks: Looks,
    rules: Rules,
    piles: tuple[bytes, ...],
    captions: Sequence[str],
    size: tuple[int, int],
    marks: Marks = _BARE,
) -> Picture:
    return draw(rules, piles, captions, *size, looks.table, marks, looks.keycaps)


def lines_of(drawn: Picture) -> list[Line]:
    return cast(list[Line], drawn.lines)  # The table puts no mouse handlers in its fragments.


def still(
    looks: Looks, rules: Rules, position: Position, size: tuple[int, int], marks: Marks = _BARE
) -> list[Line]:
    """A position that is only looked at."""
    seen = visible(position)
    return lines_of(picture(looks, rules, seen.piles, rules.captions(seen), size, marks))
