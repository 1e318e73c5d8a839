"""Who may read which stored race."""

from solrace.protocol import Rejected, require
from solrace.text import clean_code
from solrace_server.api.daily import DailyRequests
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.registry import Registry
from solrace_server.store.archive import Archive, Stored


class Records:
    def __init__(
        self,
        archive: Archive,
        rooms: Registry,
        daily: DailyRequests,
        limits: RateLimits,
        owner: bytes,
    ) -> None:
        self._archive, self._rooms, self._daily = archive, rooms, daily
        self._limits, self._owner = limits, owner

    def reader(self, connection: Connection) -> str | None:
        """Whose private races a connection may list; None for everybody's."""
        if self._owner:  # Names prove nothing on a player's own server.
            return None if connection.token == self._owner else ""
        return connection.key if connection.token and not connection.player.bot else ""

    def reader_of_figures(self, connection: Connection) -> str | None:
        """On a player's own server, a place in a room shows that they were invited."""
        reader = self.reader(connection)
        if reader == "" and self._owner and self._rooms.places_of(connection):
            return connection.key
        return reader

    async def find(self, connection: Connection, id: str) -> Stored:
        id, reader = clean_code(id), self.reader(connection)
        runner = self._rooms.holding(connection)
        if runner and id.startswith(runner.room.code) and runner.audience.is_seated(connection):
            reader = connection.key
        # Paid for in advance, or a burst of guesses would all be looked up before the first failed.
        self._limits.wrong_codes.spend(connection.address)
        stored = await self._archive.record(id, reader)
        if stored is None:
            text = "No finished race has that id; 'solrace history' lists them"
            raise Rejected("not_found", text)
        self._limits.wrong_codes.refund(connection.address)
        closed = stored.day and await self._daily.is_embargoed(stored.day, stored.game)
        require(not closed, "A daily deal stays closed until its day and last attempt end")
        require(
            not stored.withheld, "That deal is a challenge, and opens to those who have played it"
        )
        return stored
