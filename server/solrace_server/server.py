"""Puts the parts together, starts them and stops them."""

import asyncio
import errno
import itertools
import logging
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from solrace.errors import BadInput
from solrace.protocol import FINAL_CLOSE
from solrace.text import name_key
from solrace_server import admin
from solrace_server.config import Config
from solrace_server.gateway.visitor import Visitor
from solrace_server.hub import Hub
from solrace_server.reception import token_of
from solrace_server.store.archive import Archive
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE, StoreError
from solrace_server.store.journal import Journal

log = logging.getLogger(__name__)

_HOST_QUIT = "The host has quit, and the race has ended"


class Server:
    """Use it with `async with`.

    With `owner`, a secret, it is a player's own: nobody else can open races, and a name is held
    only while it is in use. `journal` names a file in the data folder; with None, races that are
    under way live in memory alone.
    """

    def __init__(self, config: Config, owner: str = "", journal: str | None = JOURNAL_FILE) -> None:
        self.config, self._owner, self._journal = config, owner, journal
        self.port = self.metrics_port = 0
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
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._journal:
            stack.callback(self._lock(data / f"{self._journal}.lock").release)
        journal = Journal(data / self._journal if self._journal else None)
        stack.callback(journal.close)
        archive = Archive(data / ARCHIVE_FILE)
        stack.callback(archive.close)
        self.hub = hub = Hub(
            config, journal, archive, token_of(self._owner) if self._owner else b""
        )
        for name in config.casters:
            # Otherwise the first stranger to take the name would see every sealed race.
            if journal.owner(name_key(name)):
                hub.casters.add(name_key(name))
            else:
                log.warning("caster %r is ignored until they own that name and you restart", name)

        listener = await self._listen(hub)
        stack.push_async_callback(self._stop, hub, listener)
        _limit_buffers(listener)
        try:
            await hub.recover()
        except StoreError as error:
            raise BadInput(f"Cannot read the races in {data} ({error}); restore a backup") from None
        if not self._owner:
            stack.callback((await admin.listen(hub, data)).close)
            stack.callback((data / admin.KEY_FILE).unlink, missing_ok=True)
        if config.metrics_port is not None:
            from solrace_server.metrics import serve_metrics

            self.metrics_port, stop = serve_metrics(hub, config.metrics_host, config.metrics_port)
            stack.callback(stop)
        hub.spawn(hub.dealer.run())
        hub.spawn(self._keep_house(hub))
        await listener.start_serving()
        self.port = listener.sockets[0].getsockname()[1]

    def _lock(self, path: Path) -> FileLock:
        lock = FileLock(path, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            if self._owner:
                raise BadInput(self._port_in_use()) from None
            text = f"Another server is using {path.parent}; stop it, or choose another --data"
            raise BadInput(text) from None
        return lock

    def _port_in_use(self) -> str:
        return f"Port {self.config.port} is in use; choose another with --port"

    async def _listen(self, hub: Hub) -> asyncio.Server:
        config, tls = self.config, None
        if config.tls_cert:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            try:
                tls.load_cert_chain(config.tls_cert, config.tls_key or None)
            except OSError as error:
                raise BadInput(f"Cannot use the certificate {config.tls_cert}: {error}") from None
        try:
            return await asyncio.get_running_loop().create_server(
                lambda: Visitor(hub),
                *(config.host, config.port),
                backlog=4096,
                ssl=tls,
                ssl_handshake_timeout=config.limits.hello_seconds if tls else None,
                start_serving=False,
            )
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise BadInput(self._port_in_use()) from None
            text = f"Cannot listen on {config.host}:{config.port} ({error.strerror}); check --host"
            raise BadInput(text) from None

    async def _keep_house(self, hub: Hub) -> None:
        for second in itertools.count():
            await asyncio.sleep(1)
            # Writes the time, so a crash refunds at most a second; or retries after a failure.
            if hub.channels or hub.courier.failed:
                hub.journal.carry_forward()
                hub.courier.commit()
            try:
                await hub.journal.tidy()
            except StoreError as error:
                log.debug("cannot tidy the journal (%s)", error)
            if not second % 60:
                hub.doorman.sweep()

    async def _stop(self, hub: Hub, listener: asyncio.Server) -> None:
        listener.close()
        # A host who still holds a place was cut off, and will be back; one who does not has quit.
        if self._owner and not (self._journal and hub.holds_place(hub.owner)):
            hub.close_rooms(_HOST_QUIT)
            await _a_moment_for(lambda: hub.channels, seconds=5)
            for link in hub.links:
                link.dismiss(FINAL_CLOSE, _HOST_QUIT)
        await hub.stop()
        await _a_moment_for(lambda: hub.links, seconds=0.5)
        for link in list(hub.links):
            link.transport.abort()


async def _a_moment_for(unfinished: Callable[[], object], seconds: float) -> None:
    for _ in range(int(100 * seconds)):
        if unfinished():
            await asyncio.sleep(0.01)


def _limit_buffers(listener: asyncio.Server) -> None:
    """Or the kernel would hold megabytes for each client that floods us, or does not read."""
    for listening in listener.sockets:  # Connections inherit these.
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 << 10)
        if sys.platform == "linux":
            listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 64 << 10)
