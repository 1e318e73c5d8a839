"""Puts the parts together, starts them and stops them. Only this module knows them all."""

import asyncio
import itertools
import logging
from collections.abc import Sized
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from websockets.frames import CloseCode

from solrace.errors import BadInput
from solrace.protocol import FINAL_CLOSE
from solrace_server.api import admin
from solrace_server.api.daily import DailyRequests
from solrace_server.api.look_ups import LookUps
from solrace_server.api.names import Names
from solrace_server.api.rooms import RoomRequests
from solrace_server.api.session import Session, SessionContext
from solrace_server.clock import Clock
from solrace_server.config import Config
from solrace_server.deals.dealer import Dealer
from solrace_server.net.connection import Connection
from solrace_server.net.fair_reads import FairReads
from solrace_server.net.listener import listen, port_in_use
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.group_commit import CANNOT_WRITE, GroupCommit
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services
from solrace_server.store.archive import Archive
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE, StoreError
from solrace_server.store.journal import Journal
from solrace_server.tasks import Tasks
from solrace_server.workers import Workers

log = logging.getLogger(__name__)

_HOST_QUIT = "The host has quit, and the race has ended"


class Server:
    """Use it with `async with`.

    With `owner`, a secret, it is a player's own: nobody else can open rooms, and a name is held
    only while it is in use. `journal` names a file in the data folder; with None, open rooms live
    in memory alone. `own_loop` says that nothing else runs on the event loop.
    """

    def __init__(
        self,
        config: Config,
        owner: str = "",
        journal: str | None = JOURNAL_FILE,
        own_loop: bool = False,
    ) -> None:
        self.config, self._owner, self._journal_file = config, owner, journal
        self._own_loop = own_loop
        self.port = self.metrics_port = 0
        self.connections: set[Connection] = set()
        self._running = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await self._start(stack)
            self._running = stack.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._running.aclose()

    async def _start(self, stack: AsyncExitStack) -> None:
        config, data = self.config, Path(self.config.data).expanduser()
        self._open_stores(stack, data)
        self.workers = Workers()
        stack.push_async_callback(self.workers.close)
        context = self._assemble(data)
        listener = await listen(config, lambda: Session(context))
        stack.push_async_callback(self._stop, listener)
        try:
            await self.rooms.recover()
        except StoreError as error:
            raise BadInput(f"Cannot read the races in {data} ({error}); restore a backup") from None
        if not self._owner:
            commands = admin.Admin(
                self.rooms, self._names, self.journal, self._limits.bans, self.connections
            )
            stack.callback((await admin.listen(commands, data)).close)
            stack.callback((data / admin.KEY_FILE).unlink, missing_ok=True)
        if config.metrics_port is not None:
            from solrace_server.api.metrics import ServerMetrics, serve_metrics

            metrics = ServerMetrics(self.connections, self.rooms, self._services)
            self.metrics_port, stop = serve_metrics(
                metrics, config.metrics_host, config.metrics_port
            )
            stack.callback(stop)
        self._tasks.spawn(self.dealer.run())
        self._tasks.spawn(self._maintain())
        if not self._owner:
            self._tasks.spawn(context.daily.deal_ahead())
        await listener.start_serving()
        self.port = listener.sockets[0].getsockname()[1]

    def _open_stores(self, stack: AsyncExitStack, data: Path) -> None:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._journal_file:
            stack.callback(self._lock(data / f"{self._journal_file}.lock").release)
        self.journal = Journal(data / self._journal_file if self._journal_file else None)
        stack.callback(self.journal.close)
        self.archive = Archive(data / ARCHIVE_FILE)
        stack.callback(self.archive.close)

    def _lock(self, path: Path) -> FileLock:
        lock = FileLock(path, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            if self._owner:
                raise port_in_use(self.config.port) from None
            text = f"Another server is using {path.parent}; stop it, or choose another --data"
            raise BadInput(text) from None
        return lock

    def _assemble(self, data: Path) -> SessionContext:
        config, journal = self.config, self.journal
        self.clock = clock = Clock(journal.clock)
        self.commits = GroupCommit(journal, clock, self._own_loop, self._on_write_failure)
        self.dealer, self._tasks = Dealer(self.workers, data / "stock"), Tasks()
        self._services = services = Services(
            clock, journal, self.archive, self.commits, self.dealer, self.workers, self._tasks
        )
        self.rooms = rooms = Registry(config, services)
        self._limits = limits = RateLimits(config, journal.bans())
        self._names = names = Names(journal, limits, config.casters, self._owner)
        requests = RoomRequests(rooms, names, limits, clock)
        return SessionContext(
            config=config,
            clock=clock,
            tasks=self._tasks,
            commits=self.commits,
            connections=self.connections,
            limits=limits,
            reads=FairReads(),
            rooms=rooms,
            names=names,
            requests=requests,
            daily=DailyRequests(rooms, requests, services),
            look_ups=LookUps(rooms, names, limits, services),
        )

    async def _maintain(self) -> None:
        for second in itertools.count():
            await asyncio.sleep(1)
            # Writes the time, so a crash refunds at most a second; or retries after a failure.
            if len(self.rooms) or self.commits.failed:
                self.journal.carry_forward()
                self.commits.commit()
            try:
                await self.journal.tidy()
            except StoreError as error:
                log.debug("cannot tidy the journal (%s)", error)
            if not second % 60:
                self._limits.sweep()

    def _on_write_failure(self) -> None:
        self._drop_everybody(CloseCode.TRY_AGAIN_LATER, CANNOT_WRITE)
        self.rooms.hold_races()

    def _drop_everybody(self, code: CloseCode, why: str) -> None:
        for connection in list(self.connections):
            connection.drop(code, why)

    async def _stop(self, listener: asyncio.Server) -> None:
        """Every room stays in the journal as it is, unless the server's owner has quit."""
        listener.close()
        if self._owner and not (self._journal_file and self._owner_holds_a_place()):
            for runner in self.rooms:
                runner.end(_HOST_QUIT)
            await _until_empty(self.rooms, seconds=5)
            for connection in self.connections:
                connection.dismiss(FINAL_CLOSE, _HOST_QUIT)
        self.clock.stop()
        self.commits.close()
        for runner in self.rooms:
            runner.suspend()
        self._drop_everybody(CloseCode.SERVICE_RESTART, "The server is stopping")
        await self._tasks.cancel()
        await _until_empty(self.connections, seconds=0.5)
        for connection in list(self.connections):
            connection.transport.abort()

    def _owner_holds_a_place(self) -> bool:
        """If so they were cut off, and will be back."""
        members = (member for runner in self.rooms for member in runner.room.members.values())
        return any(member.token == self._names.owner for member in members)


async def _until_empty(collection: Sized, seconds: float) -> None:
    for _ in range(int(100 * seconds)):
        if len(collection):
            await asyncio.sleep(0.01)
