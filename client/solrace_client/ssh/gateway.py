"""Listening, letting connections in, and finding out whose they are."""

import asyncio
import errno
from collections import Counter
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Self

import asyncssh

from solrace.errors import BadInput
from solrace_client.ssh.identity import Identity, Keyring
from solrace_client.ssh.options import Options
from solrace_client.ssh.trust import check_trust
from solrace_client.ssh.visit import Visit
from solrace_client.ssh.workshop import Workshop

_LOGIN_SECONDS = 60
"""Time enough to read the question about a new host key, and to type a passphrase."""
_SESSION_SECONDS = 10
_GOODBYE_SECONDS = 3
_KEEPALIVE_SECONDS = 10
_INPUT_WINDOW = 1024


class Gateway:
    """Use it with `async with`. `household` gives an address as the server's limits count it."""

    def __init__(self, options: Options, household: Callable[[str], str]) -> None:
        self.options, self.household = options, household
        self.keyring = Keyring(options.data)
        self.workshop = Workshop(options.bot_races)
        self.callers: set[Caller] = set()
        self.inside = Counter[str]()
        """How many have logged in from each household."""
        self.tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        options = self.options
        try:
            self._listener = await asyncssh.listen(
                *(options.host, options.port),
                server_factory=partial(Caller, self),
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
        for caller in list(self.callers):
            caller.send_away("The gateway is stopping; connect again to resume")
        goodbyes = (caller.connection.wait_closed() for caller in self.callers)
        await asyncio.gather(self._trust, *self.tasks, *goodbyes, return_exceptions=True)
        self.workshop.close()

    def spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    def let_in(self, household: str) -> None:
        """Count a login, or raise BadInput."""
        options = self.options
        if self.inside.total() >= options.connections:
            raise BadInput(f"The gateway is full at {options.connections} (--connections)")
        if self.inside[household] >= (most := options.connections_per_address):
            raise BadInput(f"Your address has {most} connections (--connections-per-address)")
        self.inside[household] += 1


class Caller(asyncssh.SSHServer):
    """One connection, good for one session. Forwarding of every kind is refused by default."""

    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self._offered: asyncssh.SSHKey | None = None
        self._proven: asyncssh.SSHKey | None = None
        self._inside = False
        self._visit: Visit | None = None
        self._alarm: asyncio.TimerHandle | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self.connection = conn
        self.address: str = conn.get_extra_info("peername", ["0.0.0.0"])[0]
        self.household = self.gateway.household(self.address)
        self.gateway.callers.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.set_alarm(None, self.connection.abort)
        self.gateway.callers.discard(self)
        if self._inside:
            self.gateway.inside -= Counter([self.household])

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
            self.gateway.let_in(self.household)
        except BadInput as error:
            self.connection.disconnect(asyncssh.DISC_TOO_MANY_CONNECTIONS, str(error))
        else:
            self._inside = True
            self.set_alarm(_SESSION_SECONDS, self.connection.close)

    def identity(self) -> Identity:
        keyring, typed = self.gateway.keyring, self.connection.get_extra_info("username")
        if self._proven:
            return keyring.holder(typed, self._proven)
        return keyring.guest(typed, self.household)

    # The session, and its end.

    def session_requested(self) -> Visit | bool:
        if self._visit or not self._inside:
            return False
        self._visit = Visit(self)
        return self._visit

    def set_alarm(self, seconds: float | None, then: Callable[[], None]) -> None:
        """A connection has one deadline at a time, or with None, none."""
        if self._alarm:
            self._alarm.cancel()
        if seconds is not None and self in self.gateway.callers:
            self._alarm = asyncio.get_running_loop().call_later(seconds, then)

    def send_away(self, why: str) -> None:
        if self._visit:
            self._visit.end(why)
        else:
            self.connection.close()

    def hang_up_soon(self) -> None:
        self.set_alarm(_GOODBYE_SECONDS, self.connection.abort)
