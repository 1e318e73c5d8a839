"""Listing and ending open rooms."""

import logging

from msgspec import to_builtins

from solrace.errors import BadInput, quoted
from solrace.text import clean_code
from solrace_server.api.admin.channel import Action, Order
from solrace_server.rooms.notices import Notice, Notices
from solrace_server.rooms.registry import Registry

log = logging.getLogger(__name__)


class RoomEnded(Notice):
    code: str


class RoomAdmin:
    def __init__(self, rooms: Registry, notices: Notices) -> None:
        self._rooms, self._notices = rooms, notices
        self.actions: dict[str, Action] = {"races": self._races, "end": self._end}
        notices.on(RoomEnded, self._on_ended)

    async def _races(self, order: Order) -> object:
        return [
            to_builtins(runner.audience.listing())
            | {"log": runner.label, "address": runner.room.address}
            | {"racers": [member.player.label for member in runner.room.members.values()]}
            for runner in self._rooms
        ]

    async def _end(self, order: Order) -> str:
        if not (runner := self._rooms.with_code(code := clean_code(order.subject))):
            text = f"No room has the code {quoted(order.subject)}; 'solrace admin races' lists them"
            raise BadInput(text)
        await self._notices.post(RoomEnded(code))
        log.info("operator: ended room %s", runner.label)
        return f"Ended room {runner.label}"

    def _on_ended(self, notice: RoomEnded) -> None:
        if runner := self._rooms.with_code(notice.code):
            runner.end("The operator ended this race")
