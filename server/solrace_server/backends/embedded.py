"""One server on its own data folder, in SQLite."""

import asyncio
import logging
from pathlib import Path

from solrace_server.clock import Clock
from solrace_server.rooms.group_commit import BULK_A_TURN, GroupCommit
from solrace_server.rooms.registry import Registry
from solrace_server.store.data_folder import DataFolder
from solrace_server.store.database import JOURNAL_FILE, StoreError
from solrace_server.store.journal import Journal

log = logging.getLogger(__name__)


class Embedded:
    def __init__(self, data: Path, journal: str | None, may_sleep: bool) -> None:
        self._folder, self._scans = DataFolder(data, journal), journal == JOURNAL_FILE
        self.stores, self.journal = self._folder.stores, self._folder.journal
        self.clock = Clock(self.journal.clock)
        self.commits = FileCommit(self.journal, self.clock, may_sleep)

    async def start(self, rooms: Registry, port: int) -> None:
        if recovered := self.journal.recover():
            stored = await rooms.already_stored(recovered)
            for room in recovered:
                await rooms.reopen(room, self.clock.now(), stored)
        self.clock.start()
        for runner in rooms:
            runner.act()
        if len(rooms):
            log.info("recovered %d rooms", len(rooms))

    async def run(self, rooms: Registry) -> None:
        await asyncio.gather(self._sync(rooms), *([self._folder.scan()] if self._scans else []))

    async def _sync(self, rooms: Registry) -> None:
        while True:
            await asyncio.sleep(1)
            # Writes the time, so a crash refunds at most a second; or retries after a failure.
            if len(rooms) or self.commits.failed:
                self.journal.carry_forward()
                self.commits.commit()
            if not await self.journal.sync():
                self.commits.commit()  # Fails too, which holds the races.

    def trouble(self) -> str:
        return self._folder.trouble()

    async def stop(self) -> None:
        self.commits.close()

    def close(self) -> None:
        self._folder.close()


class FileCommit(GroupCommit):
    """A commit is one write to the system's cache, so the event loop makes it itself."""

    window = 4
    failure = "The server cannot write to its disk; races are held until it can"

    def __init__(self, journal: Journal, clock: Clock, may_sleep: bool) -> None:
        super().__init__(journal, clock, may_sleep)
        self._file = journal

    def deliver(self) -> None:
        journal, urgent, bulk = self._journal, self.urgent, self.bulk
        self.ticker.run()
        self.awake, self._batch = False, len(journal.moves)
        if self.failed or ((journal.moves or journal.rooms) and not self.commit()):
            return
        while urgent:
            urgent.popleft().flush()
        for _ in range(min(len(bulk), BULK_A_TURN)):
            bulk.popleft().flush()
        if bulk or self._batch in self._busy:
            self.wake()

    def commit(self) -> bool:
        self._committed = self._clock.now()
        try:
            self._file.commit(self._committed)
        except StoreError as error:
            self._fail(error)
            return False
        if self.failed:
            self._resume()
        return True

    async def durable(self) -> None:
        while not self.commit():
            await asyncio.sleep(1)

    def close(self) -> None:
        self.urgent += self.bulk
        self.bulk.clear()
        self.deliver()
        self.commit()
        self.failed = True
        self.ticker.clear()
