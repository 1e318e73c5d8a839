"""A name's devices, and the one-time codes that add one. A `code` here is a hash."""

from typing import NamedTuple

from solrace_server.store.accounts import NewDevice, add_device
from solrace_server.store.database import Sql, upsert
from solrace_server.store.threaded import Store, reads, writes


class StoredDevice(NamedTuple):
    id: str
    label: str
    added: str


class Devices(Store):
    """What a device asks for, `by` its id, is not done if it has just been dropped."""

    @reads
    def of(self, db: Sql, token: bytes) -> list[StoredDevice]:
        sql = "SELECT id, label, added FROM devices WHERE token = ? ORDER BY added, id"
        return [StoredDevice(*row) for row in db.execute(sql, (token,))]

    @writes
    def drop(self, db: Sql, token: bytes, id: str, by: str) -> bool:
        """Never the last one. A link code goes too, since that device may have asked for it."""
        db.lock("names")
        ids = _ids(db, token)
        if dropped := id in ids and by in ids and len(ids) > 1:
            db.execute("DELETE FROM devices WHERE token = ? AND id = ?", (token, id))
            db.execute("DELETE FROM link_codes WHERE token = ? AND recovery = 0", (token,))
        return dropped

    @writes
    def set_link_code(self, db: Sql, token: bytes, code: bytes, expires: str, by: str) -> None:
        db.lock("names")
        if by in _ids(db, token):
            _set_code(db, token, code, expires, recovery=False)

    @writes
    def set_recovery_code(self, db: Sql, token: bytes, code: bytes, expires: str) -> None:
        db.lock("names")
        _set_code(db, token, code, expires, recovery=True)

    @writes
    def link(
        self, db: Sql, key: str, code: bytes, device: NewDevice, most_misses: int
    ) -> list[str] | None:
        """Use up a code. Gives the devices that a recovery has dropped; None for a wrong code.

        A link code is short, so it stops working after `most_misses` wrong ones for its name.
        """
        db.lock("names")
        row = db.one(
            "SELECT token, recovery FROM link_codes JOIN names USING (token) "
            "WHERE key = ? AND code = ? AND expires > ? AND (misses < ? OR recovery = 1)",
            *(key, code, device.added, most_misses),
        )
        if not row:
            db.execute(
                "UPDATE link_codes SET misses = misses + 1 WHERE recovery = 0 AND misses < ? "
                "AND expires > ? AND token IN (SELECT token FROM names WHERE key = ?)",
                (most_misses, device.added, key),
            )
            return None
        token, recovery = row
        dropped = []
        if recovery:
            others = "FROM devices WHERE token = ? AND secret != ?"
            dropped = db.column(f"SELECT id {others}", token, device.secret)
            db.execute(f"DELETE {others}", (token, device.secret))
        db.execute("DELETE FROM link_codes WHERE token = ? AND recovery <= ?", (token, recovery))
        add_device(db, token, device)
        return dropped


def _ids(db: Sql, token: bytes) -> list[str]:
    return db.column("SELECT id FROM devices WHERE token = ?", token)


def _set_code(db: Sql, token: bytes, code: bytes, expires: str, recovery: bool) -> None:
    sql = upsert("link_codes", "token, recovery", "code, expires, misses")
    db.execute(sql, (token, recovery, code, expires, 0))
