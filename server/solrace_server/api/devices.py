"""A name on several devices: linking one by a code, listing them and dropping one."""

import hashlib
from datetime import timedelta

from solrace import protocol as p
from solrace.errors import quoted
from solrace.protocol import Rejected, require
from solrace.text import clean_code, in_groups, new_code, ungrouped
from solrace_server.net.connection import Connection
from solrace_server.rooms.notices import Notice
from solrace_server.rooms.services import Services
from solrace_server.store.accounts import NewDevice

MOST_DEVICES = 20
MOST_MISSES = 1000
"""Wrong guesses at a link code, from all addresses together. One alone has too few to spoil it."""
_LINK_CODE_LASTS = timedelta(minutes=10)


def hash_of_code(code: str) -> bytes:
    return hashlib.sha256(ungrouped(code).encode()).digest()


class AccessEnded(Notice):
    """For devices, or for an invitation to watch."""

    ids: list[str]
    why: str


class DeviceRequests:
    def __init__(self, connections: set[Connection], services: Services) -> None:
        self.endings = 0
        """Counts the notices, so that a hello can tell that one came while it was being checked."""
        self._connections, self._devices = connections, services.stores.devices
        self._clock, self._notices = services.clock, services.notices
        self._notices.on(AccessEnded, self._on_ended)

    async def answer(self, connection: Connection, request: p.DeviceRequest) -> None:
        owned = bool(connection.token and connection.device)
        require(owned, "Only a name that you own on a lasting server has devices")
        match request:
            case p.LinkDevice():
                connection.send(await self._link_code(connection))
            case p.GetDevices():
                connection.send(await self._list(connection))
            case p.DropDevice():
                await self._drop(connection, clean_code(request.id))

    async def link(self, key: str, code: str, device: NewDevice) -> bool:
        """False if the code is no good."""
        dropped = await self._devices.link(key, hash_of_code(code), device, MOST_MISSES)
        if dropped:
            await self._notices.post(AccessEnded(dropped, "Your name was recovered elsewhere"))
        return dropped is not None

    async def _link_code(self, connection: Connection) -> p.LinkCode:
        if len(await self._devices.of(connection.token)) >= MOST_DEVICES:
            raise Rejected("limit", f"A name has at most {MOST_DEVICES} devices; drop one first")
        code, expires = new_code(), self._clock.timestamp(_LINK_CODE_LASTS)
        await self._devices.set_link_code(
            connection.token, hash_of_code(code), expires, by=connection.device
        )
        return p.LinkCode(in_groups(code), _LINK_CODE_LASTS // timedelta(milliseconds=1))

    async def _list(self, connection: Connection) -> p.DeviceList:
        stored = await self._devices.of(connection.token)
        return p.DeviceList([p.Device(*each, each.id == connection.device) for each in stored])

    async def _drop(self, connection: Connection, id: str) -> None:
        devices = (await self._list(connection)).devices
        if len(kept := [each for each in devices if each.id != id]) == len(devices):
            raise Rejected("not_found", f"None of your devices has the id {quoted(id)}")
        dropped = await self._devices.drop(connection.token, id, by=connection.device)
        require(dropped, "That is your only device; link another first")
        connection.send(p.DeviceList(kept))
        await self._notices.post(AccessEnded([id], "This device was dropped from your name"))

    def _on_ended(self, notice: AccessEnded) -> None:
        """Their places are kept, so that the owner can take them up on another device."""
        self.endings += 1
        for connection in self._connections:
            if connection.device in notice.ids:
                connection.dismiss(p.FINAL_CLOSE, notice.why)
