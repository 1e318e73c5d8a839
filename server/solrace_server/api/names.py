"""How a connection gets its name."""

import hashlib
import hmac
import logging
import secrets
import unicodedata
from collections.abc import Callable, Collection, Iterable

from solrace import protocol as p
from solrace.protocol import Rejected
from solrace.scoring import Player
from solrace.text import clean_name, name_key
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.store.accounts import Accounts
from solrace_server.store.skeletons import all_skeletons, skeleton, usual_skeletons

log = logging.getLogger(__name__)

_GUEST, _BOT = "guest #", "(bot)"
_SHORTEST_SECRET = 16


def token_of(secret: str) -> bytes:
    """Secrets are long and random, so a plain hash keeps them."""
    return hashlib.sha256(secret.encode()).digest()


class Names:
    def __init__(
        self,
        accounts: Accounts,
        limits: RateLimits,
        owner: str,
        present: Callable[[], Collection[str]],
    ) -> None:
        """`present` gives the names of all who are connected or hold a place in a room."""
        self.owner = token_of(owner) if owner else b""
        """On a player's own server: the token of the one person who may open rooms."""
        self.casters: set[str] = set()
        self._accounts, self._limits, self._present = accounts, limits, present
        self._guest_key = secrets.token_bytes()

    async def add_casters(self, names: Iterable[str]) -> None:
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
            connection.player = Player(f"{_GUEST}{self._guest_number(hello.secret):06}")
            connection.key = name_key(connection.player.name)
            return
        name = clean_name(hello.name)
        key, token = name_key(name), token_of(hello.secret)
        if len(hello.secret) < _SHORTEST_SECRET:
            raise Rejected(
                "bad_request", f"A secret is at least {_SHORTEST_SECRET} characters long"
            )
        if f"name:{key}" in self._limits.bans:
            raise Rejected("banned", f"The name {name} is banned from this server")
        # On a player's own server a name is held only while it is in use, as a bot's is anywhere.
        if self.owner:
            self._check_among_present(name)
        else:
            await self._check_owner(name, token, hello.bot, connection.address)
        connection.player, connection.key, connection.token = Player(name, hello.bot), key, token
        connection.caster = key in self.casters

    def _guest_number(self, secret: str) -> int:
        """A secret keeps its number. Without our key, nobody can work out one for a given guest."""
        if len(secret) < _SHORTEST_SECRET:
            return secrets.randbelow(10**6)
        return int.from_bytes(hmac.digest(self._guest_key, secret.encode(), "sha256")) % 10**6

    async def _check_owner(self, name: str, token: bytes, bot: bool, address: str) -> None:
        """A name that nobody owns becomes theirs."""
        accounts, key = self._accounts, name_key(name)
        while not (owner := await accounts.owner(key)):
            _check_new(name, await accounts.lookalike(name))
            if bot:
                return
            self._limits.new_names.spend(address)
            if await accounts.claim(name, token):
                return
        if not hmac.compare_digest(owner, token):
            raise Rejected("name", f"The name {name} is taken on this server; pick another")
        if not unicodedata.is_normalized("NFKC", name) and not await accounts.lookalike(key):
            # A few letters count as others that look nothing like them: a lunate sigma as a sigma.
            _check_new(name, await accounts.lookalike(name))

    def _check_among_present(self, name: str) -> None:
        present = self._present()
        if name in present:  # Perhaps the same player, back again. Their room checks the secret.
            return
        key = name_key(name)
        others = [other for other in present if name_key(other) != key]
        taken = {each: other for other in others for each in usual_skeletons(other)}
        own = all_skeletons(name, lambda start: any(each.startswith(start) for each in taken))
        _check_new(name, min((taken[each] for each in own & taken.keys()), default=None))


def _check_new(name: str, lookalike: str | None) -> None:
    if _looks_reserved(name):
        raise Rejected("name", f"The name {name} is kept for the server's use; pick another")
    if lookalike:
        raise Rejected("name", f"The name {name} looks too much like {lookalike}; pick another")


def _looks_reserved(name: str) -> bool:
    """Whether it could be taken for a guest's name or a bot's label."""
    key = name_key(name)
    starts = usual_skeletons(name) | all_skeletons(key[: len(_GUEST)], lambda _: True)
    ends = usual_skeletons(name) | all_skeletons(key[-len(_BOT) :], lambda _: True)
    return any(each.startswith(skeleton(_GUEST)) for each in starts) or any(
        each.endswith(skeleton(_BOT)) for each in ends
    )
