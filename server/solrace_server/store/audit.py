"""The log of what the operator has done, and of players who have erased themselves."""

from solrace_server.store.database import Sql
from solrace_server.store.threaded import Store, reads, writes


class Audit(Store):
    @writes
    def add(self, db: Sql, time: str, actor: str, action: str, details: str) -> None:
        sql = "INSERT INTO audit (time, actor, action, details) VALUES (?, ?, ?, ?)"
        db.execute(sql, (time, actor, action, details))

    @reads
    def entries(self, db: Sql, before: int, count: int) -> list[dict[str, object]]:
        """Newest first."""
        sql = "SELECT * FROM audit WHERE seq < ? ORDER BY seq DESC LIMIT ?"
        heads = "number", "time", "by", "action", "details"
        return [dict(zip(heads, row, strict=True)) for row in db.execute(sql, (before, count))]
