"""How a connection gets its name."""

import hashlib
import hmac
import logging
import secrets
from collections.abc import Iterable

from solrace import protocol as p
from solrace.protocol import Rejected
from solrace.scoring import Player
from solrace.text import clean_name, name_key
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.store.journal import Journal

log = logging.getLogger(__name__)

_GUEST = "guest #"


def token_of(secret: str) -> bytes:
    """Secrets are long and random, so a plain hash keeps them."""
    return hashlib.sha256(secret.encode()).digest()


class Names:
    def __init__(
        self, journal: Journal, limits: RateLimits, casters: Iterable[str], owner: str
    ) -> None:
        self.owner = token_of(owner) if owner else b""
        """On a player's own server: the token of the one person who may open rooms."""
        self.casters: set[str] = set()
        self._journal, self._limits = journal, limits
        for name in casters:
            # Otherwise the first stranger to take the name would see every sealed race.
            if journal.owner(name_key(name)):
                self.casters.add(name_key(name))
            else:
                log.warning("caster %r is ignored until they own that name and you restart", name)

    def identify(self, connection: Connection, hello: p.Hello) -> None:
        if hello.version != p.VERSION:
            fix = "upgrade Solrace" if hello.version < p.VERSION else "ask its operator to upgrade"
            text = f"The server speaks protocol {p.VERSION} and you speak {hello.version}; {fix}"
            raise Rejected("version", text)
        if not hello.name.strip():
            connection.player = Player(f"{_GUEST}{secrets.randbelow(10**6):06}")
            connection.key = name_key(connection.player.name)
            return
        name = clean_name(hello.name)
        key, token = name_key(name), token_of(hello.secret)
        if len(hello.secret) < 16:
            raise Rejected("bad_request", "A secret is at least 16 characters long")
        if key.startswith(_GUEST) or key.endswith("(bot)"):
            raise Rejected("name", f"The name {name} is kept for the server's use; pick another")
        if f"name:{key}" in self._limits.bans:
            raise Rejected("banned", f"The name {name} is banned from this server")
        # On a player's own server a name is held only while it is in use, as a bot's is anywhere.
        owner = None if self.owner else self._journal.owner(key)
        if owner and not hmac.compare_digest(owner, token):
            raise Rejected("name", f"The name {name} is taken on this server; pick another")
        if not (owner or self.owner or hello.bot):
            self._limits.new_names.spend(connection.address)
            self._journal.claim(key, token)
        connection.player, connection.key, connection.token = Player(name, hello.bot), key, token
        connection.caster = key in self.casters

    def free(self, key: str) -> bool:
        """False if nobody owned the name."""
        self.casters.discard(key)
        return self._journal.free(key)
