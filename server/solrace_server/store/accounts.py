"""Who owns which name, and who is banned.

A name's `token` stands for its owner for good, whichever device they use and whatever they are
called later. A `secret` here is the hash of one device's secret, and a time is ISO 8601 in UTC.
"""

import hashlib
from typing import NamedTuple

from solrace.text import name_key, new_code
from solrace_server.store.database import Database, Sql
from solrace_server.store.members import use_invitation
from solrace_server.store.skeletons import all_skeletons, usual_skeletons
from solrace_server.store.threaded import Store, reads, writes

_ACCOUNT = """
    SELECT key, name, token, id, EXISTS (SELECT 1 FROM members WHERE token = names.token)
    FROM devices JOIN names USING (token)
    WHERE secret = :secret AND (
        key = :key OR EXISTS (SELECT 1 FROM former_names WHERE token = names.token AND key = :key))
    ORDER BY key = :key DESC, key LIMIT 1
"""


class Account(NamedTuple):
    """A name, as one of its devices finds it."""

    key: str
    name: str
    token: bytes
    device: str
    member: bool


class NewDevice(NamedTuple):
    secret: bytes
    label: str = ""
    added: str = ""


class Accounts(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database, database.threads)

    @reads
    def server_id(self, db: Sql) -> str:
        return str(db.one("SELECT id FROM server")[0])

    @reads
    def account(self, db: Sql, key: str, secret: bytes) -> Account | None:
        """The one that this secret opens, and that has this key or once had it."""
        row = db.execute(_ACCOUNT, {"key": key, "secret": secret}).fetchone()
        return row and Account(*row)

    @reads
    def bots_token(self, db: Sql, key: str, secret: bytes) -> bytes:
        """For a name that is used and not claimed."""
        return _unused_token(db, key, secret)

    @reads
    def owner(self, db: Sql, key: str) -> bytes | None:
        return _owner(db, key)

    @reads
    def lookalike(self, db: Sql, name: str) -> str | None:
        """The key of another owned name that this one could be taken for."""
        return find_lookalike(db, name)

    @writes
    def claim(self, db: Sql, name: str, device: NewDevice, invitation: bytes = b"") -> None:
        """Unless somebody has just taken it or one like it, or the invitation given is no good."""
        db.lock("names")
        if _owner(db, key := name_key(name)) or find_lookalike(db, name):
            return
        token = _unused_token(db, key, device.secret)
        if not invitation or use_invitation(db, invitation, token, device.added):
            add_name(db, name, device)

    @writes
    def free(self, db: Sql, key: str) -> bool:
        """False if nobody owned the name."""
        db.lock("names")
        return remove_name(db, key)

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


def add_name(db: Sql, name: str, device: NewDevice) -> None:
    token = _unused_token(db, name_key(name), device.secret)
    _insert_name(db, name, token)
    add_device(db, token, device)


def add_device(db: Sql, token: bytes, device: NewDevice) -> None:
    db.execute(
        "INSERT INTO devices (token, id, secret, label, added) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO NOTHING",
        (token, new_code(), *device),
    )


def rename_name(db: Sql, key: str, name: str) -> None:
    """The owner's devices can go on saying hello with the old name. Lock "names" first."""
    if token := _owner(db, key):
        _delete_name(db, key)
        _insert_name(db, name, token)
        db.execute("INSERT INTO former_names VALUES (?, ?) ON CONFLICT DO NOTHING", (token, key))


def remove_name(db: Sql, key: str) -> bool:
    """With its devices, codes and membership. False if nobody owned it. Lock "names" first."""
    if not (token := _owner(db, key)):
        return False
    came_by = "SELECT invitation FROM members WHERE token = ?"  # Its note may name them.
    db.execute(f"UPDATE invitations SET note = '' WHERE id IN ({came_by})", (token,))
    for table in "former_names", "devices", "link_codes", "members":
        db.execute(f"DELETE FROM {table} WHERE token = ?", (token,))
    _delete_name(db, key)
    return True


def _unused_token(db: Sql, key: str, secret: bytes) -> bytes:
    """The hash of the secret, unless that stands for another name already."""
    token = secret
    while db.one("SELECT 1 FROM names WHERE token = ?", token):
        token = next_token(token, key)
    return token


def next_token(token: bytes, key: str) -> bytes:
    # No secret hashes to this, because UTF-8 never holds that byte.
    return hashlib.sha256(b"\xff" + token + key.encode()).digest()


def _insert_name(db: Sql, name: str, token: bytes) -> None:
    key = name_key(name)
    db.execute("INSERT INTO names (key, token, name) VALUES (?, ?, ?)", (key, token, name))
    rows = [(skeleton, key) for skeleton in usual_skeletons(name)]
    db.executemany("INSERT INTO skeletons VALUES (?, ?)", rows)


def _delete_name(db: Sql, key: str) -> None:
    db.execute("DELETE FROM skeletons WHERE key = ?", (key,))
    db.execute("DELETE FROM names WHERE key = ?", (key,))


def _owner(db: Sql, key: str) -> bytes | None:
    row = db.one("SELECT token FROM names WHERE key = ?", key)
    return row[0] if row else None


def find_lookalike(db: Sql, name: str) -> str | None:
    def starts_a_skeleton(start: str) -> bool:
        sql = "SELECT skeleton FROM skeletons WHERE skeleton >= ? ORDER BY skeleton LIMIT 1"
        return any(each.startswith(start) for each in db.column(sql, start))

    sql = "SELECT key FROM skeletons WHERE skeleton = ? AND key != ?"
    for skeleton in sorted(all_skeletons(name, starts_a_skeleton)):
        if row := db.one(sql, skeleton, name_key(name)):
            return str(row[0])
    return None
