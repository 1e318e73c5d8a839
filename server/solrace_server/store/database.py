"""Opening, migrating and checking SQLite files."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from solrace.errors import BadInput

JOURNAL_FILE, ARCHIVE_FILE = "journal.db", "archive.db"


class StoreError(Exception):
    """A read or write failed; whatever it was to change is unchanged."""


class Damaged(StoreError):
    """A file is not as it was written, so trying again will not help."""

    def __init__(self, path: Path | None, how: object) -> None:
        super().__init__(
            f"{path} is damaged ({how}); bring back a backup with 'solrace restore', "
            "or move the .db files out of its folder to start again with no history"
        )
        self.path, self.how = path, how


@contextmanager
def store_errors(path: Path | None) -> Iterator[None]:
    """Turns SQLite's errors and the system's into ours, which name the file."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        foreign = str(error).startswith("no such table")  # Such as the other of our two files.
        if foreign or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(path, error) from error
        raise StoreError(f"{path}: {error}") from error


Migration = str | Callable[[sqlite3.Connection], None]
"""SQL statements, or a function for what SQL cannot do."""


def connect(path: Path | None) -> sqlite3.Connection:
    """Every transaction is on the disk by the time that it returns."""
    db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # On macOS a plain sync stops at the drive's cache.
    except sqlite3.Error:
        db.close()
        raise
    return db


def open_database(path: Path | None, migrations: Sequence[Migration]) -> sqlite3.Connection:
    """Open a file, or else a database in memory, and run the migrations that it has not had."""
    with store_errors(path):
        if path:
            path.touch(mode=0o600)  # It holds live seeds and private codes, in any folder.
        db = connect(path)
        try:
            refuse_newer(db, path, migrations)
            db.execute("PRAGMA journal_mode = WAL")
            if version(db) < len(migrations):
                with db:
                    db.execute("BEGIN IMMEDIATE")  # Another process may be about to do the same.
                    for migration in migrations[version(db) :]:
                        _migrate(db, migration)
                    db.execute(f"PRAGMA user_version = {len(migrations)}")
        except BaseException:
            db.close()
            raise
    return db


class OpenFile:
    """SQLite goes on writing to a file that has been deleted or emptied, and all that is lost."""

    def __init__(self, path: Path) -> None:
        self._path, self._inode = path, path.stat().st_ino
        self._damage: Damaged | None = None

    def check(self) -> None:
        """Once it has failed it always does, since SQLite may fill an emptied file in part."""
        if not self._damage:
            try:
                found = self._path.stat()
            except FileNotFoundError:
                found = None
            if found and found.st_ino == self._inode and found.st_size:
                return
            self._damage = Damaged(self._path, "it was deleted, replaced or emptied while in use")
        raise self._damage.with_traceback(None)


def _migrate(db: sqlite3.Connection, migration: Migration) -> None:
    if isinstance(migration, str):
        for statement in migration.split(";"):
            db.execute(statement)
    else:
        migration(db)


def version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def refuse_newer(db: sqlite3.Connection, path: Path | None, ours: Sequence[Migration]) -> None:
    if (theirs := version(db)) > len(ours):
        raise BadInput(
            f"{path} is from a newer Solrace (schema {theirs}; this one knows {len(ours)}); "
            "upgrade Solrace, or use another data folder"
        )


def check_pages(db: sqlite3.Connection, path: Path, indexes: bool) -> None:
    """Reads the whole file. With `indexes` it also compares them with their tables, slowly."""
    with store_errors(path):
        (found,) = db.execute(f"PRAGMA {'integrity' if indexes else 'quick'}_check(1)").fetchone()
    if found != "ok":
        raise Damaged(path, found.splitlines()[-1])
