"""Puts the parts together, starts them and stops them."""

import asyncio
import itertools
from collections.abc import Sized
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import Timeout
from websockets.frames import CloseCode

from solrace.errors import BadInput
from solrace.protocol import FINAL_CLOSE, Problem
from solrace_server.api import admin
from solrace_server.api.admin.channel import Action
from solrace_server.api.assembly import Api
from solrace_server.api.session import Session
from solrace_server.backends.base import Backend
from solrace_server.backends.embedded import Embedded
from solrace_server.config import Config
from solrace_server.deals.dealer import Dealer
from solrace_server.net.listener import Listener, port_in_use
from solrace_server.rooms.directory import Directory
from solrace_server.rooms.notices import Notices
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services
from solrace_server.store.database import JOURNAL_FILE, Damaged, StoreError, require_driver
from solrace_server.tasks import Tasks
from solrace_server.workers import Workers

if TYPE_CHECKING:  # A lone server never loads this.
    from solrace_server.backends.cluster import Cluster

_HOST_QUIT = "The host has quit, and the race has ended"
_REMINDER_SECONDS = 5
"""A client shows a problem for only a little longer than this."""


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
        self.cluster: Cluster | None = None
        self._notices, self._running = Notices(), AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            try:
                await self._start(stack)
            except StoreError as error:
                text = str(error) if isinstance(error, Damaged) else f"Cannot use {error}"
                raise BadInput(text) from None
            self._running = stack.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._running.aclose()

    async def _start(self, stack: AsyncExitStack) -> None:
        config, data = self.config, Path(self.config.data).expanduser()
        self._open_backend(data)
        stack.callback(self._backend.close)
        self.workers = Workers()
        stack.push_async_callback(self.workers.close)
        self._assemble(data)
        listener = Listener(config, lambda: Session(self.api.context))
        self.port = await listener.bind()
        stack.push_async_callback(self._stop, listener)
        # First, since their handlers must hear of every notice from the start.
        actions = {} if self._owner else self.api.admin_actions(self._site())
        await self._backend.start(self.rooms, self.port)
        self._tasks.spawn(self._backend.run(self.rooms))
        if not self._owner:
            await self.api.load()
            await self._serve_operator(stack, data, actions)
        if config.metrics_port is not None:
            from solrace_server.api.metrics import ServerMetrics, serve_metrics

            metrics = ServerMetrics(self.connections, self.rooms, self._services, self._trouble)
            name = self.cluster.url if self.cluster else ""
            self.metrics_port, stop = serve_metrics(
                metrics, name, config.metrics_host, config.metrics_port
            )
            stack.callback(stop)
        self._tasks.spawn(self.dealer.run())
        self._tasks.spawn(self._maintain())
        await listener.start()
        if not self._owner:
            for job in self.api.background_jobs():
                self._tasks.spawn(job)

    def _open_backend(self, data: Path) -> None:
        self._backend: Backend
        try:
            if self.config.database:
                self._backend = self.cluster = self._join_cluster(data)
            else:
                self._backend = Embedded(data, self._journal_file, self._own_loop)
        except Timeout:
            if self._owner:
                raise port_in_use(self.config.port) from None
            text = f"Another server is using {data}; stop it, or choose another --data"
            raise BadInput(text) from None
        backend = self._backend
        self.journal, self.commits, self.clock = backend.journal, backend.commits, backend.clock
        self.stores, self.archive = backend.stores, backend.stores.archive
        self.commits.on_failure = self._on_write_failure

    def _join_cluster(self, data: Path) -> "Cluster":
        require_driver()
        from solrace_server.backends.cluster import Cluster

        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Cluster(self.config, self._notices, self._own_loop)

    def _assemble(self, data: Path) -> None:
        config = self.config
        self.dealer, self._tasks = Dealer(self.workers, data / "stock"), Tasks()
        self._services = services = Services(
            *(self.clock, self.journal, self.stores, self._notices),
            *(self.commits, self.dealer, self.workers, self._tasks),
            has_webhook=bool(config.webhook),
        )
        self.rooms = Registry(config, services, self.cluster or Directory())
        self.api = Api(config, services, self.rooms, self._owner, self.cluster, self._trouble)
        self.connections = self.api.connections

    def _site(self) -> str:
        config = self.config
        return config.public_url or config.own_url("http", config.host, self.port)

    async def _serve_operator(
        self, stack: AsyncExitStack, data: Path, actions: dict[str, Action]
    ) -> None:
        key_file = data / (f"{admin.KEY_FILE}-{self.port}" if self.cluster else admin.KEY_FILE)
        stack.callback((await admin.listen(actions, key_file)).close)
        stack.callback(key_file.unlink, missing_ok=True)

    async def _maintain(self) -> None:
        failing_for = 0
        for second in itertools.count():
            await asyncio.sleep(1)
            failing_for = failing_for + 1 if self.stores.cannot_store_results else 0
            if self._owner and (damage := self.stores.damage):
                self._tell_of_damage(damage)
            elif failing_for % _REMINDER_SECONDS == 1:
                self._tell_why_results_wait()
            if not second % 60:
                self.api.limits.sweep()

    def _trouble(self) -> str:
        if trouble := self._backend.trouble():
            return trouble
        if self.stores.cannot_store_results:
            return "The server cannot store results; its log says why"
        return self.commits.failure if self.commits.failed else ""

    def _tell_of_damage(self, damage: Damaged) -> None:
        """A player sees no log and no health check, and would wait for results for ever."""
        fix = f"Move the damaged {damage.path} away, or use 'solrace restore'"
        for connection in self.connections:
            is_owner = connection.token == self.api.names.owner
            connection.dismiss(FINAL_CLOSE, fix if is_owner else "The host's files are damaged")

    def _tell_why_results_wait(self) -> None:
        """Nobody is sent away, because the results come as soon as a write succeeds."""
        for runner in self.rooms:
            for connection in runner.audience.everybody() if runner.saving else []:
                why = "The server cannot store the results, and keeps trying."
                if self._owner and connection.token == self.api.names.owner:
                    why += f" Check that {self.config.data} has space and can be written."
                connection.send(Problem("unavailable", why))

    def _on_write_failure(self, since: int) -> None:
        self._drop_everybody(CloseCode.TRY_AGAIN_LATER, self.commits.failure)
        self.rooms.hold_races(since)

    def _drop_everybody(self, code: CloseCode, why: str) -> None:
        for connection in list(self.connections):
            connection.drop(code, why)

    async def _stop(self, listener: Listener) -> None:
        """Every room stays in the journal as it is, unless the server's owner has quit."""
        listener.close()
        if self._owner and not (self._journal_file and self._owner_holds_a_place()):
            for runner in self.rooms:
                runner.end(_HOST_QUIT)
            await _until_empty(self.rooms, seconds=5)
            for connection in self.connections:
                connection.dismiss(FINAL_CLOSE, _HOST_QUIT)
        self.clock.stop()
        await self._backend.stop()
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
        return any(member.token == self.api.names.owner for member in members)


async def _until_empty(collection: Sized, seconds: float) -> None:
    for _ in range(int(100 * seconds)):
        if len(collection):
            await asyncio.sleep(0.01)
