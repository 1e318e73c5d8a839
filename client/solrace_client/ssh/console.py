"""A user's keyboard and screen, as prompt_toolkit's input and output, with bounds on both."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TextIO, cast

from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import Input
from prompt_toolkit.input.vt100_parser import _IS_PREFIX_OF_LONGER_MATCH_CACHE, Vt100Parser
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.output.vt100 import Vt100_Output

from solrace.errors import BadInput

LARGEST = Size(columns=300, rows=100)
LONGEST_PASTE = 8192

_ENDLESS_SEQUENCE = re.compile(r"\x1b\[<?[\d;]{32}")
_PREFIXES_KEPT = 20_000


class Keyboard(Input):
    """Fed directly. prompt_toolkit's pipe would block the whole gateway once it was full."""

    def __init__(self) -> None:
        self._presses: list[KeyPress] = []
        self._parser = Vt100Parser(self._press)
        self._ready: Callable[[], None] | None = None
        self._closed = False
        self._latest = ""
        self._undigested = 0

    def feed(self, text: str) -> None:
        """Raises BadInput for what the parser would otherwise hoard without limit."""
        self._latest = self._latest[-40:] + text
        self._undigested += len(text)
        if self._undigested > LONGEST_PASTE or _ENDLESS_SEQUENCE.search(self._latest):
            raise BadInput("Your terminal sent too long a paste or key; connect again to resume")
        self._parser.feed(text)
        # The parser remembers every sequence that it has seen, each mouse position included.
        if len(_IS_PREFIX_OF_LONGER_MATCH_CACHE) > _PREFIXES_KEPT:
            _IS_PREFIX_OF_LONGER_MATCH_CACHE.clear()
        self._announce()

    def _press(self, press: KeyPress) -> None:
        self._presses.append(press)
        self._undigested = 0

    def _announce(self) -> None:
        if self._ready:
            self._ready()

    def read_keys(self) -> list[KeyPress]:
        presses, self._presses = self._presses, []
        return presses

    def flush_keys(self) -> list[KeyPress]:
        self._parser.flush()
        return self.read_keys()

    @contextmanager
    def attach(self, input_ready_callback: Callable[[], None] | None) -> Iterator[None]:
        before, self._ready = self._ready, input_ready_callback
        try:
            self._announce()  # Somebody may have typed ahead.
            yield
        finally:
            self._ready = before

    def detach(self) -> AbstractContextManager[None]:
        return self.attach(None)

    def close(self) -> None:
        self._closed = True
        self._announce()

    @property
    def closed(self) -> bool:
        return self._closed

    def raw_mode(self) -> AbstractContextManager[None]:
        return nullcontext()  # The user's `ssh` sees to that.

    cooked_mode = raw_mode

    def fileno(self) -> int:
        raise io.UnsupportedOperation

    def typeahead_hash(self) -> str:
        return f"ssh-{id(self)}"


class _Wire(io.TextIOBase):
    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send

    def write(self, text: str) -> int:
        self._send(text)
        return len(text)


def screen(send: Callable[[str], None], window: Callable[[], Size], term: str) -> Vt100_Output:
    """In a window beyond `LARGEST`, the client draws in a corner of that size."""

    def size() -> Size:
        return Size(*(max(1, min(pair)) for pair in zip(window(), LARGEST, strict=True)))

    return Vt100_Output(cast(TextIO, _Wire(send)), size, term)
