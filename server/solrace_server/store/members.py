"""Invitations, and who is a member. A `code` here is the hash of an invitation's."""

from typing import NamedTuple

from solrace_server.store.database import Sql
from solrace_server.store.threaded import Store, reads, writes

_INVITATIONS = "SELECT id, note, watch_only, uses_left, expires FROM invitations"
_OPEN = "uses_left > 0 AND expires > ?"
_UNUSED = "id NOT IN (SELECT invitation FROM members)"
"""A closed invitation is kept only for the list of members, since its note may name somebody."""


class Invitation(NamedTuple):
    id: str
    note: str
    watch_only: bool
    """It makes no members, and lets in any number of guests."""
    uses_left: int
    expires: str


class Membership(NamedTuple):
    key: str
    name: str
    since: str
    invitation: str
    """Its id; empty if the operator admitted them."""
    note: str


class Members(Store):
    @writes
    def invite(self, db: Sql, code: bytes, invitation: Invitation, now: str) -> None:
        db.lock("names")
        db.execute(f"DELETE FROM invitations WHERE NOT ({_OPEN}) AND {_UNUSED}", (now,))
        db.execute(
            "INSERT INTO invitations (code, id, note, watch_only, uses_left, expires) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (code, *invitation),
        )

    @reads
    def open_invitation(self, db: Sql, code: bytes, now: str) -> Invitation | None:
        row = db.one(f"{_INVITATIONS} WHERE code = ? AND {_OPEN}", code, now)
        return row and Invitation(*row)

    @reads
    def open_invitations(self, db: Sql, now: str) -> list[Invitation]:
        rows = db.execute(f"{_INVITATIONS} WHERE {_OPEN} ORDER BY expires, id", (now,))
        return [Invitation(*row) for row in rows]

    @writes
    def accept(self, db: Sql, code: bytes, token: bytes, now: str) -> None:
        db.lock("names")
        use_invitation(db, code, token, now)

    @writes
    def revoke(self, db: Sql, id: str) -> bool:
        """False if there is no such invitation."""
        db.lock("names")
        return _close(db, id)

    @reads
    def members_device(self, db: Sql, secret: bytes) -> str | None:
        """The id of a member's device that has this secret."""
        row = db.one("SELECT id FROM devices JOIN members USING (token) WHERE secret = ?", secret)
        return str(row[0]) if row else None

    @reads
    def everybody(self, db: Sql) -> list[Membership]:
        rows = db.execute(
            "SELECT key, name, since, invitation, coalesce(note, '') FROM members "
            "JOIN names USING (token) LEFT JOIN invitations ON id = invitation ORDER BY key"
        )
        return [Membership(*row) for row in rows]

    @writes
    def admit(self, db: Sql, key: str | None, now: str) -> int:
        """The owner of a name, or with None, of every name. Gives how many are new."""
        db.lock("names")
        return db.execute(
            "INSERT INTO members SELECT token, '', ? FROM names WHERE key = coalesce(?, key) "
            "ON CONFLICT DO NOTHING",
            (now, key),
        ).rowcount

    @writes
    def expel(self, db: Sql, key: str) -> list[str] | None:
        """Also revokes the invitation that they used. Gives their devices; None for no member."""
        db.lock("names")
        sql = "SELECT token, invitation FROM members JOIN names USING (token) WHERE key = ?"
        if not (row := db.one(sql, key)):
            return None
        token, invitation = row
        db.execute("DELETE FROM members WHERE token = ?", (token,))
        _close(db, invitation)
        return db.column("SELECT id FROM devices WHERE token = ?", token)


def _close(db: Sql, id: str) -> bool:
    found = db.execute("UPDATE invitations SET uses_left = 0 WHERE id = ?", (id,)).rowcount > 0
    db.execute(f"DELETE FROM invitations WHERE id = ? AND {_UNUSED}", (id,))
    return found


def use_invitation(db: Sql, code: bytes, token: bytes, now: str) -> bool:
    """Make a member, if it is still open. Lock "names" first."""
    sql = f"SELECT id FROM invitations WHERE code = ? AND watch_only = 0 AND {_OPEN}"
    if not (row := db.one(sql, code, now)):
        return False
    sql = "INSERT INTO members VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    if db.execute(sql, (token, row[0], now)).rowcount:
        db.execute("UPDATE invitations SET uses_left = uses_left - 1 WHERE id = ?", row)
    return True
