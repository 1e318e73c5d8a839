"""Makes a PostgreSQL database ready for use."""

from contextlib import closing

from solrace.errors import BadInput
from solrace_server.store import archive_schema, cluster_schema
from solrace_server.store.postgres import Postgres


def open_tables(database: Postgres, create: bool = True) -> str:
    """Gives this computer's address on the line to it, if that is a network."""
    with closing(database.connect()) as db, db.in_use(), db.transaction():
        # Otherwise one name that the encoding lacks would make every commit fail.
        if (encoding := db.one("SHOW server_encoding")[0]) != "UTF8":
            raise BadInput(f"{database} has the encoding {encoding}; make one that has UTF8")
        db.lock("migrations")
        if not (create or db.one("SELECT to_regclass('formats')")[0]):
            raise BadInput(f"{database} holds no Solrace data")
        db.migrate("archive", archive_schema.POSTGRES_MIGRATIONS, first=2)
        db.migrate("cluster", cluster_schema.MIGRATIONS, first=1)
        return db.own_address()
