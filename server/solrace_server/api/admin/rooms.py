"""Listing and ending open rooms."""

import logging

from msgspec import to_builtins

from solrace.errors import BadInput, quoted
from solrace.text import clean_code
from solrace_server.api.admin.channel import Action, Order
from solrace_server.rooms.notices import Notice, Notices
from solrace_server.rooms.people import everybody
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.runner import RoomRunner

log = logging.getLogger(__name__)


class RoomEnded(Notice):
    code: str


class RoomAdmin:
    def __init__(self, rooms: Registry, notices: Notices) -> None:
        self._rooms, self._notices = rooms, notices
        self.actions: dict[str, Action] = {"races": self._races, "who": self._who, "end": self._end}
        notices.on(RoomEnded, self._on_ended)

    async def _races(self, order: Order) -> object:
        return [
            to_builtins(runner.audience.listing())
            | {"log": runner.label, "address": runner.room.address}
            | {"racers": [member.player.label for member in runner.room.members.values()]}
            for runner in self._rooms
        ]

    async def _who(self, order: Order) -> object:
        """In one room, or with no code in all."""
        runners = [self._find(order.subject)] if order.subject else self._rooms
        return [
            {"code": runner.room.code, "log": runner.label, "status": status}
            | {"name": person.name, "bot": person.bot, "address": person.address}
            for runner in runners
            for status, person in everybody(runner.room, runner.audience.watchers)
        ]

    def _find(self, code: str) -> RoomRunner:
        if not (runner := self._rooms.with_code(clean_code(code))):
            raise BadInput(f"No room has the code {quoted(code)}; 'solrace admin races' lists them")
        return runner

    async def _end(self, order: Order) -> str:
        runner = self._find(order.subject)
        await self._notices.post(RoomEnded(runner.room.code))
        log.info("operator: ended room %s", runner.label)
        return f"Ended room {runner.label}"

    def _on_ended(self, notice: RoomEnded) -> None:
        if runner := self._rooms.with_code(notice.code):
            runner.end("The operator ended this race")
