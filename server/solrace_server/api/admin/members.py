"""Inviting people, and deciding who is a member."""

import logging
from datetime import timedelta

from msgspec import Struct, convert

from solrace.errors import BadInput, quoted
from solrace.text import INVITATION_LENGTH, clean_code, clean_text, name_key, new_code
from solrace_server.api.admin.audit import Change
from solrace_server.api.admin.channel import Action, Order
from solrace_server.api.devices import AccessEnded, hash_of_code
from solrace_server.rooms.services import Services
from solrace_server.store.members import Invitation

log = logging.getLogger(__name__)

_MOST_USES, _MOST_DAYS = 10_000, 3650


class _Terms(Struct):
    uses: int = 1
    days: int = 7
    watch: bool = False


class MemberAdmin:
    def __init__(self, services: Services, members_only: bool, url: str) -> None:
        self._accounts, self._members = services.stores.accounts, services.stores.members
        self._clock, self._notices = services.clock, services.notices
        self._members_only, self._url = members_only, url
        self.actions: dict[str, Action] = {
            "invite": self._invite,
            "invitations": self._invitations,
            "revoke": self._revoke,
            "members": self._list,
            "admit": self._admit,
            "expel": self._expel,
        }

    async def _invite(self, order: Order) -> object:
        terms = convert(order.options, _Terms)
        if not (1 <= terms.uses <= _MOST_USES and 1 <= terms.days <= _MOST_DAYS):
            raise BadInput(f"--uses is from 1 to {_MOST_USES:,}, and --days from 1 to {_MOST_DAYS}")
        if terms.watch and terms.uses > 1:
            raise BadInput("Any number of guests can use a link for watching; leave out --uses")
        code, note = new_code(INVITATION_LENGTH), clean_text(order.subject, "A note", 100)
        expires = self._clock.timestamp(timedelta(terms.days))
        invitation = Invitation(new_code(), note, terms.watch, terms.uses, expires)
        await self._members.invite(hash_of_code(code), invitation, self._clock.timestamp())
        log.info("operator: made invitation %s", invitation.id)
        row = {"link": f"{self._url}/#invite={code}"} | _row(invitation)
        return Change([row], f"{invitation.id} {note}".strip())

    async def _invitations(self, order: Order) -> object:
        return [*map(_row, await self._members.open_invitations(self._clock.timestamp()))]

    async def _revoke(self, order: Order) -> str:
        if not await self._members.revoke(id := clean_code(order.subject)):
            text = f"No invitation has the id {quoted(order.subject)}"
            raise BadInput(f"{text}; 'solrace admin invitations' and 'members' list them")
        await self._notices.post(AccessEnded([id], "Your invitation has been revoked"))
        log.info("operator: revoked invitation %s", id)
        if not (
            used := [each for each in await self._members.everybody() if each.invitation == id]
        ):
            return f"Revoked invitation {id}"
        names = ", ".join(each.name for each in used)
        if not order.options.get("all"):
            return f"Revoked invitation {id}. Still members, unless you add --all: {names}"
        for member in used:
            await self._end_membership(member.key)
        return f"Revoked invitation {id}, and expelled {names}"

    async def _list(self, order: Order) -> object:
        return [
            {"name": name, "since": since, "invitation": invitation, "note": note}
            for _, name, since, invitation, note in await self._members.everybody()
        ]

    async def _admit(self, order: Order) -> str:
        if bool(order.words) == bool(order.options.get("all")):
            raise BadInput("'solrace admin admit' needs a NAME, or else --all")
        key = name_key(order.subject) if order.words else None
        if key is not None and not await self._accounts.owner(key):
            raise BadInput(f"Nobody owns the name {quoted(order.subject)}; send an invitation")
        count = await self._members.admit(key, self._clock.timestamp())
        log.info("operator: admitted %s", key or "the owner of every name")
        return f"Admitted {key}" if key else f"Admitted the owner of every name; {count} are new"

    async def _expel(self, order: Order) -> str:
        if not await self._end_membership(key := name_key(order.subject)):
            text = f"{quoted(order.subject)} is not a member; 'solrace admin members' lists who is"
            raise BadInput(text)
        return f"Expelled {key}, and revoked any invitation that they used"

    async def _end_membership(self, key: str) -> bool:
        if (devices := await self._members.expel(key)) is None:
            return False
        if self._members_only:
            await self._notices.post(AccessEnded(devices, "You are no longer a member here"))
        log.info("operator: expelled %s", key)
        return True


def _row(invitation: Invitation) -> dict[str, object]:
    return {
        "id": invitation.id,
        "note": invitation.note,
        "for": "watching" if invitation.watch_only else "membership",
        "uses_left": None if invitation.watch_only else invitation.uses_left,
        "expires": invitation.expires,
    }
