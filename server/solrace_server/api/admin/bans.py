"""Banning names and addresses."""

import logging
import re

from solrace.errors import BadInput, quoted
from solrace.text import name_key
from solrace_server.api.admin.channel import Action, Order
from solrace_server.api.presence import Presence
from solrace_server.net.rate_limits import address_group
from solrace_server.rooms.notices import Notice, Notices
from solrace_server.store.accounts import Accounts

log = logging.getLogger(__name__)


class BanChanged(Notice):
    banned: str
    lifted: bool


class BanAdmin:
    def __init__(
        self, accounts: Accounts, bans: set[str], presence: Presence, notices: Notices
    ) -> None:
        """`bans` is this server's copy of them."""
        self._accounts, self._bans = accounts, bans
        self._presence, self._notices = presence, notices
        self.actions: dict[str, Action] = {
            "bans": self._list,
            "ban": self._ban,
            "unban": self._unban,
        }
        notices.on(BanChanged, self._on_change)

    async def _list(self, order: Order) -> object:
        return [{"banned": each} for each in sorted(await self._accounts.bans())]

    async def _ban(self, order: Order) -> str:
        await self._accounts.ban(banned := _ban_for(order.subject))
        await self._notices.post(BanChanged(banned, lifted=False))
        log.info("operator: banned %s", banned)
        return f"Banned {banned}"

    async def _unban(self, order: Order) -> str:
        if not await self._accounts.unban(banned := _ban_for(order.subject)):
            text = f"{quoted(order.subject)} is not banned; 'solrace admin bans' lists who is"
            raise BadInput(text)
        await self._notices.post(BanChanged(banned, lifted=True))
        log.info("operator: lifted the ban on %s", banned)
        return f"Lifted the ban on {banned}"

    def _on_change(self, notice: BanChanged) -> None:
        if notice.lifted:
            self._bans.discard(notice.banned)
        else:
            self._bans.add(notice.banned)
            self._presence.disconnect(
                lambda each: notice.banned in (f"name:{each.key}", f"address:{each.address}"),
                "You are banned from this server",
            )


def _ban_for(subject: str) -> str:
    kind, _, rest = subject.strip().partition(":")
    if kind == "name":
        return f"name:{name_key(rest)}"
    try:
        address = rest if kind == "address" else subject.strip()
        return f"address:{address_group(address.removesuffix('/64'))}"
    except ValueError:
        # A slip must not ban a name instead, and leave the address free.
        if kind == "address" or re.fullmatch(r"[0-9]+(\.[0-9*]+){2,}(/[0-9]+)?|.*::.*", address):
            text = f"{quoted(address)} is not one IP address; for a name, put 'name:' before it"
            raise BadInput(text) from None
        return f"name:{name_key(subject)}"
