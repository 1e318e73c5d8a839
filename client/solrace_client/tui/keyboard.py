"""Turning what a terminal sends into keys, clicks and pastes.

prompt_toolkit's parser gives up on a sequence that it does not know, or that arrives in two parts,
and passes on its characters as keys. Here digits move cards, so a sequence is found by its shape,
waits for its end however long that takes, and is dropped whole if it means nothing to us.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.keys import Keys

from solrace_client.table import KEY_NAMES, MouseAction

PASTE = "paste:"
"""Pasted text arrives as one key that starts like this."""
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
LONGEST_PASTE = 8192

_ESC = "\x1b"
_LONGEST_SEQUENCE = 32
_ESCAPE_WAIT = 0.04
_CUT_ESCAPE_WAIT = 0.5

_WHOLE = re.compile(
    r"""\x1b(?: \[\[[@-~]                        # The Linux console's function keys.
              | \[M[^\x1b]{3}                    # A mouse report in the old format.
              | \[[0-9]{1,2}\$                   # rxvt's shifted keys.
              | \[(?![M\[])[0-?]*[ -/]*[@-~]     # CSI: most keys, the mouse and reports.
              | O[0-9;]*[ @-~]                   # SS3: arrows and the keypad.
              | (?:[\]_]|P[01>!][$+|])[^\0-\x1f]*(?:\a|\x1b\\)  # The terminal's own replies.
            )""",
    re.VERBOSE,
)
_STARTED = re.compile(
    r"""\x1b(?: \[\[ | \[M[^\x1b]{0,2} | \[[0-?]*[ -/]* | O[0-9;]*
              | (?:[\]_]|P[01>!][$+|])[^\0-\x1f]*(?:\x1b\Z)?
              | P[01>!]?\Z
            )""",
    re.VERBOSE,
)
_CLICK = re.compile(r"\x1b\[<(\d{1,3});(\d{1,5});(\d{1,5})([Mm])")
_CURSOR = re.compile(r"\x1b\[(\d{1,5});(\d{1,5})R")
_SURROGATES = re.compile("[\ud800-\udbff][\udc00-\udfff]")

_ACTIONS: dict[str, MouseAction] = {"0M": "down", "0m": "up", "2M": "right"}
_WHEEL = {"64": "up", "65": "down"}
_KEYS = {
    **{
        text: KEY_NAMES.get(key.value, key.value)
        for text, key in ANSI_SEQUENCES.items()
        if isinstance(key, Keys) and key != Keys.Ignore
    },
    # The keypad in application mode.
    **{f"\x1bO{a}": b for a, b in zip("jklmnopqrstuvwxyX", "*+,-./0123456789=", strict=True)},
    "\x1bOM": "enter",
    " ": "space",
}


class Mouse(NamedTuple):
    action: MouseAction
    x: int
    y: int


class CursorReport(NamedTuple):
    x: int
    y: int


Event = str | Mouse | CursorReport
"""A key is a character, or a name such as "enter" or "c-g"."""


class KeyDecoder:
    """`bound` has the characters to which the player has given a meaning."""

    def __init__(self, bound: Collection[str] = ()) -> None:
        self._also_keys = {"O", "P", *bound}
        self._pending = ""
        self._paste: str | None = None
        self._escape_sent = False
        """Whether the ESC at the start of `_pending` has already been taken for the Esc key."""
        self.wait: float | None = None
        """If nothing comes for this many seconds, call `time_out`."""

    def feed(self, text: str) -> list[Event]:
        events: list[Event] = []
        self._pending = _SURROGATES.sub(_joined, self._pending + text)
        while self._pending and (
            self._next(events) if self._paste is None else self._in_paste(events)
        ):
            self._escape_sent = False
        self.wait = None
        if self._escape_sent:
            if self._pending[1:] in self._also_keys:
                self.wait = _ESCAPE_WAIT
        elif self._pending == _ESC and self._paste is None:
            # A key press comes alone. At the end of other input, ESC is more likely a cut sequence.
            self.wait = _ESCAPE_WAIT if text == _ESC else _CUT_ESCAPE_WAIT
        return events

    def time_out(self) -> list[Event]:
        """A lone ESC is the Esc key. It stays pending, in case the rest of a sequence follows."""
        if self.wait is None:
            return []
        self.wait = None
        if not self._escape_sent:
            self._escape_sent = True
            return ["escape"]
        key, self._pending, self._escape_sent = self._pending[1:], "", False
        return [key]

    def _next(self, events: list[Event]) -> bool:
        """Take one key or sequence from what is pending. False if it is not complete yet."""
        text, size = self._pending, 1
        if text[0] != _ESC:
            if "\ud800" <= text <= "\udbff" and len(text) == 1:
                return False
            if not "\ud800" <= text[0] <= "\udfff":
                events.append(_KEYS.get(text[0], text[0]))
        elif whole := _WHOLE.match(text):
            size = whole.end()
            if whole[0] == PASTE_START:
                self._paste = ""
            elif event := _event(whole[0]):
                events.append(event)
        elif started := _STARTED.match(text):
            size = started.end()  # If anything follows, such as Ctrl-C, it has broken the sequence.
            if size == len(text):
                self._pending = text[:-1][:_LONGEST_SEQUENCE] + text[-1]
                return False
        elif text == _ESC:
            return False
        elif not self._escape_sent:
            events.append("escape")
        self._pending = text[size:]
        return True

    def _in_paste(self, events: list[Event]) -> bool:
        text, ended, rest = self._pending.partition(PASTE_END)
        if not ended:  # The last few characters may be the start of the end mark.
            text, rest = text[: -len(PASTE_END)], text[-len(PASTE_END) :]
        self._paste, self._pending = f"{self._paste}{text}"[:LONGEST_PASTE], rest
        if ended:
            events.append(PASTE + self._paste)
            self._paste = None
        return bool(ended)


def _joined(pair: re.Match[str]) -> str:
    """A Windows console sends a character such as an emoji as two UTF-16 surrogates."""
    return pair[0].encode("utf-16", "surrogatepass").decode("utf-16")


def _event(sequence: str) -> Event | None:
    if click := _CLICK.fullmatch(sequence):
        button, x, y, end = click.groups()
        action = _ACTIONS.get(button + end)
        return Mouse(action, int(x) - 1, int(y) - 1) if action else _WHEEL.get(button)
    if cursor := _CURSOR.fullmatch(sequence):
        return CursorReport(int(cursor[2]) - 1, int(cursor[1]) - 1)
    return _KEYS.get(sequence)
