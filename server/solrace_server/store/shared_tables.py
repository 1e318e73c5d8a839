"""Makes a PostgreSQL database ready for use."""

from contextlib import closing

from solrace_server.store import archive_schema, cluster_schema
from solrace_server.store.postgres import Postgres


def open_tables(database: Postgres) -> str:
    """Gives this computer's address on the line to it, if that is a network."""
    with closing(database.connect()) as db, db.in_use(), db.transaction():
        db.lock("migrations")
        db.migrate("archive", archive_schema.POSTGRES_MIGRATIONS, first=2)
        db.migrate("cluster", cluster_schema.MIGRATIONS, first=1)
        return db.own_address()
