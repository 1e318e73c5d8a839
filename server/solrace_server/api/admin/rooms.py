"""Listing and ending open rooms."""

import logging

from msgspec import to_builtins
from msgspec.structs import asdict

from solrace.errors import BadInput, quoted
from solrace.text import clean_code
from solrace_server.api.admin.channel import Action, Order
from solrace_server.rooms.directory import ANY, RoomSummary
from solrace_server.rooms.notices import Notice, Notices
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.runner import RoomRunner

log = logging.getLogger(__name__)


class RoomEnded(Notice):
    code: str


class RoomAdmin:
    def __init__(self, rooms: Registry, notices: Notices) -> None:
        self._rooms, self._notices = rooms, notices
        self.actions: dict[str, Action] = {"races": self._races, "who": self._who, "end": self._end}
        rooms.on_notice(RoomEnded, self._on_ended)

    async def _races(self, order: Order) -> object:
        return [
            to_builtins(room.listing)
            | {"fixture": room.listing.fixture and room.listing.fixture.starts}
            | {"log": room.label, "address": room.address, "racers": room.racers}
            for room in await self._rooms.everywhere(ANY)
        ]

    async def _who(self, order: Order) -> object:
        """In one room, or with no code in all."""
        rooms = [await self._find(order)] if order.subject else await self._rooms.everywhere(ANY)
        return [
            {"code": room.code, "log": room.label} | asdict(person)
            for room in rooms
            for person in room.people
        ]

    async def _find(self, order: Order) -> RoomSummary:
        if not (room := await self._rooms.find(clean_code(code := order.subject))):
            raise BadInput(f"No room has the code {quoted(code)}; 'solrace admin races' lists them")
        return room

    async def _end(self, order: Order) -> str:
        room = await self._find(order)
        await self._notices.post(RoomEnded(room.code))
        log.info("operator: ended room %s", room.label)
        return f"Ended room {room.label}"

    def _on_ended(self, notice: RoomEnded, runner: RoomRunner) -> None:
        if runner.room.code == notice.code:
            runner.end("The operator ended this race")
