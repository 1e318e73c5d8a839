"""Small screens that others open: a list to choose from, a line to type, a page to read."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from solrace.errors import BadInput
from solrace.rules import Rules
from solrace.text import printable
from solrace_client.table import help_lines
from solrace_client.tui.app import App, Screen
from solrace_client.tui.lines import (
    BAD,
    CHOSEN,
    DIM,
    OWN,
    TITLE,
    Line,
    button,
    cells,
    fit,
    indent,
    measure,
    middle,
    window,
    wrap,
)
from solrace_client.tui.terminal import PASTE

_T = TypeVar("_T")
_STEPS = {"up": -1, "down": 1, "pageup": -15, "pagedown": 15, "home": -9999, "end": 9999}


def moved(at: int, key: str, count: int) -> int:
    """Where a cursor in a list is after a key. A click on row 3 is the key "#3"."""
    at = int(key[1:]) if is_click(key) else at + _STEPS.get(key, 0)
    return max(0, min(at, count - 1))


def is_click(key: str) -> bool:
    return key[0] == "#" and key[1:].isdecimal()


def choices(rows: Sequence[Line], at: int, width: int, height: int) -> list[Line]:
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

    def view(self, lines: list[Line], height: int) -> list[Line]:
        self._top = max(0, min(self._top, len(lines) - height))
        shown = lines[self._top : self._top + height]
        if below := len(lines) - self._top - len(shown):
            shown[-1] = [(DIM, f" ↓ {below + 1} more rows")]
        return shown


class Chooser(Screen):
    """A table from `grid`, one of whose rows is to be chosen."""

    def __init__(self, title: str, table: list[Line], verb: str, empty: str = "") -> None:
        self.table, self.at = table, 0
        self.chosen: int | None = None
        self._title, self._verb, self._empty = title, verb, empty

    def heading(self) -> tuple[str, Line]:
        return self._title, []

    def body(self, width: int, height: int) -> list[Line]:
        head, *rows = self.table
        if not rows:
            return middle(wrap(self._empty, width - 8, DIM), width, height)
        wide = min(width, max(map(measure, self.table)))
        self.at = min(self.at, len(rows) - 1)
        return indent([[], head, *choices(rows, self.at, wide, height - 3)], (width - wide) // 2)

    def keys(self) -> list[tuple[str, str]]:
        return [("↑↓", "choose"), ("enter", self._verb)] * (len(self.table) > 1) + super().keys()

    async def key(self, key: str) -> None:
        self.at = moved(self.at, key, len(self.table) - 1)
        if (key == "enter" or is_click(key)) and len(self.table) > 1:
            self.chosen, self.done = self.at, True
        else:
            await super().key(key)


async def choose(app: App, title: str, table: list[Line], verb: str, empty: str = "") -> int | None:
    chooser = Chooser(title, table, verb, empty)
    await app.show(chooser)
    return chooser.chosen


class Editor:
    """One line of text being typed."""

    def __init__(self, text: str = "", most: int = 300) -> None:
        self._before, self._after, self._most = text, "", most

    @property
    def text(self) -> str:
        return self._before + self._after

    def key(self, key: str) -> None:
        before, after = self._before, self._after
        edits = {
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
            "home": ("", self.text),
            "end": (self.text, ""),
            "c-u": ("", after),
            "c-w": (before[: before.rstrip().rfind(" ") + 1], after),
        }
        typed = " " if key == "space" else key if len(key) == 1 else ""
        if key.startswith(PASTE):
            typed = " ".join(key.removeprefix(PASTE).split())
        typed = printable(typed[: max(0, self._most - len(self.text))])
        self._before, self._after = edits.get(key, (before + typed, after))

    def line(self, width: int) -> Line:
        before = self._before
        while before and cells(before) > width - 2:
            before = before[1:]
        return fit([("", before), (CHOSEN, self._after[:1] or " "), ("", self._after[1:])], width)


class _Prompt(Screen):
    takes_mouse = False  # So that the middle and right buttons paste.
    typing = True

    def __init__(self, title: str, about: str, text: str, accept: Callable[[str], None]) -> None:
        self._title, self._about, self._accept = title, about, accept
        self._editor, self._fault = Editor(text), ""

    def heading(self) -> tuple[str, Line]:
        return self._title, []

    def body(self, width: int, height: int) -> list[Line]:
        field = fit([("", " "), *self._editor.line(62)], 64, OWN)
        fault = [*wrap(self._fault, 64, BAD), [], []][:3]
        return middle([*wrap(self._about, 64), [], field, [], *fault], width, height)

    def keys(self) -> list[tuple[str, str]]:
        return [("enter", "OK"), ("escape", "back"), ("Ctrl-U", "clear")]

    async def key(self, key: str) -> None:
        self._editor.key(key)
        self._fault, self.done = "", key == "escape"
        if key == "enter":
            try:
                self._accept(self._editor.text.strip())
                self.done = True
            except BadInput as error:
                self._fault = str(error)


async def ask(
    app: App, title: str, about: str, read: Callable[[str], _T], text: str = ""
) -> _T | None:
    """Have a line typed until `read` takes it. None if the player goes back."""
    answers: list[_T] = []
    await app.show(_Prompt(title, about, text, lambda typed: answers.append(read(typed))))
    return answers[0] if answers else None


class Help(Screen):
    """A game's rules and keys."""

    def __init__(self, app: App, rules: Rules) -> None:
        self._rules, self._keycaps, self._scroll = rules, app.looks.keycaps, Scroll()

    def heading(self) -> tuple[str, Line]:
        return "Rules and keys", []

    def body(self, width: int, height: int) -> list[Line]:
        title, *rest = help_lines(self._rules, 76, self._keycaps)
        lines: list[Line] = [[(TITLE, title)], *([("", row)] for row in rest)]
        above: list[Line] = [[]] * min(3, (height - len(lines)) // 2)
        return indent(self._scroll.view(above + lines, height), (width - 76) // 2)

    async def key(self, key: str) -> None:
        self.done = not self._scroll.key(key)
