"""The card table as the screens use it."""

from collections.abc import Sequence
from typing import cast

from solrace.moves import Position
from solrace.rules import Rules
from solrace.view import visible
from solrace_client.table import Marks, Picture, draw
from solrace_client.text.rows import Row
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


def rows_of(drawn: Picture) -> list[Row]:
    return cast(list[Row], drawn.lines)  # The table puts no mouse handlers in its fragments.


def static_board(
    looks: Looks, rules: Rules, position: Position, size: tuple[int, int], marks: Marks = _BARE
) -> list[Row]:
    """A position that is only looked at."""
    seen = visible(position)
    return rows_of(picture(looks, rules, seen.piles, rules.captions(seen), size, marks))
