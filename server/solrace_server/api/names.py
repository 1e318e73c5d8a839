"""How a connection gets its name, and whether it gets in."""

import hashlib
import hmac
import logging
import secrets
import unicodedata
from collections.abc import Callable, Collection, Iterable

from solrace import protocol as p
from solrace.protocol import Rejected
from solrace.scoring import Player
from solrace.text import ERASED, clean_name, name_key, printable
from solrace_server.api.devices import DeviceRequests, hash_of_code
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.services import Services
from solrace_server.store.accounts import Account, NewDevice
from solrace_server.store.members import Invitation
from solrace_server.store.skeletons import all_skeletons, skeleton, usual_skeletons

log = logging.getLogger(__name__)

_GUEST, _BOT = "guest #", "(bot)"
_SHORTEST_SECRET = 16
_LONGEST_LABEL = 40
_HOW_TO_LINK = "get a link code on a device that has it, or a recovery code from the operator"


def token_of(secret: str) -> bytes:
    """Secrets are long and random, so a plain hash keeps them."""
    return hashlib.sha256(secret.encode()).digest()


class Names:
    def __init__(
        self,
        services: Services,
        devices: DeviceRequests,
        limits: RateLimits,
        owner: str,
        present: Callable[[], Collection[str]],
        members_only: bool,
    ) -> None:
        """`present` gives the names of all who are connected or hold a place in a room."""
        self.owner = token_of(owner) if owner else b""
        """On a player's own server: the token of the one person who may open rooms."""
        self.members_only = members_only and not owner
        self.casters: set[str] = set()
        self.server_id = ""
        self._accounts, self._members = services.stores.accounts, services.stores.members
        self._clock, self._devices = services.clock, devices
        self._limits, self._present = limits, present
        self._guest_key = secrets.token_bytes()

    async def start(self, casters: Iterable[str], shared_key: str = "") -> None:
        """On a server that keeps names. Those with one `shared_key` give a guest one number."""
        self._guest_key = shared_key.encode() or self._guest_key
        self.server_id = await self._accounts.server_id()
        await self._add_casters(casters)
        if self.members_only and not await self._members.everybody():
            log.warning("nobody is a member yet; see 'solrace admin invite' and 'admit'")

    async def _add_casters(self, names: Iterable[str]) -> None:
        for name in names:
            # Otherwise the first stranger to take the name would see every sealed race.
            if await self._accounts.owner(name_key(name)):
                self.casters.add(name_key(name))
            else:
                log.warning("caster %r is ignored until they own that name and you restart", name)

    async def identify(self, connection: Connection, hello: p.Hello) -> None:
        if hello.version != p.VERSION:
            fix = "upgrade Solrace" if hello.version < p.VERSION else "ask its operator to upgrade"
            text = f"The server speaks protocol {p.VERSION} and you speak {hello.version}; {fix}"
            raise Rejected("version", text)
        if not hello.name.strip():
            connection.device = await self._guests_pass(hello) if self.members_only else ""
            connection.player = Player(f"{_GUEST}{self._guest_number(hello.secret):06}")
            connection.key = name_key(connection.player.name)
            return
        name = clean_name(hello.name)
        if len(hello.secret) < _SHORTEST_SECRET:
            raise Rejected(
                "bad_request", f"A secret is at least {_SHORTEST_SECRET} characters long"
            )
        # On a player's own server a name is held only while it is in use, as a bot's is anywhere.
        if self.owner:
            self._check_among_present(name)
            key, token = name_key(name), token_of(hello.secret)
        else:
            account = await self._log_in(name, hello, connection.address)
            key, token, connection.device = account.key, account.token, account.device
            name = name if key == name_key(name) else account.name
        connection.player, connection.key, connection.token = Player(name, hello.bot), key, token
        connection.caster = key in self.casters

    def _guest_number(self, secret: str) -> int:
        """A secret keeps its number. Without our key, nobody can work out one for a given guest."""
        if len(secret) < _SHORTEST_SECRET:
            return secrets.randbelow(10**6)
        return int.from_bytes(hmac.digest(self._guest_key, secret.encode(), "sha256")) % 10**6

    async def _guests_pass(self, hello: p.Hello) -> str:
        """A member may come without their name, to watch or for an overlay."""
        while True:
            endings = self._devices.endings
            if not (id := await self._members.members_device(token_of(hello.secret))):
                if not ((invitation := await self._invitation(hello)) and invitation.watch_only):
                    raise _not_a_member(hello, invitation)
                id = invitation.id
            if endings == self._devices.endings:
                return id

    async def _log_in(self, name: str, hello: p.Hello, address: str) -> Account:
        """A returning player costs one read. Anybody else is looked up again after each change."""
        key, secret = name_key(name), token_of(hello.secret)
        link_code = hello.link_code.strip()
        while True:
            endings = self._devices.endings
            account = await self._accounts.account(key, secret)
            if f"name:{account.key if account else key}" in self._limits.bans:
                raise Rejected("banned", f"The name {name} is banned from this server")
            try:
                if link_code:
                    link_code = ""
                    await self._link(name, hello, address, known=bool(account))
                elif invitation := await self._invitation_to_use(hello, account):
                    await self._become_member(name, hello, address, account, invitation)
                elif account:
                    await self._check_spelling(name, account)
                    if endings == self._devices.endings:
                        return account
                elif hello.bot:
                    await self._check_free(name)
                    token = await self._accounts.bots_token(key, secret)
                    return Account(key, name, token, device="", member=False)
                else:
                    await self._claim(name, hello, address)
            except Rejected:
                # Another connection from this device may have taken the name, or used the code.
                if account == await self._accounts.account(key, secret):
                    raise

    async def _link(self, name: str, hello: p.Hello, address: str, known: bool) -> None:
        """A device that is `known` may be saying the same hello again, with a code that it used."""
        if not known:
            self._limits.wrong_codes.spend(address)
        linked = await self._devices.link(name_key(name), hello.link_code, self._new_device(hello))
        if not known:
            if not linked:
                text = f"That code is not for {name}, or is used up or out of date; get a new one"
                raise Rejected("not_found", text)
            self._limits.wrong_codes.refund(address)

    async def _invitation_to_use(self, hello: p.Hello, account: Account | None) -> bytes:
        """Its hash, if it would make them a member. Refuses those who have to be one and cannot."""
        if account and account.member:
            return b""
        invitation = await self._invitation(hello)
        if invitation and not invitation.watch_only:
            # With a link for several people, one SSH key could otherwise have several names.
            if await self._members.members_device(token_of(hello.secret)):
                raise Rejected("not_allowed", "You are a member under another name; use that")
            return hash_of_code(hello.invitation)
        if self.members_only:
            raise _not_a_member(hello, invitation)
        return b""

    async def _invitation(self, hello: p.Hello) -> Invitation | None:
        if not hello.invitation:
            return None
        code = hash_of_code(hello.invitation)
        return await self._members.open_invitation(code, self._clock.timestamp())

    async def _become_member(
        self, name: str, hello: p.Hello, address: str, account: Account | None, invitation: bytes
    ) -> None:
        if account:
            await self._members.accept(invitation, account.token, self._clock.timestamp())
        else:
            await self._claim(name, hello, address, invitation)

    async def _claim(
        self, name: str, hello: p.Hello, address: str, invitation: bytes = b""
    ) -> None:
        await self._check_free(name)
        self._limits.new_names.spend(address)
        await self._accounts.claim(name, self._new_device(hello), invitation)

    async def _check_free(self, name: str) -> None:
        if await self._accounts.owner(name_key(name)):
            # The first clients add to the end of this, or cut it at the semicolon.
            text = f"The name {name} is taken on this server (if it is yours, {_HOW_TO_LINK})"
            raise Rejected("name", f"{text}; pick another")
        check_new(name, await self._accounts.lookalike(name))

    async def _check_spelling(self, name: str, account: Account) -> None:
        """A few letters count as others that look nothing like them: a lunate sigma as a sigma."""
        unusual = account.key == name_key(name) and not unicodedata.is_normalized("NFKC", name)
        if unusual and not await self._accounts.lookalike(account.key):
            check_new(name, await self._accounts.lookalike(name))

    def _new_device(self, hello: p.Hello) -> NewDevice:
        label = printable(" ".join(hello.device.split()))[:_LONGEST_LABEL]
        return NewDevice(token_of(hello.secret), label, self._clock.timestamp())

    def _check_among_present(self, name: str) -> None:
        present = self._present()
        if name in present:  # Perhaps the same player, back again. Their room checks the secret.
            return
        key = name_key(name)
        others = [other for other in present if name_key(other) != key]
        taken = {each: other for other in others for each in usual_skeletons(other)}
        own = all_skeletons(name, lambda start: any(each.startswith(start) for each in taken))
        check_new(name, min((taken[each] for each in own & taken.keys()), default=None))


def _not_a_member(hello: p.Hello, invitation: Invitation | None) -> Rejected:
    """It is the same whether or not the name is taken, so a stranger learns of no member."""
    if invitation and invitation.watch_only:
        text = "That invitation is only for watching, as a guest"
    elif invitation:
        text = "That invitation is for a new member; pick a name to use it"
    elif hello.invitation:
        text = "That invitation is wrong, used up, revoked or out of date; ask for a new one"
    else:
        text = (
            "This server is for members only; ask its operator for an invitation link. "
            f"If you have a name here, {_HOW_TO_LINK}"
        )
    return Rejected("not_allowed", text)


def check_new(name: str, lookalike: str | None) -> None:
    if _looks_reserved(name):
        raise Rejected("name", f"The name {name} is kept for the server's use; pick another")
    if lookalike:
        raise Rejected("name", f"The name {name} looks too much like {lookalike}; pick another")


def _looks_reserved(name: str) -> bool:
    """Whether it could be taken for a guest's name, an erased player's or a bot's label."""
    key = name_key(name)
    for start in _GUEST, ERASED:
        starts = usual_skeletons(name) | all_skeletons(key[: len(start)], lambda _: True)
        if any(each.startswith(skeleton(start)) for each in starts):
            return True
    ends = usual_skeletons(name) | all_skeletons(key[-len(_BOT) :], lambda _: True)
    return any(each.endswith(skeleton(_BOT)) for each in ends)
