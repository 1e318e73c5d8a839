"""How the journal's commits reach the disk.

The event loop adds each to the commit log. Every second, a thread moves them into SQLite in one
synced transaction. Only that thread's connection writes or checkpoints, so the two never overlap
(before SQLite 3.51.3 that can lose a write), and new commits never wait for either.
"""

import asyncio
import sqlite3
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from solrace_server.store.commit_log import Commit, CommitLog, read_log
from solrace_server.store.database import StoreError
from solrace_server.store.journal_schema import CHANGES, MIGRATIONS
from solrace_server.store.sqlite import (
    OpenFile,
    SqliteConnection,
    open_database,
    store_errors,
)

_DROP_OLD_BATCHES = """
    DELETE FROM batches WHERE id < coalesce((SELECT min(first_batch) FROM rooms), ?)
"""


class JournalFile:
    def __init__(self, path: Path | None) -> None:
        """With no path, all is kept in memory."""
        self.path = path
        self.unsynced: list[Commit] = []
        self._log: CommitLog | None = None
        self.file: OpenFile | None = None
        self.failure: StoreError | None = None
        self._syncing = asyncio.Lock()
        self._thread = ThreadPoolExecutor(1, "journal")
        with store_errors(path), ExitStack() as stack:
            self._writer = open_database(path, MIGRATIONS)
            stack.callback(self._writer.close)
            if path:
                self.file = OpenFile(path)
                self._writer.execute("PRAGMA cache_size = -128")  # It seldom reads a page again.
                self._store(read_log(path))
                self._log = CommitLog(path)
                stack.callback(self._log.close)
            self.last_id, self.last_clock = _last_batch(self._writer)
            self._open = stack.pop_all()

    def append(self, clock: int, moves: bytes, changes: list[tuple[Any, ...]]) -> None:
        """While syncing fails this does too, or a power cut could lose any number of commits."""
        if self.failure:
            raise self.failure.with_traceback(None)
        commit = Commit(self.last_id + 1, clock, moves, changes)
        if self._log:
            try:
                self._log.append(commit)
            except OSError as error:
                raise StoreError(f"{self.path}: {error}") from error
        self.unsynced.append(commit)
        self.last_id, self.last_clock = commit.id, clock

    async def sync(self) -> None:
        """Make all commits so far safe from a power cut. A failure shows at the next `append`."""
        async with self._syncing:
            if not (commits := self.unsynced.copy()):
                return
            if self._log:
                self._log.swap()
            try:
                await asyncio.wrap_future(self._thread.submit(self._sync, commits))
            except StoreError as error:
                self.failure = error
            else:
                self.failure = None
                del self.unsynced[: len(commits)]

    async def scrub(self) -> None:
        """Leave no earlier state of any room in the files."""
        await self.sync()
        with store_errors(self.path):
            await asyncio.wrap_future(self._thread.submit(SqliteConnection(self._writer).scrub))

    def _sync(self, commits: list[Commit]) -> None:
        with store_errors(self.path):
            if self.file:
                self.file.check()
            self._store(commits)
            if self._log:
                self._log.empty_other()

    def _store(self, commits: Iterable[Commit]) -> None:
        """Skips those that are stored already, and those beyond a gap."""
        with self._writer as db:
            db.execute("BEGIN")
            (last, _), batches = _last_batch(db), []
            for id, clock, moves, changes in commits:
                if id == last + 1:
                    last = id
                    batches.append((id, clock, moves))
                    for kind, *values in changes:
                        db.execute(CHANGES[kind], values)
            db.executemany("INSERT INTO batches VALUES (?, ?, ?)", batches)
            db.execute(_DROP_OLD_BATCHES, (last,))

    def read(self, sql: str, *values: object) -> sqlite3.Cursor:
        """For recovery, before the first sync. Use it and its rows under `store_errors`."""
        return self._writer.execute(sql, values)

    def close(self) -> None:
        self._thread.shutdown()
        with self._open, suppress(StoreError):  # The log keeps them for the next start.
            self._sync(self.unsynced)
            if self._log:
                self._log.swap()
                self._sync([])


def _last_batch(db: sqlite3.Connection) -> tuple[int, int]:
    return db.execute("SELECT id, clock FROM batches ORDER BY id DESC LIMIT 1").fetchone() or (0, 0)
