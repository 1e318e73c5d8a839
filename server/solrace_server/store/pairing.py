"""A server's journal and archive are used only together.

A room's races and a player's one try at a deal begin in the journal and end in the archive. With
an empty, older or foreign partner, either file would give wrong results. So both carry a random
mark, which changes at each start and stop.
"""

import secrets
from contextlib import closing
from pathlib import Path

from solrace.errors import BadInput
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE
from solrace_server.store.sqlite import connect, store_errors, version

_UNMARKED = frozenset({""})
_CONTENT = {JOURNAL_FILE: "names", ARCHIVE_FILE: "races"}


def mismatch(data: Path) -> str:
    """Why the folder's two files cannot be used together, if they cannot. Changes neither."""
    marks = {name: _marks(data / name) for name in _CONTENT}
    if marks[JOURNAL_FILE] & marks[ARCHIVE_FILE]:
        return ""
    if all(marks.values()):
        return f"{JOURNAL_FILE} and {ARCHIVE_FILE} are from different servers or different times"
    for lost, other in (JOURNAL_FILE, ARCHIVE_FILE), (ARCHIVE_FILE, JOURNAL_FILE):
        if marks[lost]:
            continue
        # A first start that was cut short leaves one file, with nothing in it.
        emptied = (data / lost).exists()
        if _has_been_used(data / other) if marks[other] else emptied and (data / other).exists():
            return f"{lost} is {'empty' if emptied else 'missing'}"
    return ""


def check_pair(data: Path) -> None:
    if fault := mismatch(data):
        raise BadInput(
            f"In {data}, {fault}; bring back a backup with 'solrace restore', "
            "or move the .db files out of that folder to start again with no history"
        )


def is_marked(path: Path) -> bool:
    """A player's own files never are, and neither are those of the first release."""
    return bool(_marks(path) - _UNMARKED)


def renew_marks(data: Path) -> None:
    """After any of these steps the two files share a mark. Nothing else may be writing."""
    journal, archive, new = data / JOURNAL_FILE, data / ARCHIVE_FILE, {secrets.token_hex(16)}
    _set_marks(journal, new | _marks(archive))
    _set_marks(archive, new)
    _set_marks(journal, new)


def _marks(path: Path) -> frozenset[str]:
    """There are none for a file that is missing or empty."""
    if not (path.exists() and path.stat().st_size):  # SQLite would delete an empty file's log.
        return frozenset()
    with store_errors(path), closing(connect(path)) as db:
        if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'marks'").fetchall():
            return frozenset(mark for (mark,) in db.execute("SELECT mark FROM marks"))
        return _UNMARKED if version(db) else frozenset()


def _has_been_used(path: Path) -> bool:
    if is_marked(path):
        return True
    with store_errors(path), closing(connect(path)) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        table = _CONTENT[path.name]
        return table in tables and bool(db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchall())


def _set_marks(path: Path, marks: set[str]) -> None:
    with store_errors(path), closing(connect(path)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("CREATE TABLE IF NOT EXISTS marks (mark TEXT NOT NULL)")
        db.execute("DELETE FROM marks")
        db.executemany("INSERT INTO marks VALUES (?)", [(mark,) for mark in marks])
