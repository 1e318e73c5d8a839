"""What the operator says to everybody."""

import logging
from datetime import datetime, timedelta

from solrace import protocol as p
from solrace.text import clean_text
from solrace_server.api.admin.channel import Action, Order
from solrace_server.clock import Clock
from solrace_server.net.connection import Connection, broadcast
from solrace_server.rooms.notices import Notice, Notices

log = logging.getLogger(__name__)

_SPEAKER = "The server's operator"
"""Too long to be a player's name, so nobody can pass for it on a client that shows only names."""
_LONGEST = 200
_LASTS = timedelta(minutes=10)


class Announced(Notice):
    text: str


class Announcements:
    """They go as chat, which clients of every version can take, in a room or not."""

    def __init__(self, connections: set[Connection], clock: Clock, notices: Notices) -> None:
        self._connections, self._clock, self._notices = connections, clock, notices
        self._latest: tuple[str, datetime] | None = None
        self.actions: dict[str, Action] = {"say": self._say}
        notices.on(Announced, self._on_announced)

    def latest(self) -> str:
        """For those who connect a little later. The terminal's menu connects once a minute."""
        return self._latest[0] if self._latest and self._clock.utc() < self._latest[1] else ""

    async def _say(self, order: Order) -> str:
        text = clean_text(order.subject, "A message", _LONGEST)
        p.require(bool(text), "The message is empty")
        await self._notices.post(Announced(text))
        log.info("operator: said %r", text)
        return "Told everybody who is online"

    def _on_announced(self, notice: Announced) -> None:
        self._latest = notice.text, self._clock.utc() + _LASTS
        greeted = (each for each in self._connections if each.key and not each.is_relayed)
        broadcast(greeted, p.Chat(_SPEAKER, notice.text, operator=True))
