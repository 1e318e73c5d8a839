"""Starting an attempt at a stored deal. The daily deal, challenges and practice all come here."""

import asyncio
from collections.abc import Awaitable, Callable

from solrace.protocol import Rejected, require
from solrace.settings import Settings
from solrace.text import clean_code
from solrace_server.api.rooms import RoomRequests
from solrace_server.logic.deal import Deal
from solrace_server.logic.policies import AnyAttempt
from solrace_server.logic.policies.attempt import Attempt
from solrace_server.net.connection import Connection
from solrace_server.rooms.directory import attempt_tag, deal_tag
from solrace_server.rooms.notices import Notice
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.runner import RoomRunner

_PROOF_SECONDS = 60


class RaceChallenged(Notice):
    id: str


class Attempts:
    def __init__(self, rooms: Registry, requests: RoomRequests) -> None:
        self._rooms, self._requests = rooms, requests
        rooms.on_notice(RaceChallenged, self._close_source)

    async def is_room(self, connection: Connection, code: str) -> bool:
        here = self._requests.open_room(connection, code)
        return bool(here or await self._rooms.find(clean_code(code)))

    async def is_playing(self, connection: Connection, code: str) -> bool:
        """Whether their attempt at this challenge is under way, on any server."""
        here = self.under_way(connection, lambda attempt: attempt.key == code)
        return bool(here or await self._rooms.elsewhere(attempt_tag(connection.key, code)))

    def under_way(
        self, connection: Connection, wanted: Callable[[Attempt], bool]
    ) -> RoomRunner | None:
        for runner in self._rooms.places_of(connection):
            attempt = runner.room.attempt
            if attempt and wanted(attempt) and runner.room.phase != "results":
                return runner
        return None

    def resume(self, connection: Connection, wanted: Callable[[Attempt], bool]) -> bool:
        """Go back to such an attempt if one is under way, or else check that one may start."""
        self._requests.check_free(connection, racing=True)
        if runner := self.under_way(connection, wanted):
            self._requests.join(connection, runner)
            return True
        require(not connection.player.bot, "This is for people, not for bots")
        self._requests.check_may_open(connection)
        return False

    def start(self, connection: Connection, attempt: AnyAttempt, settings: Settings) -> None:
        runner = self._rooms.open(attempt, settings, connection.address)
        if connection.open and not self._rooms.holding(connection):
            self._requests.join(connection, runner)
        else:
            runner.act()  # Closing the empty room gives the attempt back.

    def _close_source(self, notice: RaceChallenged, runner: RoomRunner) -> None:
        """The room of the race that a challenge came from may still be showing its results."""
        if runner.room.race and runner.room.race.id == notice.id:
            runner.room.race.state.challenged = True
            runner.act()

    async def in_play(self, key: str, game: str) -> bool:
        attempts = (each.room.attempt for each in self._rooms if each.room.phase != "results")
        here = any(each and (each.key, each.deal.game) == (key, game) for each in attempts)
        return here or bool(await self._rooms.elsewhere(deal_tag(key, game), 1))


async def in_time(deal: Awaitable[Deal]) -> Deal:
    try:
        async with asyncio.timeout(_PROOF_SECONDS):
            return await deal
    except TimeoutError:
        text = "The deal is not proven winnable yet; try again in a minute"
        raise Rejected("unavailable", text) from None
