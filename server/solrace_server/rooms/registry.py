"""All the open rooms."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, TypeVar

from msgspec.structs import replace

from solrace.protocol import Listing
from solrace.settings import Settings
from solrace.text import new_code
from solrace_server.config import Config
from solrace_server.logic.policies import AnyPolicy
from solrace_server.logic.policies.base import Timing
from solrace_server.logic.room import Room
from solrace_server.net.connection import Connection
from solrace_server.rooms.directory import (
    Directory,
    ListedPerson,
    RoomSummary,
    fixture_tag,
    tags_of,
)
from solrace_server.rooms.index import RoomIndex
from solrace_server.rooms.notices import Notice
from solrace_server.rooms.people import everybody
from solrace_server.rooms.runner import RoomRunner
from solrace_server.rooms.services import Services

log = logging.getLogger(__name__)

_Notice = TypeVar("_Notice", bound=Notice)


class Registry:
    def __init__(self, config: Config, services: Services, directory: Directory) -> None:
        seconds = config.countdown, config.intermission, config.gathering
        idle = 60 * config.limits.idle_minutes
        self._timing = Timing(*(int(1000 * each) for each in (*seconds, idle)))
        self._services, self._directory = services, directory
        self._most_racers = config.limits.racers
        self._index = RoomIndex[RoomRunner]()
        self.with_code = self._index.by_code.get
        self.holding = self._index.by_connection.get
        """The room that a connection is in, if any."""
        self._handlers: dict[type[Notice], Callable[[Any, RoomRunner], None]] = {}
        services.journal.on_unwritable = lambda code: self._index.by_code[code].fail()

    def __iter__(self) -> Iterator[RoomRunner]:
        return iter(list(self._index.by_code.values()))

    def __len__(self) -> int:
        return len(self._index.by_code)

    def places_of(self, connection: Connection) -> list[RoomRunner]:
        """The rooms in which this player holds a place."""
        key, runners = connection.key, self._index.by_member.get(connection.key, ())
        return [each for each in runners if each.room.members[key].token == connection.token]

    async def fixtures_of(self, token: bytes) -> list[Listing]:
        """Those that this player owns, the soonest first."""
        found = [each.listing for each in await self.elsewhere(fixture_tag(token))]
        here = (each for each in self if each.room.fixture and each.room.hosts.owner == token)
        found += [runner.audience.listing() for runner in here]
        return sorted(found, key=lambda each: each.fixture.starts if each.fixture else "")

    def summary(self, runner: RoomRunner) -> RoomSummary:
        racers = [member.player.label for member in runner.room.members.values()]
        people = [
            ListedPerson(status, person.name, person.bot, person.address)
            for status, person in everybody(runner.room, runner.audience.watchers)
        ]
        return RoomSummary(
            runner.audience.listing(), runner.label, runner.room.address, racers, people
        )

    def tags(self, room: Room) -> list[str]:
        return tags_of(room, self._most_racers)

    async def find(self, code: str) -> RoomSummary | None:
        """On any server."""
        runner = self.with_code(code)
        return self.summary(runner) if runner else await self._directory.with_code(code)

    async def elsewhere(self, tag: str, most: int | None = None) -> list[RoomSummary]:
        """The other servers' rooms that have a tag, the most watched first."""
        found = await self._directory.with_tag(tag, most)
        return [each for each in found if not self.with_code(each.code)]

    async def everywhere(self, tag: str) -> list[RoomSummary]:
        """It looks through every room here, so it is for rare requests."""
        elsewhere = await self.elsewhere(tag)
        return [self.summary(each) for each in self if tag in self.tags(each.room)] + elsewhere

    def opened_from(self, address: str) -> int:
        return self._index.opened[address]

    def open(self, policy: AnyPolicy, settings: Settings, address: str) -> RoomRunner:
        now = self._services.clock.now()
        timing = policy.timing(self._timing)
        room = Room(new_code(), policy, settings, timing, now, address, new_code())
        runner = RoomRunner(room, self._services, self._index)
        log.info(
            "room %s opened from %s: %s, %s", runner.label, address, policy.kind, room.rules.spec
        )
        return runner

    def leave(self, connection: Connection, for_good: bool) -> None:
        if runner := self.holding(connection):
            runner.leave(connection, for_good)

    def on_notice(
        self, kind: type[_Notice], handler: Callable[[_Notice, RoomRunner], None]
    ) -> None:
        """Every room gets it, even one that has no server just now. A room may get it twice."""

        def tell_all(notice: _Notice) -> None:
            for runner in self:
                handler(notice, runner)

        self._handlers[kind] = handler
        self._services.notices.on(kind, tell_all)

    def catch_up(self, runner: RoomRunner, notice: Notice) -> None:
        """For a room that had no server when the notice was posted."""
        if handler := self._handlers.get(type(notice)):
            handler(notice, runner)

    def hold_races(self, since: int) -> None:
        """Called when everybody is cut off."""
        for runner in self:
            runner.room.hold(since)

    async def already_stored(self, rooms: Iterable[Room]) -> set[str]:
        """The codes of those whose race is under way in a journal, and yet has a result.

        A power cut can take the journal's last moments and leave the result in the archive.
        """
        codes = {room.race.hash: room.code for room in rooms if room.race and not room.race.is_over}
        return {codes[hash] for hash in await self._services.archive.stored_among([*codes])}

    async def reopen(
        self, room: Room, clock: int, stored: Collection[str], brief: bool = False
    ) -> RoomRunner | None:
        """For a room from a journal, whose server's clock stopped at `clock`. Then call `act`."""
        services = self._services
        if room.code in stored:
            if not room.fixture:
                services.journal.rooms[room.code] = None
                return None
            room.phase, room.race, room.closed = "lobby", None, "Its last moments were lost"
        if room.unscored_rounds:
            await self._rescore(room)
        room.shift((now := services.clock.now()) - clock)
        room.hold(now, brief)
        return RoomRunner(room, services, self._index)

    async def _rescore(self, room: Room) -> None:
        last = room.races - 1 if room.phase == "running" else room.races
        ids = [f"{room.code}-{n + 1}" for n in range(last - room.unscored_rounds, last)]
        rounds = await self._services.archive.adopt_rounds(ids, room.settings.is_match)
        for results in rounds:
            room.match.add_round(results, room.settings)
        if room.results and rounds:
            room.results = replace(rounds[-1], opened=room.results.opened)
        room.unscored_rounds = 0
