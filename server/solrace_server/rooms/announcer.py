"""Puts a room's fixture dates and verdicts in the webhook's outbox."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from msgspec.structs import replace

from solrace.protocol import MatchResult
from solrace_server.logic.posts import FixtureEvent, games_of, is_posted
from solrace_server.logic.room import Room
from solrace_server.logic.season import counts
from solrace_server.rooms.notices import Notice
from solrace_server.rooms.services import Services

Write = Callable[[], Awaitable[None]]
"""It can be repeated without harm."""
_State = tuple[FixtureEvent, str] | Literal["nothing", "begun", "closed"]


class OutboxChanged(Notice):
    """Every server hears, so that any of them can send a post whose own server has stopped."""


class Announcer:
    __slots__ = ("_room", "_services", "_state")

    def __init__(self, room: Room, services: Services) -> None:
        self._room, self._services = room, services
        self._state: _State = "nothing"

    def verdict(self, match: MatchResult, revision: int) -> Write | None:
        """For once the match is stored."""
        services, season = self._services, self._room.settings.season_key
        if not (is_posted(self._room, services.has_webhook) and counts(match)):
            return None
        add = services.stores.outbox.add_verdict
        return self._and_wake(partial(add, match.id, revision, season, services.clock.utc()))

    def fixture(self) -> Write | None:
        """If anything has happened to it since the last call."""
        before, self._state = self._state, self._present_state()
        if (state := self._state) == before:
            return None
        room, outbox, utc = self._room, self._services.stores.outbox, self._services.clock.utc()
        if state == "nothing":
            return partial(outbox.remove_fixture, room.code)
        if state == "begun":
            return partial(outbox.remove_reminder, room.code)
        if state == "closed":
            played = not isinstance(before, tuple)
            return self._and_wake(partial(outbox.cancel_fixture, room.code, played, utc))
        event, season = state
        if before == "begun":
            event = replace(event, kind="next")
        elif isinstance(before, tuple) and before[1] == season:
            event = replace(event, kind="moved")
        return self._and_wake(partial(outbox.add_fixture, event, season, utc))

    def _present_state(self) -> _State:
        room, fixture = self._room, self._room.fixture
        if not is_posted(room, self._services.has_webhook):
            return "nothing"
        if not fixture:
            return "closed" if room.closed else "nothing"
        if fixture.begun or room.closed:
            return "begun"
        games = games_of(room.settings)
        event = FixtureEvent("new", room.code, fixture.starts, fixture.schedule, games)
        return event, room.settings.season_key

    def _and_wake(self, write: Write) -> Write:
        async def write_and_wake() -> None:
            await write()
            await self._services.notices.post(OutboxChanged())

        return write_and_wake
