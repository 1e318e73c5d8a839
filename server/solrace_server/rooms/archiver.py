"""Stores a room's races and matches. Results are told only once they would survive a power cut."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from solrace.protocol import MatchResult, Results
from solrace_server.logic.race import Race
from solrace_server.logic.room import Room
from solrace_server.logic.visibility import record_access
from solrace_server.rooms.services import Services
from solrace_server.store.archive import RaceContext
from solrace_server.store.database import StoreError

log = logging.getLogger(__name__)

_T = TypeVar("_T")


class Archiver:
    __slots__ = ("_label", "_match_stored", "_on_idle", "_room", "_services", "writing")

    def __init__(
        self, room: Room, services: Services, label: str, on_idle: Callable[[], None]
    ) -> None:
        self.writing = 0
        """How many states of the match are on their way. The room must not close before them."""
        self._room, self._services, self._label, self._on_idle = room, services, label, on_idle
        self._match_stored: tuple[str, int] | None = None

    async def store_race(self, race: Race) -> Results:
        room, services = self._room, self._services
        in_match = room.settings.is_match
        context = RaceContext(
            access=record_access(room),
            attempt=room.attempt,
            match=(room.match.id or race.id) if in_match else "",
            round=room.round if in_match else 0,
            rivals=[tally.player for tally in room.match.table.values()],
        )
        # The race's end goes in the journal first, or a crash could reopen a stored race.
        await services.commits.durable()
        return await self._retry(lambda: services.archive.save(race, context))

    def store_match(self) -> None:
        """If it has changed since it was last stored."""
        match = self._room.match
        state = match.id, match.revision
        if self._room.settings.is_match and match.id and state != self._match_stored:
            self._match_stored = state
            self.writing += 1
            self._services.tasks.spawn(
                self._write_match(match.result(), match.played, match.revision)
            )

    async def _write_match(self, result: MatchResult, rounds: int, revision: int) -> None:
        await self._retry(lambda: self._services.archive.save_match(result, rounds, revision))
        self.writing -= 1
        if not self.writing and self._room.closed:
            self._on_idle()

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
