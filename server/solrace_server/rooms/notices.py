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
        self._kinds: dict[str, type[Notice]] = {}
        self._handlers: dict[type[Notice], list[Callable[[Any], None]]] = {}

    def on(self, kind: type[_Notice], handler: Callable[[_Notice], None]) -> None:
        """For a notice that changes rooms, use `Registry.on_notice`."""
        self._kinds[kind.__name__] = kind
        self._handlers.setdefault(kind, []).append(handler)

    async def post(self, notice: Notice) -> None:
        """It is handled here at once, and on the others within a moment. At most 7,000 bytes."""
        self._handle(notice)
        if self.forward:
            await self.forward(json.encode((type(notice).__name__, notice)).decode())

    def receive(self, text: str, handler: Callable[[Notice], None] | None = None) -> None:
        """With a `handler`, it goes to that alone."""
        name, fields = json.decode(text)
        if name in self._kinds:
            try:
                (handler or self._handle)(convert(fields, self._kinds[name]))
            except Exception:
                log.exception("could not act on another server's notice, %s", name)

    def _handle(self, notice: Notice) -> None:
        for handler in self._handlers[type(notice)]:
            handler(notice)
