"""A user's keyboard and screen, as prompt_toolkit's input and output, with bounds on both."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TextIO, cast

from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import Input
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.output.vt100 import Vt100_Output

LARGEST = Size(columns=300, rows=100)


class Keyboard(Input):
    """Fed directly. prompt_toolkit's pipe would block the whole gateway once it was full."""

    def __init__(self) -> None:
        self._presses: list[KeyPress] = []
        self._ready: Callable[[], None] | None = None
        self._closed = False

    def feed(self, text: str) -> None:
        """The text is passed on as it came, because the client finds the keys in it itself."""
        self._presses.append(KeyPress(Keys.Any, text))
        self._announce()

    def _announce(self) -> None:
        if self._ready:
            self._ready()

    def read_keys(self) -> list[KeyPress]:
        presses, self._presses = self._presses, []
        return presses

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


class _Writer(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send

    def write(self, text: str) -> int:
        self._send(text)
        return len(text)


def screen(send: Callable[[str], None], window: Callable[[], Size], term: str) -> Vt100_Output:
    """In a window beyond `LARGEST`, the client draws in a corner of that size."""

    def size() -> Size:
        return Size(*(max(1, min(pair)) for pair in zip(window(), LARGEST, strict=True)))

    return Vt100_Output(cast(TextIO, _Writer(send)), size, term)


def needs_ascii(variables: Mapping[str, str]) -> bool:
    """Whether the locale that `ssh` passed on names an encoding other than the UTF-8 we send."""
    locale = variables.get("LC_ALL") or variables.get("LC_CTYPE") or variables.get("LANG", "")
    encoding = locale.partition(".")[2].lower().replace("-", "")
    return bool(encoding) and not encoding.startswith("utf8")
