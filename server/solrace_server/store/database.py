"""Opening, migrating and copying SQLite files."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from solrace.errors import BadInput

JOURNAL_FILE, ARCHIVE_FILE = "journal.db", "archive.db"


class StoreError(Exception):
    """A read or write failed; whatever it was to change is unchanged."""


Migration = str | Callable[[sqlite3.Connection], None]
"""SQL statements, or a function for what SQL cannot do."""


def open_database(
    path: Path | None, migrations: Sequence[Migration], sync: str
) -> sqlite3.Connection:
    """Open a file, or else a database in memory, and run the migrations that it has not had."""
    if path:
        path.touch(mode=0o600)  # It holds live seeds and private codes, whoever made the folder.
    try:
        db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
        _refuse_newer(db, path, len(migrations))
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA synchronous = {sync}")
        if _version(db) < len(migrations):
            with db:
                db.execute("BEGIN IMMEDIATE")  # Another process may be about to do the same.
                for migration in migrations[_version(db) :]:
                    _migrate(db, migration)
                db.execute(f"PRAGMA user_version = {len(migrations)}")
    except sqlite3.Error as error:
        raise BadInput(f"Cannot open {path}: {error}") from None
    return db


def _migrate(db: sqlite3.Connection, migration: Migration) -> None:
    if isinstance(migration, str):
        for statement in migration.split(";"):
            db.execute(statement)
    else:
        migration(db)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _refuse_newer(db: sqlite3.Connection, path: Path | None, ours: int) -> None:
    if (theirs := _version(db)) > ours:
        db.close()
        raise BadInput(
            f"{path} is from a newer Solrace (schema {theirs}; this one knows {ours}); "
            "upgrade Solrace, or use another data folder"
        )


def back_up(data: Path, copy: Path) -> None:
    """Make `copy` a data folder with all that `data` holds. Safe while a server runs."""
    if not (data / ARCHIVE_FILE).exists():
        raise BadInput(f"{data} holds no Solrace data; name the server's folder with --data")
    if copy.exists() and any(copy.iterdir()):
        raise BadInput(f"{copy} is not empty; name a new folder for the backup")
    copy.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The journal first: a race that ends in between is then in both, rather than in neither.
    for name in JOURNAL_FILE, ARCHIVE_FILE:
        if (data / name).exists():
            (copy / name).touch(mode=0o600)
            try:
                with (
                    closing(sqlite3.connect(data / name)) as source,
                    closing(sqlite3.connect(copy / name)) as target,
                ):
                    source.backup(target)
            except sqlite3.Error as error:
                raise BadInput(f"Cannot copy {data / name}: {error}") from None
