"""Keys in and rows out, on the input and output of the current prompt_toolkit app session.

It does without prompt_toolkit's `Application`, which compares the screen cell by cell and takes
over the process's signals. Comparing fragments is many times quicker, and touches nothing shared.
"""

import asyncio
import re
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from prompt_toolkit.application import get_app_session
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from solrace.text import printable
from solrace_client.table import KEY_NAMES, MouseAction
from solrace_client.text.rows import Row, cells, measure
from solrace_client.tui.looks import Looks

PASTE = "paste:"
"""Pasted text arrives as one key that starts like this."""

_ESCAPE_WAIT = 0.04  # After this, a lone ESC is the Esc key and not the start of an arrow.
_SGR_MOUSE = re.compile(r"\x1b\[<(\d{1,3});(\d{1,5});(\d{1,5})([Mm])")

_SGR_ACTIONS: dict[str, MouseAction] = {"0M": "down", "0m": "up", "2M": "right"}
_SGR_WHEEL = {"64": "up", "65": "down"}
_WINDOWS_ACTIONS: dict[str, MouseAction] = {
    "LEFT;MOUSE_DOWN": "down",
    "LEFT;MOUSE_UP": "up",
    "NONE;MOUSE_UP": "up",
    "RIGHT;MOUSE_DOWN": "right",
}


class Mouse(NamedTuple):
    action: MouseAction
    x: int
    y: int


class Terminal:
    def __init__(self, looks: Looks, wake: Callable[[], None]) -> None:
        session = get_app_session()
        self._input, self._output = session.input, session.output
        self._looks, self._wake = looks, wake
        self._attributes = cache(looks.style.get_attrs_for_style_str)
        self._depth = self._output.get_default_color_depth()
        self._flusher: asyncio.TimerHandle | None = None
        self._mouse = False
        self._shown_size = (0, 0)
        self.shown: list[Row] = []
        self.events: deque[str | Mouse] = deque()
        """Keys, as characters or names such as "enter" and "c-g", and clicks."""

    @property
    def size(self) -> tuple[int, int]:
        size = self._output.get_size()
        return size.columns, size.rows

    @property
    def resized(self) -> bool:
        return self.size != self._shown_size

    @property
    def closed(self) -> bool:
        return self._input.closed

    @contextmanager
    def taken_over(self) -> Iterator[None]:
        output = self._output
        with self._input.raw_mode(), self._input.attach(self._read):
            output.enter_alternate_screen()
            output.reset_cursor_key_mode()
            output.enable_bracketed_paste()
            output.disable_autowrap()
            output.hide_cursor()
            try:
                yield
            finally:
                if self._flusher:
                    self._flusher.cancel()
                self.use_mouse(False)
                output.reset_attributes()
                output.enable_autowrap()
                output.disable_bracketed_paste()
                output.quit_alternate_screen()
                output.show_cursor()
                with suppress(OSError):  # The window may be gone.
                    output.flush()

    def use_mouse(self, wanted: bool) -> None:
        """While we have the mouse, the player cannot select text with it."""
        if wanted != self._mouse:
            self._mouse = wanted
            (self._output.enable_mouse_support if wanted else self._output.disable_mouse_support)()

    def paint(self, rows: list[Row], size: tuple[int, int]) -> None:
        """Show rows that fill the window, writing only the part of each that has changed."""
        before: list[Row] = self.shown if size == self._shown_size else [[]] * len(rows)
        for y, (old, new) in enumerate(zip(before, rows, strict=True)):
            if old != new:
                first = _alike(old, new)
                last = len(new) - _alike(old[first:][::-1], new[first:][::-1])
                self._write(measure(new[:first]), y, new[first:last])
        self.shown, self._shown_size = rows, size
        self._output.flush()

    def copy(self, text: str) -> None:
        """Offer text to the clipboard. A terminal may ignore this, and does not say."""
        self._output.write_raw(f"\x1b]52;c;{b64encode(text.encode()).decode()}\a")

    def repaint(self) -> None:
        self._shown_size = (0, 0)

    def _write(self, x: int, y: int, row: Row) -> None:
        output, lost = self._output, True
        for style, text in row:
            if lost:
                output.cursor_goto(y + 1, x + 1)
            output.set_attributes(self._attributes(f"class:page {style}"), self._depth)
            output.write(self._looks.text(text if text.isprintable() else printable(text)))
            x += cells(text)
            lost = cells(text) != len(text)  # Terminals disagree on the width of such text.

    def _read(self) -> None:
        self._take(self._input.read_keys())
        if self._flusher:
            self._flusher.cancel()
        self._flusher = asyncio.get_running_loop().call_later(
            _ESCAPE_WAIT, lambda: self._take(self._input.flush_keys())
        )

    def _take(self, presses: list[KeyPress]) -> None:
        self.events.extend(filter(None, map(_event, presses)))
        if self.events or self.closed:
            self._wake()


def _alike(old: Row, new: Row) -> int:
    """How many fragments two rows begin with in common."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((n for n, (was, now) in pairs if was != now), min(len(old), len(new)))


def _event(press: KeyPress) -> str | Mouse | None:
    if press.key == Keys.BracketedPaste:
        return PASTE + press.data
    if press.key == Keys.Vt100MouseEvent:
        if not (report := _SGR_MOUSE.fullmatch(press.data)):
            return None
        button, x, y, end = report.groups()
        action = _SGR_ACTIONS.get(button + end)
        return Mouse(action, int(x) - 1, int(y) - 1) if action else _SGR_WHEEL.get(button)
    if press.key == Keys.WindowsMouseEvent:
        what, x, y = press.data.rsplit(";", 2)
        return Mouse(_WINDOWS_ACTIONS[what], int(x), int(y)) if what in _WINDOWS_ACTIONS else None
    name = press.key.value if isinstance(press.key, Keys) else press.key
    return KEY_NAMES.get(name, name)
