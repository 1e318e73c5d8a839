"""The operator's say over who owns a name."""

import logging

from solrace.errors import BadInput, quoted
from solrace.text import name_key
from solrace_server.api.admin.channel import Action, Order
from solrace_server.api.names import Names
from solrace_server.api.presence import Presence
from solrace_server.rooms.notices import Notice, Notices
from solrace_server.store.accounts import Accounts

log = logging.getLogger(__name__)


class NameFreed(Notice):
    key: str


class NameAdmin:
    def __init__(
        self, accounts: Accounts, names: Names, presence: Presence, notices: Notices
    ) -> None:
        self._accounts, self._names = accounts, names
        self._presence, self._notices = presence, notices
        self.actions: dict[str, Action] = {"free": self._free}
        notices.on(NameFreed, self._on_freed)

    async def _free(self, order: Order) -> str:
        if not await self._accounts.free(key := name_key(order.subject)):
            raise BadInput(f"Nobody owns the name {quoted(order.subject)}")
        await self._notices.post(NameFreed(key))
        log.info("operator: freed the name %s", key)
        return f"Freed the name {key}; whoever uses it next owns it, with its ratings"

    def _on_freed(self, notice: NameFreed) -> None:
        self._names.casters.discard(notice.key)
        why = "The operator has freed your name"
        self._presence.disconnect(lambda each: each.key == notice.key, why)
