"""Making a backup and bringing it back. Either way, a copy is checked before it is used.

A backup is a data folder, or a tar file of one. It has the databases and nothing else: above all
not the stock of deals, since a restore would bring back deals that have been played since.
"""

import os
import re
import shutil
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from filelock import FileLock, Timeout

from solrace.errors import BadInput
from solrace.words import counted
from solrace_server.store import archive_schema, journal_schema
from solrace_server.store.commit_log import log_files
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE, Damaged, require_driver
from solrace_server.store.pairing import is_marked, mismatch
from solrace_server.store.sqlite import check_pages, connect, refuse_newer, store_errors, version

_STORED = re.compile(r"((?:archive|journal|journal-[0-9]+)\.db)(-wal|-shm|-log[01])?")
"""A database, or one of the files that go with it."""


def back_up(data: Path, target: Path | IO[bytes], database: str = "") -> None:
    """Copy to a new folder, or as a tar file to a stream. Safe while a server runs.

    With the URL of a `database`, that is what is copied, and `data` only holds unfinished files.
    """
    if database:
        require_driver()
        from solrace_server.store.transfer import from_postgres

        data.mkdir(mode=0o700, parents=True, exist_ok=True)
    elif not _databases(data):
        raise BadInput(f"{data} holds no Solrace data; name the server's folder with --data")
    if isinstance(target, Path):
        if target.exists() and (target.is_file() or any(target.iterdir())):
            raise BadInput(f"{target} is not empty; name a new folder for the backup")
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _scratch(target if isinstance(target, Path) else data) as copy:
        fill = partial(from_postgres, database) if database else partial(_copy_live, data)
        if fault := _fault_after(partial(fill, copy), copy):
            raise BadInput(
                f"No backup was made: in {data}, {fault}. If a second try says the same, "
                "bring back your latest backup with 'solrace restore'"
            )
        if isinstance(target, Path):
            for name in _databases(copy):
                _move(name, copy, target)
        else:
            with tarfile.open(fileobj=target, mode="w|") as tar:
                for name in _databases(copy):  # The archive is last, so a short file lacks it.
                    for file in _files_of(name, copy):
                        tar.add(file, file.name)


class Restored(NamedTuple):
    holds: str
    replaced: Path | None
    """The folder that has the files which were there before, if any."""


def restore(source: Path | IO[bytes], data: Path) -> Restored:
    """From a folder or a tar file."""
    with _checked_copy(source, data) as copy, ExitStack() as locks:
        names = sorted({JOURNAL_FILE, *_databases(data), *_databases(copy)}, reverse=True)
        for name in names:
            locks.callback(_lock(data / f"{name}.lock").release)
        kept = None
        if _databases(data):
            prefix = f"replaced-{datetime.now():%Y-%m-%d}-"
            kept = Path(tempfile.mkdtemp(prefix=prefix, dir=data))
        # One database at a time: if this is cut short, the server finds a pair that it refuses.
        for name in names:
            if kept:
                _move(name, data, kept)
            _move(name, copy, data)
        holds = _describe(data)
        _give_to_owner(data)
    return Restored(holds, kept)


def restore_to_database(source: Path | IO[bytes], data: Path, url: str) -> str:
    """From a backup, or from the data folder of a server that has stopped. Says what it held."""
    require_driver()
    from solrace_server.store.transfer import to_postgres

    if isinstance(source, Path) and (lock := source / f"{JOURNAL_FILE}.lock").exists():
        _lock(lock).release()
    with _checked_copy(source, data) as copy:
        to_postgres(copy, url)
        return _describe(copy)


def _lock(file: Path) -> FileLock:
    try:
        (lock := FileLock(file, timeout=0)).acquire()
    except Timeout:
        raise BadInput(f"A server is using {file.parent}; stop it, and then restore") from None
    return lock


@contextmanager
def _checked_copy(source: Path | IO[bytes], data: Path) -> Iterator[Path]:
    if isinstance(source, Path) and _STORED.fullmatch(source.name):
        raise BadInput(f"Nothing was restored: name the backup's folder, {source.parent}")
    if isinstance(source, Path) and source.is_dir() and not _databases(source):
        raise BadInput(f"Nothing was restored: {source} is not a Solrace backup")
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _scratch(data) as copy:
        if fault := _fault_after(lambda: _unpack(source, copy), copy):
            raise BadInput(f"Nothing was restored: in the backup, {fault}; try an earlier one")
        yield copy


def _describe(data: Path) -> str:
    """What a data folder holds, so that its operator can tell whether it is the right one."""
    with store_errors(data / ARCHIVE_FILE), closing(connect(data / ARCHIVE_FILE)) as db:
        count, latest = db.execute("SELECT count(*), max(started) FROM races").fetchone()
    return f"{counted(count, 'race')}, the latest from {latest}" if count else "no races"


def _databases(folder: Path) -> list[str]:
    """Journals first: a race that ends during a backup is then in both files, not in neither."""
    found = (_STORED.fullmatch(path.name) for path in folder.glob("*"))
    return sorted({match[1] for match in found if match}, reverse=True)


def _files_of(database: str, folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob(f"{database}*") if _STORED.fullmatch(path.name))


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """On the disk where the files belong: the system's own folder may be small, or in memory."""
    with tempfile.TemporaryDirectory(prefix="unfinished-", dir=parent) as folder:
        yield Path(folder)


def _copy_live(data: Path, copy: Path) -> None:
    for name in _databases(data):
        # The commit log first: whatever leaves it meanwhile has gone into the database.
        for log in log_files(data / name):
            if log.exists() and (commits := log.read_bytes()):
                with _create(copy / log.name) as file:
                    file.write(commits)
        if not (data / name).exists():
            continue
        (copy / name).touch(mode=0o600)
        if (data / name).stat().st_size:
            with (
                store_errors(data / name),
                closing(connect(data / name)) as source,
                closing(connect(copy / name)) as target,
            ):
                source.backup(target)


def _unpack(source: Path | IO[bytes], copy: Path) -> None:
    if isinstance(source, Path) and source.is_dir():
        for name in _databases(source):
            for path in _files_of(name, source):
                with path.open("rb") as original, _create(copy / path.name) as file:
                    shutil.copyfileobj(original, file)
        return
    stream = source.open("rb") if isinstance(source, Path) else source
    try:
        with stream, tarfile.open(fileobj=stream, mode="r|*") as tar:
            for member in tar:
                name = member.name.removeprefix("./")
                if _STORED.fullmatch(name) and member.isfile() and (got := tar.extractfile(member)):
                    with _create(copy / name) as file:
                        shutil.copyfileobj(got, file)
    except tarfile.TarError as error:
        raise BadInput(f"Nothing was restored: that is not a whole backup ({error})") from None


@contextmanager
def _create(path: Path) -> Iterator[IO[bytes]]:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _fault_after(fill: Callable[[], None], copy: Path) -> str:
    """Fills a folder, and says what is wrong with the files, if anything."""
    try:
        fill()
        return _check(copy)
    except Damaged as damage:
        assert damage.path
        return f"{damage.path.name} is damaged ({damage.how})"


def _check(copy: Path) -> str:
    if not (copy / ARCHIVE_FILE).exists():
        return f"{ARCHIVE_FILE} is missing"
    for path in (copy / name for name in _databases(copy)):
        if not path.exists():
            return f"{path.name} is missing"
        with store_errors(path), closing(connect(path)) as db:
            if not version(db):
                return f"{path.name} is empty"
            schema = archive_schema if path.name == ARCHIVE_FILE else journal_schema
            refuse_newer(db, Path(path.name), schema.MIGRATIONS)
            check_pages(db, path, indexes=True)
            if path.name == ARCHIVE_FILE:
                # SQLite checks the shape of its pages, and not what they hold.
                for (record,) in db.execute("SELECT record FROM races"):
                    try:
                        zlib.decompress(record)
                    except (zlib.error, TypeError):
                        raise Damaged(path, "a race's record is unreadable") from None
    # A player's own folder has an archive and no names.
    is_a_servers = (copy / JOURNAL_FILE).exists() or is_marked(copy / ARCHIVE_FILE)
    return mismatch(copy) if is_a_servers else ""


def _move(database: str, source: Path, target: Path) -> None:
    for file in _files_of(database, source):
        file.rename(target / file.name)


def _give_to_owner(data: Path) -> None:
    """Root restores for a server that runs as another user."""
    if sys.platform != "win32" and os.geteuid() == 0:
        owner = data.stat()
        for path in data.glob("*.db*"):
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
