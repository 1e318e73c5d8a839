"""The operator's say over who owns a name."""

import logging
from datetime import timedelta

from solrace.errors import BadInput, quoted
from solrace.text import RECOVERY_CODE_LENGTH, in_groups, name_key, new_code
from solrace_server.api.admin.channel import Action, Order
from solrace_server.api.devices import AccessEnded, hash_of_code
from solrace_server.api.names import Names
from solrace_server.api.presence import Presence
from solrace_server.rooms.notices import Notice
from solrace_server.rooms.services import Services

log = logging.getLogger(__name__)

_FREED = "The operator has freed your name"


class NameFreed(Notice):
    key: str


class NameAdmin:
    def __init__(self, services: Services, names: Names, presence: Presence) -> None:
        self._accounts, self._devices = services.stores.accounts, services.stores.devices
        self._clock, self._notices = services.clock, services.notices
        self._names, self._presence = names, presence
        self.actions: dict[str, Action] = {"free": self._free, "recover": self._recover}
        self._notices.on(NameFreed, self._on_freed)

    async def _recover(self, order: Order) -> str:
        key, token = await self._owned(order)
        code, expires = new_code(RECOVERY_CODE_LENGTH), self._clock.timestamp(timedelta(days=1))
        await self._devices.set_recovery_code(token, hash_of_code(code), expires)
        log.info("operator: made a recovery code for %s", key)
        return (
            f"The recovery code for {key} is {in_groups(code)}. "
            "It works once, within a day, and drops the name's other devices"
        )

    async def _free(self, order: Order) -> str:
        key, token = await self._owned(order)
        devices = [each.id for each in await self._devices.of(token)]
        await self._accounts.free(key)
        await self._notices.post(NameFreed(key))
        await self._notices.post(AccessEnded(devices, _FREED))  # They may be here as guests too.
        log.info("operator: freed the name %s", key)
        return f"Freed the name {key}; whoever uses it next owns it, with its ratings"

    async def _owned(self, order: Order) -> tuple[str, bytes]:
        if not (token := await self._accounts.owner(key := name_key(order.subject))):
            raise BadInput(f"Nobody owns the name {quoted(order.subject)}")
        return key, token

    def _on_freed(self, notice: NameFreed) -> None:
        self._names.casters.discard(notice.key)
        self._presence.disconnect(lambda each: each.key == notice.key, _FREED)
