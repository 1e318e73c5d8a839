"""Makes a PostgreSQL database ready for use."""

from contextlib import closing

from solrace.errors import BadInput
from solrace_server.store import archive_schema, cluster_schema
from solrace_server.store.database import Sql, upsert
from solrace_server.store.postgres import Postgres

_PARTS = {
    "archive": (2, archive_schema.POSTGRES_MIGRATIONS),
    "cluster": (1, cluster_schema.MIGRATIONS),
}
"""For each: the format that its first migration makes, and its migrations."""
_OURS = {part: first + len(migrations) - 1 for part, (first, migrations) in _PARTS.items()}


def open_tables(database: Postgres) -> str:
    """Gives this computer's address on the line to it, if that is a network."""
    with closing(database.connect()) as db, db.in_use(), db.transaction():
        # Otherwise one name that the encoding lacks would make every commit fail.
        if (encoding := db.one("SHOW server_encoding")[0]) != "UTF8":
            raise BadInput(f"{database} has the encoding {encoding}; make one that has UTF8")
        db.lock("migrations")
        db.create("CREATE TABLE IF NOT EXISTS formats (part TEXT PRIMARY KEY, version INTEGER)")
        theirs = _formats(database, db)
        for part, (first, migrations) in _PARTS.items():
            for migration in migrations[theirs.get(part, first - 1) - first + 1 :]:
                migration(db)
            db.execute(upsert("formats", "part", "version"), (part, _OURS[part]))
        return db.own_address()


def check_tables(database: Postgres, db: Sql) -> None:
    """For a reader, which must change nothing under the servers that are running."""
    if not db.one("SELECT to_regclass('formats')")[0]:
        raise BadInput(f"{database} holds no Solrace data")
    if _formats(database, db) != _OURS:
        raise BadInput(
            f"{database} is from an older Solrace; use that version, or upgrade a server"
        )


def _formats(database: Postgres, db: Sql) -> dict[str, int]:
    theirs = dict(db.execute("SELECT part, version FROM formats").fetchall())
    for part, ours in _OURS.items():
        if theirs.get(part, 0) > ours:
            raise BadInput(
                f"{database} is from a newer Solrace ({part} schema {theirs[part]}; "
                f"this one knows {ours}); upgrade Solrace"
            )
    return theirs
