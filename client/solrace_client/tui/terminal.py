"""Keys in and rows out, on the input and output of the current prompt_toolkit app session.

It does without prompt_toolkit's `Application`, which compares the screen cell by cell and takes
over the process's signals. Comparing fragments is many times quicker, and touches nothing shared.
"""

import asyncio
from base64 import b64encode
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

from prompt_toolkit.application import get_app_session
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.output.vt100 import Vt100_Output

from solrace.text import printable
from solrace_client.text.rows import Row, cells, fit, measure
from solrace_client.tui.keyboard import (
    PASTE_END,
    PASTE_START,
    CursorReport,
    Event,
    KeyDecoder,
    Mouse,
)
from solrace_client.tui.looks import Looks, in_ascii

_MOUSE_ON, _MOUSE_OFF = "\x1b[?1000h\x1b[?1006h", "\x1b[?1006l\x1b[?1000l"
"""Presses and releases only. prompt_toolkit would also ask for a report of every movement."""
_NUMERIC_KEYPAD = "\x1b>"
_REPORT_CURSOR = "\x1b[6n"

_SYMBOLS = "♠♥♣♦╭─░·…"
"""A sample of what the client draws with."""
_PROBE_ROW = 1  # A report from the top row looks the same as F3 with a modifier.
_PROBE_SECONDS = 0.5


class Terminal:
    def __init__(self, looks: Looks, wake: Callable[[], None]) -> None:
        session = get_app_session()
        self._input, self._output = session.input, session.output
        self._looks, self._wake = looks, wake
        self._attributes = cache(looks.style.get_attrs_for_style_str)
        self._depth = self._output.get_default_color_depth()
        self._timer: asyncio.TimerHandle | None = None
        self._decoder = KeyDecoder(looks.keymap)
        self.ascii = looks.ascii or not _can_encode(_SYMBOLS, self._output.encoding())
        self._probed = asyncio.Event()
        self._probed.set()
        self._mouse = False
        self._shown_size = (0, 0)
        self._given: list[Row] = []
        self.shown: list[Row] = []
        """`_given`, cut or padded to the window's width."""
        self.events: deque[str | Mouse] = deque()
        """Keys, as characters or names such as "enter" and "c-g", and clicks."""

    @property
    def size(self) -> tuple[int, int]:
        size = self._output.get_size()
        if isinstance(self._output, Vt100_Output):
            return size.columns, size.rows
        # A Windows console. prompt_toolkit holds back its last column, but we turn wrapping off.
        return size.columns + 1, size.rows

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
            output.write_raw(_NUMERIC_KEYPAD)
            if not self.ascii:
                self._probe_width()
            try:
                yield
            finally:
                if self._timer:
                    self._timer.cancel()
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
            self._output.write_raw(_MOUSE_ON if wanted else _MOUSE_OFF)

    def paint(self, rows: list[Row], size: tuple[int, int]) -> None:
        """Show one row for each of the window's, writing only the parts that have changed."""
        if afresh := size != self._shown_size:
            self.shown = [[] for _ in rows]
        for y, row in enumerate(rows):
            if afresh or row != self._given[y]:
                old, new = self.shown[y], fit(row, size[0])
                self.shown[y] = new
                first = _alike(old, new)
                last = len(new) - _alike(old[first:][::-1], new[first:][::-1])
                self._write(measure(new[:first]), y, new[first:last])
        self._given, self._shown_size = rows, size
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
            safe = text if text.isprintable() else printable(text)
            output.write(in_ascii(safe) if self.ascii else safe)
            x += cells(text)
            lost = cells(text) != len(text)  # Terminals disagree on the width of such text.

    def _probe_width(self) -> None:
        """Many Chinese, Japanese and Korean terminals draw our symbols two cells wide.

        Only the cursor's position shows that. The first screen does not wait for the answer.
        """
        self._probed.clear()
        self._output.cursor_goto(_PROBE_ROW + 1, 1)
        self._output.write_raw(_SYMBOLS + _REPORT_CURSOR)
        self._output.erase_screen()

    async def finish_probe(self) -> None:
        """Before an early end, so that the terminal's answer does not land in the shell."""
        self._output.flush()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._probed.wait(), _PROBE_SECONDS)

    def _read(self) -> None:
        presses = self._input.read_keys() + self._input.flush_keys()
        self._take(self._decoder.feed("".join(map(_as_sent, presses))))

    def _take(self, events: list[Event]) -> None:
        for event in events:
            if not isinstance(event, CursorReport):
                self.events.append(event)
            elif event.y == _PROBE_ROW and not self._probed.is_set():
                self._probed.set()
                if event.x > len(_SYMBOLS):
                    self.ascii = True
                    self.repaint()
        if self._timer:
            self._timer.cancel()
        if self._decoder.wait is not None:
            self._timer = asyncio.get_running_loop().call_later(
                self._decoder.wait, lambda: self._take(self._decoder.time_out())
            )
        if events or self.closed:
            self._wake()


def _alike(old: Row, new: Row) -> int:
    """How many fragments two rows begin with in common."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((n for n, (was, now) in pairs if was != now), min(len(old), len(new)))


def _as_sent(press: KeyPress) -> str:
    """The text that prompt_toolkit made a key press from."""
    if press.key == Keys.BracketedPaste:
        return PASTE_START + press.data + PASTE_END
    return "" if press.key == Keys.WindowsMouseEvent else press.data


def _can_encode(text: str, encoding: str) -> bool:
    return text.encode(encoding, "replace").decode(encoding) == text
