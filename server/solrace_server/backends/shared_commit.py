"""Group commit to PostgreSQL. The event loop goes on while a commit is on its way."""

import asyncio
import logging
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice

from solrace_server.clock import Clock
from solrace_server.net.connection import Connection
from solrace_server.rooms.group_commit import BULK_A_TURN, GroupCommit
from solrace_server.store.database import StoreError
from solrace_server.store.postgres import Postgres
from solrace_server.store.shared_journal import Batch, Fenced, SharedJournal

log = logging.getLogger(__name__)

_RETRY_SECONDS, _LONGEST_COMMIT = 0.1, 60

_Output = list[tuple[Connection, bytes]]


class SharedCommit(GroupCommit):
    window = 14
    failure = "The server cannot reach its database; races are held until it can"

    def __init__(
        self, journal: SharedJournal, database: Postgres, clock: Clock, may_sleep: bool
    ) -> None:
        super().__init__(journal, clock, may_sleep)
        self.fenced = asyncio.Event()
        self.renewed = self.steady_since = time.monotonic()
        """When the last commit began, and since when they have all gone through."""
        self._shared, self._database, self._patience = journal, database, journal.lease / 2
        self._writing: asyncio.Task[None] | None = None
        self._waiters: list[asyncio.Future[None]] = []
        self._for_watchers: dict[Connection, bytes] = {}
        """Committed, and waiting for its slice."""
        self._closed = False

    def durable(self) -> asyncio.Future[None]:
        self._waiters.append(waiter := self._loop.create_future())
        self.wake()
        return waiter

    def deliver(self) -> None:
        if self._writing or self._closed:
            return
        journal = self._shared
        self.ticker.run()
        self._batch = len(journal.moves)
        urgent, bulk = _take(self.urgent), _take(self.bulk)
        if journal.moves or journal.rooms or self._waiters:
            self.awake, self._committed, self.renewed = True, self._clock.now(), time.monotonic()
            attempt = journal.write(batch := journal.seal(self._committed))
            if self._waiters or not self._ends_within_window(attempt):
                waiters, self._waiters = self._waiters, []
                finish = self._finish(attempt, batch, urgent, bulk, waiters)
                self._writing = self._loop.create_task(finish)
                return
        self._send(urgent, bulk)

    def _ends_within_window(self, attempt: Future[None]) -> bool:
        """A busy server would sleep through the window anyway, so it spends that time here."""
        with suppress(TimeoutError):
            return self._batch in self._busy and not attempt.exception(self.window / 1000)
        return False

    async def _finish(
        self,
        attempt: Future[None],
        batch: Batch,
        urgent: _Output,
        bulk: _Output,
        waiters: list[asyncio.Future[None]],
    ) -> None:
        try:
            await self._persist(attempt, batch)
        except Fenced as why:
            log.warning("%s", why)
            self._close()
            for waiter in waiters + self._waiters:
                waiter.cancel()
            return self.fenced.set()
        if self.failed:
            self._resume()
            self.steady_since = time.monotonic()
        self._writing = None
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
        return self._send(urgent, bulk)

    async def _persist(self, attempt: Future[None], batch: Batch) -> None:
        """Try until it is written. A line that is cut and comes back at once holds no race."""
        give_up, allowed = time.monotonic() + self._patience, self._patience
        while True:
            began, stalled = time.monotonic(), self._loop.call_later(allowed, self._on_stall)
            try:
                return await asyncio.wrap_future(attempt)
            except StoreError as error:
                self.steady_since = now = time.monotonic()
                if now >= give_up:
                    self._fail(error)
                # The line may be sound, and the database only slow.
                allowed = max(allowed, min(2 * (now - began), _LONGEST_COMMIT))
            finally:
                stalled.cancel()
            await asyncio.sleep(_RETRY_SECONDS)
            attempt = self._shared.write(batch)

    def _on_stall(self) -> None:
        self._fail(StoreError(f"{self._database} does not answer"))
        self._database.interrupt()

    def _send(self, urgent: _Output, bulk: _Output) -> None:
        later = self._for_watchers
        for connection, data in urgent:
            connection.put_out(later.pop(connection, b"") + data)
        for connection, data in bulk:
            later[connection] = later.get(connection, b"") + data
        self._send_to_watchers()
        self.awake, journal = False, self._journal
        waiting = self.urgent or self.bulk or self._waiters or journal.moves or journal.rooms
        if waiting or self._batch in self._busy:
            self.wake()

    def _send_to_watchers(self) -> None:
        later = self._for_watchers
        for connection in list(islice(later, BULK_A_TURN)):
            connection.put_out(later.pop(connection))
        if later:
            self._loop.call_soon(self._send_to_watchers)

    async def close(self) -> None:
        if not (self._closed or self.failed):
            await asyncio.wait([self.durable()], timeout=self._patience)
        self._close()
        if self._writing:
            self._writing.cancel()

    def _close(self) -> None:
        self._closed = self.failed = True
        self.ticker.clear()


def _take(queue: deque[Connection]) -> _Output:
    output = [(connection, connection.take_output()) for connection in queue]
    queue.clear()
    return output
