"""Stored matches. Each keeps its room's `Match`, and the result that follows once void races go."""

from msgspec import json, msgpack

from solrace.text import room_code
from solrace_server.logic.match import Match
from solrace_server.store.database import Sql, upsert


def match_lock(id: str) -> str:
    return f"match {id}"


def read_match(db: Sql, id: str) -> Match | None:
    row = db.one("SELECT state FROM matches WHERE id = ?", id)
    return msgpack.decode(row[0], type=Match) if row else None


def write_match(db: Sql, match: Match) -> None:
    """Unless a later state of it is stored. Take its lock first."""
    sql = "SELECT id FROM races JOIN voids ON race = seq WHERE code = ? AND match = ?"
    counted = match.without(db.column(sql, room_code(match.id), match.id))
    last = counted.rounds[-1].id if counted.rounds else ""
    db.execute(
        f"{upsert('matches', 'id', 'last, result, revision, state')} "
        "WHERE matches.revision <= excluded.revision",
        (match.id, last, json.encode(counted.result()), match.revision, msgpack.encode(match)),
    )
