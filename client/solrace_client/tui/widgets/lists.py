"""Lists with a cursor, and text that scrolls."""

from collections.abc import Sequence

from solrace_client.text.rows import CHOSEN, DIM, Row, button, fit, window

_STEPS = {"up": -1, "down": 1, "pageup": -15, "pagedown": 15, "home": -9999, "end": 9999}


def moved(at: int, key: str, count: int) -> int:
    """Where a cursor in a list is after a key. A click on row 3 is the key "#3"."""
    at = int(key[1:]) if is_click(key) else at + _STEPS.get(key, 0)
    return max(0, min(at, count - 1))


def is_click(key: str) -> bool:
    return key[0] == "#" and key[1:].isdecimal()


def choices(rows: Sequence[Row], at: int, width: int, height: int) -> list[Row]:
    """Rows that can be clicked, with a cursor on one, scrolled to show it."""
    shown = window(len(rows), height, at)
    return [
        button(f"#{n}", fit([(CHOSEN, text) for _, text in row], width, CHOSEN))
        if n == at
        else button(f"#{n}", fit(row, width))
        for n, row in enumerate(rows[shown], shown.start)
    ]


class Scroll:
    """Which part of a long text shows."""

    def __init__(self) -> None:
        self._top = 0

    def key(self, key: str) -> bool:
        self._top = max(0, self._top + _STEPS.get(key, 0))
        return key in _STEPS

    def view(self, rows: list[Row], height: int) -> list[Row]:
        self._top = max(0, min(self._top, len(rows) - height))
        shown = rows[self._top : self._top + height]
        if below := len(rows) - self._top - len(shown):
            shown[-1] = [(DIM, f" ↓ {below + 1} more rows")]
        return shown
