"""What the servers on one database know of each other, and taking over from one that has gone."""

from itertools import groupby
from math import ceil
from typing import NamedTuple

from solrace_server.logic.room import Room
from solrace_server.store.database import Database, Sql
from solrace_server.store.saved_rooms import recover
from solrace_server.store.threaded import Store, reads, writes

_FEWEST_CLAIMED = 100
"""Each claim reads the old server's whole journal, so a few rooms are not worth sharing out."""
_QUEUE_SECONDS = 2
_HANDOVER_SECONDS = 2
"""Rooms that waited longer for a server had an outage, however their last one stopped."""

_FENCE = """
    UPDATE nodes SET fenced = true WHERE id IN (
        SELECT id FROM nodes WHERE expires < now() AND NOT fenced FOR UPDATE SKIP LOCKED)
"""
_ORPHANS = "FROM rooms WHERE node = ANY (ARRAY(SELECT id FROM nodes WHERE fenced))"
_CLAIM = f"""
    UPDATE rooms SET node = :node
    WHERE code = ANY (ARRAY(SELECT code {_ORPHANS} LIMIT :most FOR UPDATE SKIP LOCKED))
    AND EXISTS (SELECT 1 FROM nodes WHERE id = :node AND NOT fenced)
"""
_TIDY = """
    WITH gone AS (
        DELETE FROM nodes WHERE fenced AND expires < now() - interval '1 minute'
        AND NOT EXISTS (SELECT 1 FROM rooms WHERE node = nodes.id)
        AND NOT EXISTS (SELECT 1 FROM rooms WHERE log = nodes.id) RETURNING id),
    old AS (
        DELETE FROM notices WHERE posted < now() - interval '1 minute' AND id <= ALL (
            SELECT last_notice FROM nodes
            WHERE NOT fenced OR EXISTS (SELECT 1 FROM rooms WHERE log = nodes.id)))
    DELETE FROM batches WHERE node = ANY (ARRAY(SELECT id FROM gone))
"""
_QUEUE = """
    INSERT INTO queues VALUES (:game, :node, now() + :seconds * interval '1 s')
    ON CONFLICT (game) DO UPDATE SET node = excluded.node, until = excluded.until
    WHERE queues.until < now() OR queues.node = :node
"""


class Node(NamedTuple):
    id: int
    url: str
    lease_left: float
    fenced: bool
    has_orphans: bool


class Found(NamedTuple):
    node: int
    tags: list[str]
    summary: bytes


class Orphan(NamedTuple):
    code: str
    room: Room | None
    """None if it is unreadable."""
    clock: int
    """What its last server's clock read at its last commit."""
    handed_over: bool
    missed: list[str]
    """The notices that were posted after that commit."""


class NodeStore(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database, database.threads)

    @reads
    def relay_key(self, db: Sql) -> str:
        return str(db.one("SELECT key FROM relay_key")[0])

    @reads
    def nodes(self, db: Sql) -> list[Node]:
        sql = """
            SELECT id, url, extract(epoch FROM expires - now()), fenced,
                CASE WHEN fenced THEN EXISTS (SELECT 1 FROM rooms WHERE node = id) ELSE false END
            FROM nodes
        """
        return [Node(*row) for row in db.execute(sql)]

    # Taking over. Each step is a single statement, which holds no lock once it has returned.

    @reads
    def fence_expired(self, db: Sql) -> int:
        return db.execute(_FENCE).rowcount

    @reads
    def fence_if_quiet(self, db: Sql, node: int, lease_left: float) -> bool:
        sql = """
            UPDATE nodes SET fenced = true
            WHERE id = ? AND (fenced OR expires <= now() + ? * interval '1 s')
        """
        return db.execute(sql, (node, lease_left)).rowcount > 0

    @reads
    def claim(self, db: Sql, node: int, servers: int) -> list[Orphan]:
        """Take a share of the fenced servers' rooms. Gives all that `node` has yet to write."""
        most = max(_FEWEST_CLAIMED, ceil(db.one(f"SELECT count(*) {_ORPHANS}")[0] / servers))
        db.execute(_CLAIM, {"node": node, "most": most})
        return read_rooms(db, "node = ? AND log != node", node)

    @reads
    def tidy(self, db: Sql) -> None:
        db.execute(_TIDY)

    # Finding rooms.

    @reads
    def with_code(self, db: Sql, code: str) -> list[Found]:
        sql = "SELECT node, tags, summary FROM rooms WHERE code = ?"
        return [Found(*row) for row in db.execute(sql, (code,))]

    @reads
    def with_tag(self, db: Sql, tag: str, most: int | None) -> list[Found]:
        """The most watched first."""
        sql = """
            WITH found AS MATERIALIZED (
                SELECT node, tags, summary, watching FROM rooms WHERE tags @> ARRAY[?::text])
            SELECT node, tags, summary FROM found ORDER BY watching DESC LIMIT ?
        """
        return [Found(*row) for row in db.execute(sql, (tag, most))]

    @reads
    def queue_keeper(self, db: Sql, game: str, node: int) -> int:
        """Which server opens this game's quick races for the moment: whichever asked first."""
        db.execute(_QUEUE, {"game": game, "node": node, "seconds": _QUEUE_SECONDS})
        return int(db.one("SELECT node FROM queues WHERE game = ?", game)[0])

    # Notices.

    @writes
    def post(self, db: Sql, node: int, body: str) -> None:
        db.lock("notices")  # So that they appear in the order of their ids.
        db.execute("INSERT INTO notices (node, body) VALUES (?, ?)", (node, body))

    @reads
    def notices(self, db: Sql, after: int) -> list[tuple[int, int, str]]:
        sql = "SELECT id, node, body FROM notices WHERE id > ? ORDER BY id"
        return db.execute(sql, (after,)).fetchall()


def read_rooms(db: Sql, which: str = "true", *values: object) -> list[Orphan]:
    """Recover the rooms that meet a condition, each from the journal that has its moves."""
    found = []
    sql = f"""
        SELECT log, clock, handed_over AND expires > now() - interval '{_HANDOVER_SECONDS} s',
            last_notice, code, state, first_batch
        FROM rooms JOIN nodes ON id = log WHERE {which} ORDER BY log
    """
    for node, group in groupby(db.execute(sql, values), lambda row: row[:4]):
        log, clock, handed_over, last_notice = node
        rows = [row[4:] for row in group]
        missed = db.column("SELECT body FROM notices WHERE id > ? ORDER BY id", last_notice)
        oldest = min((first for _, _, first in rows if first), default=None)
        sql = "SELECT id, moves FROM batches WHERE node = ? AND id >= ? ORDER BY id"
        rooms = recover(rows, db.execute(sql, (log, oldest)))
        found += [Orphan(code, rooms.get(code), clock, handed_over, missed) for code, _, _ in rows]
    return found
