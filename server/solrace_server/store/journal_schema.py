"""The journal's tables, the changes made to them, and the steps from each format to the next."""

from solrace_server.store.accounts import NewDevice, add_name
from solrace_server.store.database import Migration, Sql
from solrace_server.store.room_upgrades import rooms_to_format_2

_FORMAT_1 = """
    CREATE TABLE batches (id INTEGER PRIMARY KEY, clock INTEGER NOT NULL, moves BLOB NOT NULL);
    CREATE TABLE rooms (code TEXT PRIMARY KEY, state BLOB NOT NULL, first_batch INTEGER);
    CREATE TABLE names (key TEXT PRIMARY KEY, token BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE bans (banned TEXT PRIMARY KEY) WITHOUT ROWID
"""

CHANGES = {
    "save room": "REPLACE INTO rooms VALUES (?, ?, ?)",
    "close room": "DELETE FROM rooms WHERE code = ?",
}
"""The commit log names a change by its key here, so the keys are part of the format."""


def _format_1(db: Sql) -> None:
    db.create(_FORMAT_1)


def _format_2(db: Sql) -> None:
    """Names and bans stay until `move_accounts` has put them in the archive."""
    rooms_to_format_2(db)
    db.create("CREATE INDEX rooms_by_age ON rooms (first_batch)")


def move_accounts(journal: Sql, archive: Sql) -> None:
    """If this is cut short, it is done again."""
    if not journal.one("SELECT 1 FROM sqlite_master WHERE name = 'names'"):
        return
    with archive.transaction():
        if not archive.one("SELECT 1 FROM names UNION ALL SELECT 1 FROM bans LIMIT 1"):
            for key, token in journal.execute("SELECT key, token FROM names ORDER BY key"):
                add_name(archive, key, NewDevice(token))
            archive.executemany(
                "INSERT INTO bans VALUES (?)", journal.execute("SELECT * FROM bans")
            )
    with journal.transaction():
        journal.execute("PRAGMA secure_delete = ON")
        journal.create("DROP TABLE names; DROP TABLE bans")


MIGRATIONS: tuple[Migration, ...] = _format_1, _format_2
