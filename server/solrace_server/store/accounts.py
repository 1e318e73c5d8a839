"""Who owns which name, and who is banned."""

from solrace.text import name_key
from solrace_server.store.database import Database, Sql
from solrace_server.store.skeletons import all_skeletons, usual_skeletons
from solrace_server.store.threaded import Store, reads, writes


class Accounts(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database, database.threads)

    @reads
    def owner(self, db: Sql, key: str) -> bytes | None:
        return _owner(db, key)

    @reads
    def lookalike(self, db: Sql, name: str) -> str | None:
        """The key of another owned name that this one could be taken for."""
        return _lookalike(db, name)

    @writes
    def claim(self, db: Sql, name: str, token: bytes) -> bool:
        """False if somebody has just taken it, or one that looks like it."""
        db.lock("names")
        if free := not (_owner(db, name_key(name)) or _lookalike(db, name)):
            add_name(db, name, token)
        return free

    @writes
    def free(self, db: Sql, key: str) -> bool:
        """False if nobody owned the name."""
        db.lock("names")
        db.execute("DELETE FROM skeletons WHERE key = ?", (key,))
        return db.execute("DELETE FROM names WHERE key = ?", (key,)).rowcount > 0

    @reads
    def bans(self, db: Sql) -> set[str]:
        return set(db.column("SELECT banned FROM bans"))

    @writes
    def ban(self, db: Sql, banned: str) -> None:
        db.execute("INSERT INTO bans VALUES (?) ON CONFLICT DO NOTHING", (banned,))

    @writes
    def unban(self, db: Sql, banned: str) -> bool:
        """False if there was no such ban."""
        return db.execute("DELETE FROM bans WHERE banned = ?", (banned,)).rowcount > 0


def add_name(db: Sql, name: str, token: bytes) -> None:
    key = name_key(name)
    db.execute("INSERT INTO names (key, token) VALUES (?, ?)", (key, token))
    rows = [(skeleton, key) for skeleton in usual_skeletons(name)]
    db.executemany("INSERT INTO skeletons VALUES (?, ?)", rows)


def _owner(db: Sql, key: str) -> bytes | None:
    row = db.one("SELECT token FROM names WHERE key = ?", key)
    return row[0] if row else None


def _lookalike(db: Sql, name: str) -> str | None:
    def starts_a_skeleton(start: str) -> bool:
        sql = "SELECT skeleton FROM skeletons WHERE skeleton >= ? ORDER BY skeleton LIMIT 1"
        return any(each.startswith(start) for each in db.column(sql, start))

    sql = "SELECT key FROM skeletons WHERE skeleton = ? AND key != ?"
    for skeleton in sorted(all_skeletons(name, starts_a_skeleton)):
        if row := db.one(sql, skeleton, name_key(name)):
            return str(row[0])
    return None
