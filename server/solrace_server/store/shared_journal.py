"""One server's journal in PostgreSQL, and the lease under which it writes.

A commit is a single statement, so a server that is paused or cut off holds no lock. It renews the
lease, and writes nothing if the server has been fenced or if the same commit has been made before.
"""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from solrace_server.logic.room import Room
from solrace_server.store.database import Sql
from solrace_server.store.journal_buffer import JournalBuffer
from solrace_server.store.postgres import Postgres
from solrace_server.store.saved_rooms import encode
from solrace_server.store.threaded import Store

_REGISTER = "INSERT INTO nodes (url, expires) VALUES (?, now() + ? * interval '1 s') RETURNING id"
_LEASE_AND_MOVES = """
    WITH lease AS (
        UPDATE nodes SET last_batch = :id, clock = :clock, last_notice = :notice,
            expires = clock_timestamp() + :lease * interval '1 s'
        WHERE id = :node AND last_batch = :id - 1 AND NOT fenced RETURNING id),
    batch AS (INSERT INTO batches SELECT id, :id, :moves FROM lease WHERE length(:moves) > 1)
"""
_COMMIT_MOVES = f"{_LEASE_AND_MOVES} SELECT 1 FROM lease"
_COMMIT_ROOMS = f"""{_LEASE_AND_MOVES},
    saved AS (
        INSERT INTO rooms
        SELECT code, id, id, first, watching, string_to_array(tags, e'\\n'), summary, state
        FROM lease, unnest(
            :codes::text[], :states::bytea[], :firsts::bigint[], :tags::text[],
            :watching::bigint[], :summaries::bytea[]
        ) AS room (code, state, first, tags, watching, summary)
        ON CONFLICT (code) DO UPDATE SET (log, first_batch, watching, tags, summary, state) = (
            excluded.log, excluded.first_batch, excluded.watching, excluded.tags,
            excluded.summary, excluded.state)),
    closed AS (DELETE FROM rooms USING lease WHERE code = ANY (:closed::text[])),
    dropped AS (
        DELETE FROM batches USING lease
        WHERE node = lease.id AND batches.id >= :dropped AND batches.id < :oldest)
    SELECT 1 FROM lease
"""
_DROP_EVERY = 1000
"""Batches, if no room has changed meanwhile."""


class Listed(NamedTuple):
    """What the other servers can find out about a room."""

    tags: list[str]
    watching: int
    summary: bytes


class Fenced(Exception):
    """The server may write no more, and must forget its rooms. The text says why."""


Batch = dict[str, Any]


class SharedJournal(JournalBuffer):
    def __init__(self, database: Postgres, lease: float) -> None:
        super().__init__(last_batch=0)
        self.node = 0
        self.last_notice = 0
        """The id of the latest notice that its rooms have acted on."""
        self.describe: Callable[[str], Listed] = lambda code: Listed([], 0, b"")
        self._store, self.lease = Store(database), lease
        self._dropped = self._looked = 0

    async def register(self, url: str) -> None:
        (self.node,) = await self._store.run(lambda db: db.one(_REGISTER, url, self.lease))

    def seal(self, now: int) -> Batch:
        """Take what has gathered. It must be written before the next batch is."""
        id = self._last_batch + 1
        moves = encode(self.moves)
        batch = {"node": self.node, "id": id, "clock": now, "lease": self.lease, "moves": moves}
        batch["notice"] = self.last_notice
        if self.rooms or id - self._looked >= _DROP_EVERY:
            batch |= self._room_changes(id)
        self._end_batch()
        return batch

    def _room_changes(self, id: int) -> Batch:
        changes, dropped = self._changes(), self._dropped
        saved = [values for kind, *values in changes if kind == "save room"]
        listed = [self.describe(code) for code, _, _ in saved]
        if id - self._looked >= _DROP_EVERY or not self._saved:
            self._looked = id
            self._dropped = min((each.first_batch for each in self._saved.values()), default=id)
        return {
            "codes": [code for code, _, _ in saved],
            "states": [state for _, state, _ in saved],
            "firsts": [first for _, _, first in saved],
            "tags": ["\n".join(each.tags) for each in listed],
            "watching": [each.watching for each in listed],
            "summaries": [each.summary for each in listed],
            "closed": [code for kind, code, *_ in changes if kind == "close room"],
            "dropped": dropped,
            "oldest": self._dropped,
        }

    def write(self, batch: Batch) -> Future[None]:
        """After a `StoreError` the outcome is unknown: call it again with the same batch."""
        return self._store.submit(lambda db: self._commit(db, batch))

    def _commit(self, db: Sql, batch: Batch) -> None:
        if db.first(_COMMIT_ROOMS if "codes" in batch else _COMMIT_MOVES, batch):
            return
        row = db.one("SELECT last_batch FROM nodes WHERE id = ? AND NOT fenced", self.node)
        if not row:
            raise Fenced("this server's lease ran out, and its rooms have gone to the others")
        if row[0] < batch["id"]:  # As after a failover to a standby that was behind.
            raise Fenced("the database has lost recent commits; races go on from those that it has")

    async def hand_over(self) -> None:
        """Give up the lease, so that the others take the rooms now."""
        sql = """
            UPDATE nodes SET fenced = true, handed_over = true, expires = now()
            WHERE id = ? AND NOT fenced
        """
        await self._store.run(lambda db: db.execute(sql, (self.node,)))

    def leave_for_others(self, db: Sql, rooms: list[Room], clock: int) -> None:
        """Store rooms as if a server had gone, so that the next one to start takes them over."""
        (self.node,) = db.one(_REGISTER, "", 0)
        for room in rooms:
            self.adopt(room)
        self._commit(db, self.seal(clock))
        db.execute("UPDATE nodes SET fenced = true WHERE id = ?", (self.node,))

    def close(self) -> None:
        self._store.close()
