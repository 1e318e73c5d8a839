"""The journal's tables, the changes made to them, and the steps from each format to the next."""

import sqlite3

from solrace_server.store.database import Migration
from solrace_server.store.room_upgrades import rooms_to_format_2
from solrace_server.store.skeletons import usual_skeletons

_FORMAT_1 = """
    CREATE TABLE batches (id INTEGER PRIMARY KEY, clock INTEGER NOT NULL, moves BLOB NOT NULL);
    CREATE TABLE rooms (code TEXT PRIMARY KEY, state BLOB NOT NULL, first_batch INTEGER);
    CREATE TABLE names (key TEXT PRIMARY KEY, token BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE bans (banned TEXT PRIMARY KEY) WITHOUT ROWID
"""

CHANGES = {
    "save room": "REPLACE INTO rooms VALUES (?, ?, ?)",
    "close room": "DELETE FROM rooms WHERE code = ?",
    "claim name": "REPLACE INTO names VALUES (?, ?)",
    "free name": "DELETE FROM names WHERE key = ?",
    "add skeleton": "REPLACE INTO skeletons VALUES (?, ?)",
    "drop skeletons": "DELETE FROM skeletons WHERE key = ?",
    "ban": "REPLACE INTO bans VALUES (?)",
    "unban": "DELETE FROM bans WHERE banned = ?",
}
"""The commit log names a change by its key here, so the keys are part of the format."""


def _format_2(db: sqlite3.Connection) -> None:
    rooms_to_format_2(db)
    db.execute("CREATE INDEX rooms_by_age ON rooms (first_batch)")
    db.execute(
        "CREATE TABLE skeletons (skeleton TEXT, key TEXT, PRIMARY KEY (skeleton, key)) "
        "WITHOUT ROWID"
    )
    keys = [key for (key,) in db.execute("SELECT key FROM names")]
    rows = ((skeleton, key) for key in keys for skeleton in usual_skeletons(key))
    db.executemany(CHANGES["add skeleton"], rows)


MIGRATIONS: tuple[Migration, ...] = _FORMAT_1, _format_2
