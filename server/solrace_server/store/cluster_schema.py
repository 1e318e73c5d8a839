"""The tables that only PostgreSQL has: the servers, their journals, and what passes between them.

A server is a row of `nodes` from its start to its end, and never has the same id twice. A room's
`node` owns it. Its `log` is the node whose batches have its moves: the same one, except for a
moment while it is being taken over.
"""

import secrets

from solrace_server.store.database import Migration, Sql

_FORMAT_1 = """
    CREATE TABLE nodes (
        id INTEGER PRIMARY KEY, url TEXT NOT NULL, expires TIMESTAMPTZ NOT NULL,
        fenced BOOLEAN NOT NULL DEFAULT false, handed_over BOOLEAN NOT NULL DEFAULT false,
        last_batch INTEGER NOT NULL DEFAULT 0, clock INTEGER NOT NULL DEFAULT 0,
        last_notice INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE batches (node INTEGER, id INTEGER, moves BLOB NOT NULL, PRIMARY KEY (node, id));
    CREATE TABLE rooms (
        code TEXT PRIMARY KEY, node INTEGER NOT NULL, log INTEGER NOT NULL, first_batch INTEGER,
        watching INTEGER NOT NULL, tags text[] NOT NULL, summary BLOB NOT NULL,
        state BLOB NOT NULL);
    CREATE INDEX rooms_by_node ON rooms (node);
    CREATE INDEX rooms_by_log ON rooms (log);
    CREATE INDEX rooms_by_tag ON rooms USING gin (tags) WITH (fastupdate = off);
    CREATE TABLE queues (game TEXT PRIMARY KEY, node INTEGER NOT NULL, until TIMESTAMPTZ NOT NULL);
    CREATE TABLE notices (
        id INTEGER PRIMARY KEY, node INTEGER NOT NULL, body TEXT NOT NULL,
        posted TIMESTAMPTZ NOT NULL DEFAULT now());
    CREATE TABLE relay_key (key TEXT NOT NULL)
"""


def _format_1(db: Sql) -> None:
    db.create(_FORMAT_1)
    db.execute("INSERT INTO relay_key VALUES (?)", (secrets.token_hex(),))


MIGRATIONS: tuple[Migration, ...] = (_format_1,)
