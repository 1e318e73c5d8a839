"""The journal's tables, and the steps from each released format to the next."""

from solrace_server.store.database import Migration
from solrace_server.store.room_upgrades import rooms_to_format_2

_FORMAT_1 = """
    CREATE TABLE batches (id INTEGER PRIMARY KEY, clock INTEGER NOT NULL, moves BLOB NOT NULL);
    CREATE TABLE rooms (code TEXT PRIMARY KEY, state BLOB NOT NULL, first_batch INTEGER);
    CREATE TABLE names (key TEXT PRIMARY KEY, token BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE bans (banned TEXT PRIMARY KEY) WITHOUT ROWID
"""


MIGRATIONS: tuple[Migration, ...] = _FORMAT_1, rooms_to_format_2
