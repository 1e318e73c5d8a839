"""What a server inside the client logs must not be written over the table."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_MOST = 10


class _Holder(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        """A failed write is retried, and logged, every second."""
        if (text := self.format(record)) not in self.texts and len(self.texts) < _MOST:
            self.texts.append(text)


@contextmanager
def held_logs() -> Iterator[None]:
    """Warnings and errors are printed at the end, each once."""
    holder, root = _Holder(), logging.getLogger()
    root.addHandler(holder)
    try:
        yield
    finally:
        root.removeHandler(holder)
        for text in holder.texts:
            print(text, file=sys.stderr)
