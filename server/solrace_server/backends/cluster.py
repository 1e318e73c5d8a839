"""One of several servers on a PostgreSQL database, which is all that they share."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count

from msgspec import msgpack

from solrace.errors import BadInput
from solrace.words import counted
from solrace_server.backends.shared_commit import SharedCommit
from solrace_server.clock import Clock
from solrace_server.config import Config
from solrace_server.net.listener import LOOPBACK_OF
from solrace_server.rooms.directory import Directory, RoomSummary
from solrace_server.rooms.notices import Notices
from solrace_server.rooms.registry import Registry
from solrace_server.store.database import StoreError
from solrace_server.store.nodes import Found, Node, NodeStore, Orphan
from solrace_server.store.postgres import Postgres
from solrace_server.store.shared_journal import Listed, SharedJournal
from solrace_server.store.shared_tables import open_tables
from solrace_server.store.stores import Stores

log = logging.getLogger(__name__)

_POLL_SECONDS, _RENEW_SECONDS = 0.2, 0.5
"""With a lease under 4 s they shrink with it."""
_POLLS_A_TIDY = 200
_SECONDS_BETWEEN_REPORTS = 30
_ROOMS_A_TURN = 50


class Cluster(Directory):
    clock_skew = 60

    def __init__(self, config: Config, notices: Notices, may_sleep: bool) -> None:
        self._config, self._notices, self._lease = config, notices, config.lease_seconds
        self._pace = min(1, self._lease / 4)
        self._database = database = Postgres(config.database)
        self.stores, self.store = Stores(database), NodeStore(database)
        self.journal, self.clock = SharedJournal(database, self._lease), Clock()
        self.commits = SharedCommit(self.journal, database, self.clock, may_sleep)
        self.url = self.relay_key = self.server_id = ""
        self.nodes: dict[int, Node] = {}
        self._polled = asyncio.Event()
        self._adopting = False
        """Notices wait meanwhile, or the rooms that are not open yet would miss them."""
        self._orphans = asyncio.Event()
        self._next_report: dict[str, float] = {}
        self._listed: dict[str, int] = {}
        """How many connections each room had when it was last described."""

    async def start(self, rooms: Registry, port: int) -> None:
        address = await asyncio.to_thread(open_tables, self._database)
        self.url = self._config.node_url or self._own_url(address, port)
        self.relay_key = await self.store.relay_key()
        self.server_id = await self.stores.accounts.server_id()
        earlier = await self.store.notices(0)
        self.journal.last_notice = max((id for id, _, _ in earlier), default=0)
        await self._replace_namesake()
        await self.journal.register(self.url)
        self._database.fence = f"SELECT 1 FROM nodes WHERE id = {self.node} AND NOT fenced"
        self.journal.describe = lambda code: self._describe(rooms, code)
        self._notices.forward = lambda body: self.store.post(self.node, body)
        self.clock.start()
        log.info("joined %s as %s", self._database, self.url)
        await self._poll()
        if self._orphans.is_set():
            await self._adopt(rooms)

    @property
    def node(self) -> int:
        return self.journal.node

    async def _replace_namesake(self) -> None:
        """A server with our URL is either this one before a crash, or a mistake."""
        for node in await self.store.nodes():
            if node.url == self.url and not node.fenced:
                await asyncio.sleep(quiet := 2 * self._pace * _RENEW_SECONDS)
                if not await self.store.fence_if_quiet(node.id, node.lease_left - quiet):
                    raise BadInput(
                        f"Another server has the node_url {self.url}; each needs its own"
                    )

    def _own_url(self, address: str, port: int) -> str:
        """A server that listens everywhere gives the address from which it reaches the database."""
        host = self._config.host
        if host in LOOPBACK_OF:
            host = address or LOOPBACK_OF[host]
        return self._config.own_url("ws", host, port)

    async def run(self, rooms: Registry) -> None:
        async with asyncio.TaskGroup() as jobs:
            for job in self._renew(rooms), self._watch(), self._take_over(rooms):
                jobs.create_task(job)

    def trouble(self) -> str:
        return ""

    async def stop(self) -> None:
        # If the database has lost commits, boards go back, so racers need an outage's countdown.
        if self.node and not self.commits.fenced.is_set():
            await self.commits.close()
            with suppress(StoreError, TimeoutError):  # Then the lease runs out.
                await asyncio.wait_for(self.journal.hand_over(), self._lease / 4)

    def close(self) -> None:
        self._database.interrupt()
        for part in self.stores, self.store, self.journal:
            part.close()

    # This server's lease and rooms.

    async def _renew(self, rooms: Registry) -> None:
        while True:
            await asyncio.sleep(pause := self._pace * _RENEW_SECONDS)
            self.journal.carry_forward()
            self._refresh_listings(rooms)
            if time.monotonic() - self.commits.renewed > pause / 2:
                await self.commits.durable()

    def _describe(self, rooms: Registry, code: str) -> Listed:
        if not (runner := rooms.with_code(code)):
            return Listed([], 0, b"")
        self._listed[code], summary = runner.audience.size, rooms.summary(runner)
        return Listed(rooms.tags(runner.room), summary.listing.watching, msgpack.encode(summary))

    def _refresh_listings(self, rooms: Registry) -> None:
        """Watchers come and go without changing a room."""
        listed, self._listed = self._listed, {}
        for runner in rooms:
            code, size = runner.room.code, runner.audience.size
            self._listed[code] = size
            if listed.get(code) != size:
                self.journal.rooms[code] = runner.room
                self.commits.wake()

    # The other servers.

    async def _watch(self) -> None:
        for turn in count(1):
            await asyncio.sleep(self._pace * _POLL_SECONDS)
            with suppress(StoreError):  # Commits report it.
                await self._poll()
                if not turn % _POLLS_A_TIDY:
                    await self.store.tidy()

    async def _poll(self) -> None:
        nodes = await self.store.nodes()
        # After an outage of the database every lease has run out, so give the others time.
        steady = time.monotonic() - self.commits.steady_since > self._lease / 2
        others = (each for each in nodes if each.id != self.node and not each.fenced)
        expired = any(each.lease_left < 0 for each in others)
        if expired and steady and not self.commits.failed and await self.store.fence_expired():
            nodes = await self.store.nodes()
        self.nodes = {each.id: each for each in nodes}
        if any(each.has_orphans for each in nodes):
            self._orphans.set()
        notices = await self.store.notices(self.journal.last_notice)
        for id, node, body in [] if self._adopting else notices:
            self.journal.last_notice = id
            if node != self.node:
                self._notices.receive(body)
        self._announce()

    def _announce(self) -> None:
        self._polled.set()
        self._polled.clear()

    async def _take_over(self, rooms: Registry) -> None:
        while await self._orphans.wait():
            self._orphans.clear()
            try:
                await self._adopt(rooms)
            except StoreError:
                self._orphans.set()  # Some may be ours by now, and no longer show as orphans.
                await asyncio.sleep(self._pace * _POLL_SECONDS)

    async def _adopt(self, rooms: Registry) -> None:
        await self.commits.durable()  # Until then, rooms that we took last would be read again.
        servers, self._adopting = max(1, sum(map(self.is_up, self.nodes))), True
        try:
            orphans = await self.store.claim(self.node, servers)
            stored = await rooms.already_stored(each.room for each in orphans if each.room)
            for number, orphan in enumerate(orphans, 1):
                await self._reopen(rooms, orphan, stored)
                if not number % _ROOMS_A_TURN:
                    await asyncio.sleep(0)  # Our own races go on meanwhile.
        finally:
            self._adopting = False
        if orphans:
            log.info("took over %s", counted(len(orphans), "room"))
            self._announce()

    async def _reopen(self, rooms: Registry, orphan: Orphan, stored: set[str]) -> None:
        code, room, clock, handed_over, missed = orphan
        try:
            runner = await rooms.reopen(room, clock, stored, handed_over) if room else None
        except StoreError:
            raise
        except Exception:  # It must not leave the rooms after it with no server.
            log.exception("a saved room cannot be opened, and is dropped")
            runner = None
        if not runner:
            self.journal.rooms[code] = None
            return
        self.journal.adopt(runner.room)
        for body in missed:
            self._notices.receive(body, partial(rooms.catch_up, runner))
        runner.act()

    def is_up(self, id: int) -> bool:
        """Whether a server has been heard from lately. One that is new to us has."""
        node = self.nodes.get(id)
        return not node or (not node.fenced and node.lease_left > 0.6 * self._lease)

    def report_unreachable(self, url: str, why: str) -> None:
        """Each waiting client tries five times a second, so most reports are left out."""
        if (now := time.monotonic()) >= self._next_report.get(url, now):
            self._next_report[url] = now + _SECONDS_BETWEEN_REPORTS
            text = "cannot reach the server at %s (%s); if it is running, check its node_url"
            log.warning(text, url, why)

    async def wait_for(self, id: int, arrived: Callable[[], object]) -> None:
        """Until a server is heard from or its rooms have new owners, or until `arrived`."""
        while await self._polled.wait() and not (arrived() or self.is_up(id)):
            if self.nodes[id].fenced and not self.nodes[id].has_orphans:
                return

    # Rooms on other servers.

    async def with_code(self, code: str) -> RoomSummary | None:
        return next(iter(_summaries(await self.store.with_code(code))), None)

    async def with_tag(self, tag: str, most: int | None = None) -> list[RoomSummary]:
        return _summaries(await self.store.with_tag(tag, most))


def _summaries(found: list[Found]) -> list[RoomSummary]:
    return [msgpack.decode(each.summary, type=RoomSummary) for each in found if each.summary]
