"""News for every server, such as a ban. With one server, a notice just goes to its handler."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from msgspec import Struct, convert, json

log = logging.getLogger(__name__)


class Notice(Struct):
    """Servers of two versions run together in an upgrade, so its name and its fields must stay."""


_Notice = TypeVar("_Notice", bound=Notice)


class Notices:
    def __init__(self) -> None:
        self.forward: Callable[[str], Awaitable[None]] | None = None
        """Takes a notice to the other servers."""
        self._handlers: dict[str, tuple[type[Notice], Callable[[Any], None]]] = {}

    def on(self, kind: type[_Notice], handler: Callable[[_Notice], None]) -> None:
        self._handlers[kind.__name__] = kind, handler

    async def post(self, notice: Notice) -> None:
        """It is handled here at once, and on the others within a moment. At most 7,000 bytes."""
        name = type(notice).__name__
        self._handlers[name][1](notice)
        if self.forward:
            await self.forward(json.encode((name, notice)).decode())

    def receive(self, text: str) -> None:
        name, fields = json.decode(text)
        if name in self._handlers:
            kind, handler = self._handlers[name]
            try:
                handler(convert(fields, kind))
            except Exception:
                log.exception("could not act on another server's notice, %s", name)
