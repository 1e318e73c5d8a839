"""A field in which the player types."""

from solrace.text import printable
from solrace_client.text.rows import CHOSEN, Row, cells, fit
from solrace_client.tui.keyboard import PASTE


class Editor:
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

    def row(self, width: int) -> Row:
        before = self._before
        while before and cells(before) > width - 2:
            before = before[1:]
        return fit([("", before), (CHOSEN, self._after[:1] or " "), ("", self._after[1:])], width)
