"""Copying all that a service has stored between a data folder and PostgreSQL."""

from contextlib import closing
from pathlib import Path

from solrace.errors import BadInput
from solrace_server.store.data_folder import DataFolder
from solrace_server.store.database import JOURNAL_FILE, Sql
from solrace_server.store.nodes import read_rooms
from solrace_server.store.postgres import Postgres
from solrace_server.store.shared_journal import SharedJournal
from solrace_server.store.shared_tables import check_tables, open_tables

_IN_USE = """
    SELECT EXISTS (SELECT 1 FROM nodes WHERE NOT fenced AND expires > now()),
        EXISTS (SELECT 1 FROM races) OR EXISTS (SELECT 1 FROM names) OR EXISTS (SELECT 1 FROM rooms)
"""


def to_postgres(copy: Path, url: str) -> None:
    """All or nothing, into a database that has no players yet. Upgrades the files in `copy`."""
    open_tables(database := Postgres(url))
    with (
        closing(DataFolder(copy, JOURNAL_FILE)) as folder,
        closing(folder.database.connect()) as source,
        closing(database.connect()) as target,
        target.in_use(),
        target.long_transaction(),
    ):
        target.execute("LOCK TABLE nodes")  # A server that starts now waits.
        running, used = target.one(_IN_USE)
        if running:
            raise BadInput(f"A server is using {database}; stop them all, and then restore")
        if used:
            raise BadInput(f"Nothing was restored: {database} has data; use an empty database")
        for table, columns in _tables(source).items():
            target.fill(table, columns, source.execute(f"SELECT {columns} FROM {table}"))
        with closing(SharedJournal(database, lease=0)) as journal:
            journal.leave_for_others(target, folder.journal.recover(), folder.journal.clock)


def from_postgres(url: str, copy: Path) -> None:
    """As it was at one moment, while servers go on using it."""
    database = Postgres(url)
    with (
        closing(DataFolder(copy, JOURNAL_FILE)) as folder,
        closing(folder.database.connect()) as target,
        closing(database.connect()) as source,
        source.in_use(),
        source.long_transaction(),
    ):
        check_tables(database, source)
        orphans = read_rooms(source)
        latest = max((each.clock for each in orphans), default=0)
        for _, room, clock, *_ in orphans:
            if room:
                room.shift(latest - clock)
                folder.journal.adopt(room)
        folder.journal.commit(latest)
        with target.in_use(), target.transaction():
            for table, columns in _tables(target).items():
                marks = ", ".join("?" for _ in columns.split(","))
                rows = source.stream(f"SELECT {columns} FROM {table}")
                target.execute(f"DELETE FROM {table}")
                target.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", rows)


def _tables(archive: Sql) -> dict[str, str]:
    """Each with its columns."""
    sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'marks'"
    return {
        table: ", ".join(archive.column("SELECT name FROM pragma_table_info(?)", table))
        for table in archive.column(f"{sql} AND name NOT LIKE 'sqlite%'")
    }
