"""Stores a room's races and matches. Results are told only once they would survive a power cut."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from solrace.protocol import MatchResult, Results
from solrace_server.logic.match import Match
from solrace_server.logic.race import Race
from solrace_server.logic.room import Room
from solrace_server.logic.season import review_room
from solrace_server.logic.visibility import record_access
from solrace_server.rooms.announcer import Announcer, Write
from solrace_server.rooms.services import Services
from solrace_server.store.archive import RaceContext
from solrace_server.store.database import StoreError

log = logging.getLogger(__name__)

_T = TypeVar("_T")


class Archiver:
    __slots__ = (
        *("_announcer", "_fixture_write", "_label", "_match_stored", "_on_change", "_room"),
        *("_services", "writing"),
    )

    def __init__(
        self, room: Room, services: Services, label: str, on_change: Callable[[], None]
    ) -> None:
        self.writing = 0
        """How many writes are on their way. The room must not close before them."""
        self._room, self._services, self._label, self._on_change = room, services, label, on_change
        self._announcer = Announcer(room, services)
        self._match_stored: tuple[str, int] | None = None
        self._fixture_write: asyncio.Task[None] | None = None

    async def store_race(self, race: Race) -> Results:
        room, services = self._room, self._services
        organisers = (member.player for member in room.members.values() if not member.racing)
        context = RaceContext(
            access=record_access(room),
            attempt=room.attempt,
            match=(room.match.id or race.id) if room.settings.has_table else "",
            round=room.round if room.settings.is_match else 0,
            rivals=[*(tally.player for tally in room.match.table.values()), *organisers],
        )
        # The race's end goes in the journal first, or a crash could reopen a stored race.
        await services.commits.durable()
        return await self._retry(lambda: services.archive.save(race, context))

    def store_changes(self) -> None:
        """To the match or the fixture, since they were last stored."""
        match = self._room.match
        if match.id and (match.id, match.revision) != self._match_stored:
            self._match_stored = match.id, match.revision
            self._store_match(match.copy())
        if write := self._announcer.fixture():
            # A match has revisions to put its writes in order. A fixture has none.
            self._fixture_write = self._start([write], after=self._fixture_write)

    def _store_match(self, match: Match) -> None:
        writes: list[Write] = []
        result = match.result()
        if self._room.settings.has_table:
            writes.append(partial(self._services.archive.save_match, match))
        if match.played and (season := self._room.settings.season_key):
            writes.append(partial(self._count, season, result))
        if post := self._announcer.verdict(result, match.revision):
            writes.append(post)
        if writes:
            self._start(writes)

    async def _count(self, key: str, result: MatchResult) -> None:
        room, season = self._room, await self._services.stores.seasons.count(key, result.id)
        if result.verdict and room.settings.season_key == key:
            review_room(room, season)
            self._on_change()

    def _start(
        self, writes: list[Write], after: asyncio.Task[None] | None = None
    ) -> asyncio.Task[None]:
        async def write_all() -> None:
            if after:
                await asyncio.wait([after])
            try:
                for write in writes:
                    await self._retry(write)
            finally:
                self.writing -= 1
            if not self.writing and self._room.closed:
                self._on_change()

        self.writing += 1
        return self._services.tasks.spawn(write_all())

    def cancel_unplayed_attempt(self) -> None:
        if (attempt := self._room.attempt) and not self._room.races:
            key, game, archive = attempt.key, attempt.deal.game, self._services.archive
            cancel = self._retry(lambda: archive.cancel_attempt(key, game, attempt.player))
            self._services.tasks.spawn(cancel)

    async def _retry(self, write: Callable[[], Awaitable[_T]]) -> _T:
        while True:
            try:
                return await write()
            except StoreError as error:
                log.error("cannot store the result in room %s (%s); retrying", self._label, error)
            await asyncio.sleep(1)
