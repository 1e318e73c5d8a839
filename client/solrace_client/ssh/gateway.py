"""Listening, letting connections in, and finding out whose they are."""

import asyncio
import errno
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, Self

import asyncssh

from solrace.errors import BadInput
from solrace.text import name_key
from solrace_client.ssh.guests import Guests
from solrace_client.ssh.identity import Identity, Keyring
from solrace_client.ssh.options import Options
from solrace_client.ssh.peer import Peer
from solrace_client.ssh.session import Services, TerminalSession
from solrace_client.ssh.trust import check_trust
from solrace_client.ssh.workers import Workers

_LOGIN_SECONDS = 60
"""Time enough to read the question about a new host key, and to type a passphrase."""
_SESSION_SECONDS = 10
_KEEPALIVE_SECONDS = 10
_INPUT_WINDOW = 1024


class Gateway:
    """Use it with `async with`. `group_of` gives an address as the server's limits count it."""

    def __init__(self, options: Options, group_of: Callable[[str], str]) -> None:
        self.options, self.group_of = options, group_of
        self.keyring = Keyring(options.data)
        self.reviews, self.hints = Workers(), Workers()
        self.guests = Guests(remembered=10 * options.connections)
        self.logins: set[Login] = set()
        self.logged_in = Counter[str]()
        """How many have logged in from each group of addresses."""
        self.tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        options = self.options
        try:
            self._listener = await asyncssh.listen(
                *(options.host, options.port),
                server_factory=partial(Login, self),
                server_host_keys=[self.keyring.host_key],
                # Those who have yet to log in are bounded apart, so they can be told why not.
                max_startups=2 * options.connections,
                per_source_max_startups=options.connections_per_address + 1,
                per_source_net_block_size=(32, 64),
                login_timeout=_LOGIN_SECONDS,
                keepalive_interval=_KEEPALIVE_SECONDS,
                window=_INPUT_WINDOW,
                errors="replace",
                line_editor=False,
                agent_forwarding=False,
                compression_algs=["none"],
                gss_host=None,
                x509_trusted_certs=None,
            )
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise BadInput(
                    f"Port {options.port} is in use; choose another with --port"
                ) from None
            raise BadInput(f"Cannot listen on {options.host}; check --host") from None
        self.port = self._listener.get_port()
        self.ssh_command = options.ssh_command(self.port)
        self._trust = asyncio.create_task(check_trust(options.server))
        return self

    async def __aexit__(self, *error: object) -> None:
        self._listener.close()
        self._trust.cancel()
        for login in list(self.logins):
            login.end("The gateway is stopping; connect again to resume")
        closing = (login.connection.wait_closed() for login in self.logins)
        await asyncio.gather(self._trust, *self.tasks, *closing, return_exceptions=True)
        self.reviews.close()
        self.hints.close()

    def spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    def admit(self, group: str) -> None:
        """Count a login, or raise BadInput."""
        options = self.options
        if self.logged_in.total() >= options.connections:
            raise BadInput(f"The gateway is full at {options.connections} (--connections)")
        if self.logged_in[group] >= (most := options.connections_per_address):
            raise BadInput(f"Your address has {most} connections (--connections-per-address)")
        self.logged_in[group] += 1


class Login(asyncssh.SSHServer):
    """One connection, good for one session. Forwarding of every kind is refused by default."""

    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self._offered: asyncssh.SSHKey | None = None
        self._proven: asyncssh.SSHKey | None = None
        self._logged_in = False
        self._session: TerminalSession | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self.connection = conn
        self._peer = Peer(conn, self.gateway.group_of)
        self.gateway.logins.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._peer.disconnected()
        self.gateway.logins.discard(self)
        if self._logged_in:
            self.gateway.logged_in -= Counter([self._peer.group])

    # Logging in. Any key will do, and `ssh` tries keys before it tries without.

    def public_key_auth_supported(self) -> bool:
        return True

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """Called before any signature is checked: so far, this could be anybody's key."""
        self._offered = key
        return True

    def kbdint_auth_supported(self) -> bool:
        return True

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        """The way in for a guest, who is asked nothing."""
        self._offered = None
        return True

    def auth_completed(self) -> None:
        self._proven = self._offered
        try:
            self.gateway.admit(self._peer.group)
        except BadInput as error:
            self.connection.disconnect(asyncssh.DISC_TOO_MANY_CONNECTIONS, str(error))
        else:
            self._logged_in = True
            self._peer.set_deadline(_SESSION_SECONDS, self.connection.close)

    @asynccontextmanager
    async def identity(self) -> AsyncIterator[Identity]:
        keyring, typed = self.gateway.keyring, self.connection.get_extra_info("username")
        if self._proven:
            yield keyring.holder(typed, self._proven)
        else:
            group = self._peer.group
            async with self.gateway.guests.number((group, name_key(typed)), self._peer) as number:
                yield keyring.guest(typed, group, number)

    # The session, and its end.

    def session_requested(self) -> TerminalSession | bool:
        if self._session or not self._logged_in:
            return False
        gateway = self.gateway
        services = Services(
            gateway.options,
            gateway.reviews,
            gateway.hints,
            gateway.guests,
            gateway.ssh_command,
            gateway.spawn,
        )
        self._session = TerminalSession(services, self._peer, self.identity)
        return self._session

    def end(self, why: str) -> None:
        if self._session:
            self._session.end(why)
        else:
            self.connection.close()
