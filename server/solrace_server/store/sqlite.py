"""Opening, migrating and checking SQLite files."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cache
from pathlib import Path

from filelock import FileLock

from solrace.errors import BadInput
from solrace_server.store.database import Damaged, Migration, Rows, Sql, StoreError, Values

log = logging.getLogger(__name__)

_TURN_SECONDS = 30
_QUICK_TO_REWRITE = 50 << 20
"""Bytes. That takes about half a second."""
_CACHE_KIB = 128
"""For each connection. The system's cache holds the rest, and is shared."""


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


def connect(path: Path | None) -> sqlite3.Connection:
    """Every transaction is on the disk by the time that it returns."""
    db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # On macOS a plain sync stops at the drive's cache.
        db.execute("PRAGMA secure_delete = ON")  # Or an erased name would stay in free pages.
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
                        migration(SqliteConnection(db))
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


class SqliteFile:
    """A database that several threads and processes write to, in turn.

    Before SQLite 3.51.3, a checkpoint on one connection that overlaps a write on another can lose
    that write. Checkpoints happen as a transaction ends, so each transaction holds a lock file.
    """

    threads = 1

    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self.path, self.rewrite_due = path, Path(f"{path}.rewrite")
        with store_errors(path), self.turn():
            with closing(open_database(path, migrations)) as db:
                if self.rewrite_due.exists():
                    self._rewrite(db)
            self.file = OpenFile(path)

    def _rewrite(self, db: sqlite3.Connection) -> None:
        log.info("rewriting %s, to clear what an erasure may have left in it", self.path)
        try:
            db.execute("VACUUM")
        except sqlite3.OperationalError as error:  # It needs room for two more copies.
            log.warning("cannot rewrite %s (%s); the next start tries again", self.path, error)
        else:
            self.rewrite_due.unlink()

    @property
    def is_large(self) -> bool:
        return self.path.stat().st_size > _QUICK_TO_REWRITE

    def after_scrubbing(self) -> str:
        return "restart the server" if self.is_large else ""

    @contextmanager
    def turn(self) -> Iterator[None]:
        threads, processes = _locks(self.path.with_name(f"{self.path.name}.lock"))
        with threads, processes.acquire(_TURN_SECONDS, poll_interval=0.005):
            yield

    def connect(self) -> Sql:
        with store_errors(self.path):
            self.file.check()
            (db := connect(self.path)).execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            return SqliteConnection(db, self)


@cache
def _locks(file: Path) -> tuple[threading.Lock, FileLock]:
    """Our own threads queue, since a lock file can only be polled."""
    return threading.Lock(), FileLock(file)


class SqliteConnection(Sql):
    def __init__(self, db: sqlite3.Connection, shared: SqliteFile | None = None) -> None:
        self._db, self._shared = db, shared

    def execute(self, sql: str, values: Values = ()) -> Rows:
        return self._db.execute(sql, values)

    def executemany(self, sql: str, rows: Iterable[Values]) -> None:
        self._db.executemany(sql, rows)

    def create(self, statements: str) -> None:
        for statement in statements.split(";"):
            self._db.execute(statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._turn(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def lock(self, *names: str, shared: Sequence[str] = ()) -> None:
        """A transaction has the whole file to itself."""

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with store_errors(self._shared.path if self._shared else None):
            if self._shared:
                self._shared.file.check()
            yield

    def scrub(self) -> None:
        """Deleted rows are zeroed, but a row that once moved to another page can leave a copy.

        Only rewriting the file clears those. Nobody can write meanwhile, so a large file waits
        until it is next opened.
        """
        if self._shared and self._shared.is_large:
            self._shared.rewrite_due.touch()
        else:
            with self._turn():
                self._db.execute("VACUUM")
        self._db.execute("PRAGMA busy_timeout = 50")
        for _ in range(600):
            with self._turn():
                busy, *_ = self.one("PRAGMA wal_checkpoint(TRUNCATE)")
            if not busy:
                return
            time.sleep(0.05)
        raise StoreError("a long read, such as a backup, keeps the database's log from emptying")

    def close(self) -> None:
        self._db.close()

    def _turn(self) -> AbstractContextManager[None]:
        return self._shared.turn() if self._shared else nullcontext()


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
