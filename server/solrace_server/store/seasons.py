"""Seasons, and which matches count for each."""

from collections.abc import Callable, Iterable

from msgspec import json

from solrace.protocol import MatchResult
from solrace.text import name_key, room_code
from solrace_server.logic.season import Season, SeasonMatch, Standings, standings
from solrace_server.store.database import Sql
from solrace_server.store.threaded import Store, reads, writes

# As in the history, a reader is told of a match that is public or that they were in.
_MATCHES = """
    SELECT counted.started, result, EXISTS (
        SELECT 1 FROM races WHERE races.code = counted.code AND races.match = counted.match AND (
            access = 'public' OR (access = 'code' AND :host = 1)
            OR EXISTS (SELECT 1 FROM entries WHERE player = :reader AND race = seq)))
    FROM season_matches AS counted JOIN matches ON matches.id = counted.match
    WHERE season = :season AND dropped = :dropped ORDER BY counted.started, counted.seq
"""


class Seasons(Store):
    @reads
    def find(self, db: Sql, key: str) -> Season | None:
        return read_season(db, key)

    @reads
    def all(self, db: Sql) -> list[Season]:
        """The open ones first, and then the newest."""
        rows = db.column("SELECT terms FROM seasons ORDER BY seq DESC")
        return sorted(map(_decode, rows), key=lambda season: season.closed)

    @writes
    def add(self, db: Sql, season: Season) -> bool:
        """False if the name is taken."""
        sql = "INSERT INTO seasons (key, terms) VALUES (?, ?) ON CONFLICT DO NOTHING"
        return db.execute(sql, (season.key, json.encode(season))).rowcount > 0

    @writes
    def change(self, db: Sql, key: str, change: Callable[[Season], Season]) -> Season | None:
        db.lock(f"season {key}")
        if season := read_season(db, key):
            season = change(season)
            db.execute("UPDATE seasons SET terms = ? WHERE key = ?", (json.encode(season), key))
        return season

    @writes
    def remove(self, db: Sql, key: str) -> None:
        """Its matches stay in the history."""
        db.lock(f"season {key}")
        db.execute("DELETE FROM season_matches WHERE season = ?", (key,))
        db.execute("DELETE FROM seasons WHERE key = ?", (key,))

    @reads
    def names_of(self, db: Sql, tokens: Iterable[bytes]) -> list[str]:
        sql = "SELECT COALESCE(NULLIF(name, ''), key) FROM names WHERE token = ?"
        return sorted((name for token in tokens for name in db.column(sql, token)), key=name_key)

    # Their matches.

    @writes
    def count(self, db: Sql, key: str, match: str) -> Season | None:
        """Once however often it is offered, and not if the season has closed. Gives the season."""
        db.lock(shared=[f"season {key}"])
        if (season := read_season(db, key)) and not season.closed:
            db.execute(
                "INSERT INTO season_matches (match, code, season, started) "
                "SELECT id, code, ?, started FROM races WHERE code = ? AND id = ? "
                "ON CONFLICT DO NOTHING",
                (key, room_code(match), match),
            )
        return season

    @writes
    def drop(self, db: Sql, id: str, dropped: bool) -> Season | None:
        """By the id of any of the match's races. Gives its season, if it has one."""
        row = db.one(
            "UPDATE season_matches SET dropped = ? WHERE match = ? "
            "OR match IN (SELECT match FROM races WHERE code = ? AND id = ?) RETURNING season",
            *(dropped, id, room_code(id), id),
        )
        return read_season(db, row[0]) if row else None

    @reads
    def dropped(self, db: Sql, season: Season) -> list[SeasonMatch]:
        return _matches(db, season, None, False, dropped=True)

    @reads
    def standings(self, db: Sql, season: Season, reader: str | None, host: bool) -> Standings:
        """With the ids that the player `reader` may know; for None, with all of them."""
        return read_standings(db, season, reader, host)


def read_season(db: Sql, key: str) -> Season | None:
    row = db.one("SELECT terms FROM seasons WHERE key = ?", key)
    return _decode(row[0]) if row else None


def read_standings(db: Sql, season: Season, reader: str | None, host: bool) -> Standings:
    return standings(_matches(db, season, reader, host), season.best, banned_names(db))


def banned_names(db: Sql) -> set[str]:
    bans = db.column("SELECT banned FROM bans WHERE banned LIKE 'name:%'")
    return {ban.removeprefix("name:") for ban in bans}


def _matches(
    db: Sql, season: Season, reader: str | None, host: bool, dropped: bool = False
) -> list[SeasonMatch]:
    values = {"season": season.key, "reader": reader or "", "host": host, "dropped": dropped}
    return [
        SeasonMatch(started, json.decode(result, type=MatchResult), reader is None or bool(allowed))
        for started, result, allowed in db.execute(_MATCHES, values)
    ]


def _decode(terms: bytes) -> Season:
    return json.decode(terms, type=Season)
