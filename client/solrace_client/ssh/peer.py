"""The other end of an SSH connection: its address, its distance and its deadline."""

import asyncio
from collections.abc import Callable

import asyncssh


class Peer:
    def __init__(
        self, connection: asyncssh.SSHServerConnection, group_of: Callable[[str], str]
    ) -> None:
        self.connection = connection
        self.address: str = connection.get_extra_info("peername", ["0.0.0.0"])[0]
        self.group = group_of(self.address)
        """The address as limits count it: an IPv6 /64 is one group."""
        self._timer: asyncio.TimerHandle | None = None
        self._gone = False

    def set_deadline(self, seconds: float | None, then: Callable[[], None]) -> None:
        """A connection has one deadline at a time, or with None, none."""
        if self._timer:
            self._timer.cancel()
        if seconds is not None and not self._gone:
            self._timer = asyncio.get_running_loop().call_later(seconds, then)

    async def round_trip(self) -> None:
        """Every SSH client answers a request that it does not know. asyncssh has no public call."""
        await self.connection._make_global_request(b"keepalive@openssh.com")

    def disconnected(self) -> None:
        self._gone = True
        if self._timer:
            self._timer.cancel()
