"""What the rest of the server needs of either backend."""

from typing import Protocol

from solrace_server.clock import Clock
from solrace_server.rooms.group_commit import GroupCommit
from solrace_server.rooms.registry import Registry
from solrace_server.store.journal_buffer import JournalBuffer
from solrace_server.store.stores import Stores


class Backend(Protocol):
    @property
    def stores(self) -> Stores: ...

    @property
    def journal(self) -> JournalBuffer: ...

    @property
    def commits(self) -> GroupCommit: ...

    @property
    def clock(self) -> Clock: ...

    async def start(self, rooms: Registry, port: int) -> None:
        """Bring back the rooms that are waiting for a server, and start the clock."""

    async def run(self, rooms: Registry) -> None:
        """Its upkeep, until it is cancelled."""

    def trouble(self) -> str:
        """Why it needs the operator, if it does. Anybody may read this."""

    async def stop(self) -> None:
        """Commit and send all that is left, and nothing after that."""

    def close(self) -> None: ...
