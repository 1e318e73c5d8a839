"""Small screens that others open: a list to choose from, text to type, a page to read."""

from collections.abc import Callable
from typing import TypeVar

from solrace.errors import BadInput
from solrace.rules import Rules
from solrace_client.table import help_lines
from solrace_client.text.rows import (
    BAD,
    DIM,
    OWN,
    TITLE,
    Row,
    fit,
    indent,
    measure,
    middle,
    wrap,
)
from solrace_client.tui.app import App, Screen
from solrace_client.tui.widgets.editor import Editor
from solrace_client.tui.widgets.lists import Scroll, choices, is_click, moved

_T = TypeVar("_T")


class Chooser(Screen):
    """A table from `grid`, one of whose rows is to be chosen."""

    def __init__(self, title: str, table: list[Row], verb: str, empty: str = "") -> None:
        self.table, self.at = table, 0
        self.chosen: int | None = None
        self._title, self._verb, self._empty = title, verb, empty

    def heading(self) -> tuple[str, Row]:
        return self._title, []

    def body(self, width: int, height: int) -> list[Row]:
        head, *rows = self.table
        if not rows:
            return middle(wrap(self._empty, width - 8, DIM), width, height)
        wide = min(width, max(map(measure, self.table)))
        self.at = min(self.at, len(rows) - 1)
        return indent([[], head, *choices(rows, self.at, wide, height - 3)], (width - wide) // 2)

    def keys(self) -> list[tuple[str, str]]:
        own = [("↑↓", "choose"), ("enter", self._verb)] if len(self.table) > 1 else []
        return own + super().keys()

    async def key(self, key: str) -> None:
        self.at = moved(self.at, key, len(self.table) - 1)
        if (key == "enter" or is_click(key)) and len(self.table) > 1:
            self.chosen, self.done = self.at, True
        else:
            await super().key(key)


async def choose(app: App, title: str, table: list[Row], verb: str, empty: str = "") -> int | None:
    chooser = Chooser(title, table, verb, empty)
    await app.show(chooser)
    return chooser.chosen


class _Prompt(Screen):
    takes_mouse = False  # So that the middle and right buttons paste.
    typing = True

    def __init__(self, title: str, about: str, text: str, accept: Callable[[str], None]) -> None:
        self._title, self._about, self._accept = title, about, accept
        self._editor, self._fault = Editor(text), ""

    def heading(self) -> tuple[str, Row]:
        return self._title, []

    def body(self, width: int, height: int) -> list[Row]:
        field = fit([("", " "), *self._editor.row(62)], 64, OWN)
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
    """Ask for text until `read` takes it. None if the player goes back."""
    answers: list[_T] = []
    await app.show(_Prompt(title, about, text, lambda typed: answers.append(read(typed))))
    return answers[0] if answers else None


class _Question(Screen):
    def __init__(self, title: str, text: str) -> None:
        self._title, self._text = title, text
        self.yes = False

    def heading(self) -> tuple[str, Row]:
        return self._title, []

    def body(self, width: int, height: int) -> list[Row]:
        return middle(wrap(self._text, 64), width, height)

    def keys(self) -> list[tuple[str, str]]:
        return [("y", "yes"), ("n", "no")]

    async def key(self, key: str) -> None:
        self.yes, self.done = key == "y", key in ("y", "n", "escape", "q")


async def confirm(app: App, title: str, text: str) -> bool:
    """Only `y` says yes, so that a repeated Enter or click cannot."""
    question = _Question(title, text)
    await app.show(question)
    return question.yes


class Help(Screen):
    """A game's rules and keys."""

    def __init__(self, app: App, rules: Rules) -> None:
        self._rules, self._looks, self._scroll = rules, app.looks, Scroll()

    def heading(self) -> tuple[str, Row]:
        return "Rules and keys", []

    def body(self, width: int, height: int) -> list[Row]:
        title, *rest = help_lines(self._rules, 76, self._looks.keycaps, self._looks.one_key)
        rows: list[Row] = [[(TITLE, title)], *([("", row)] for row in rest)]
        above: list[Row] = [[]] * min(3, (height - len(rows)) // 2)
        return indent(self._scroll.view(above + rows, height), (width - 76) // 2)

    async def key(self, key: str) -> None:
        self.done = not self._scroll.key(key)
