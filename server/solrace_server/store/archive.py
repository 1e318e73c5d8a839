"""Finished races and matches, players' figures and daily deals."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import json

from solrace.broadcast import results
from solrace.difficulty import Difficulty
from solrace.protocol import Form, MatchResult, Past, Rating, Results
from solrace.record import Record, write_record
from solrace.scoring import Player, Standing, merit
from solrace.text import name_key
from solrace.verdict import RaceVerdict
from solrace.verify import played_back
from solrace.words import game_title
from solrace_server.logic.careers import takes_a_daily_place
from solrace_server.logic.deal import Deal
from solrace_server.logic.race import Race
from solrace_server.logic.visibility import Access
from solrace_server.store import figures
from solrace_server.store.archive_schema import MIGRATIONS
from solrace_server.store.threaded import ThreadedDatabase, on_thread

TABLE_LENGTH = 50
_BY_RATING = (
    "SELECT career FROM careers WHERE game = :game ORDER BY ranked DESC, rating DESC, solved DESC"
)
_BY_BEST = """
    SELECT career FROM bests JOIN careers USING (player, game)
    WHERE game = :game AND difficulty = :difficulty AND {} IS NOT NULL ORDER BY {}
"""
_TOP = {
    "rating": _BY_RATING,
    "time": _BY_BEST.format("best_ms", "best_ms"),
    "moves": _BY_BEST.format("fewest_moves", "fewest_moves"),
    "points": _BY_BEST.format("best_points", "best_points DESC"),
}
_PAST = """
    SELECT races.id, started, game, score, racers, verdict, round, result FROM races
    LEFT JOIN matches ON matches.id = match AND rounds = round
"""


class RaceContext(NamedTuple):
    """What a race's room knows of it."""

    access: Access
    day: str = ""
    """Set for an attempt at a daily deal."""
    match: str = ""
    round: int = 0
    rivals: Sequence[Player] = ()
    """Those in its match, who find it in their history even if they sat this round out."""


class Stored(NamedTuple):
    id: str
    packed: bytes
    """The record, compressed with zlib."""
    day: str
    game: str
    ratings: list[Rating]
    match: MatchResult | None


class Archive(ThreadedDatabase):
    def __init__(self, path: Path) -> None:
        super().__init__(path, MIGRATIONS)
        self.saved = 0
        """How many races have been stored since it was opened."""

    # Races and matches.

    @on_thread
    def save(self, race: Race, context: RaceContext) -> Results:
        """Store a race and count it, once however often it is offered."""
        record = race.record()
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if row := self._one("SELECT ratings FROM races WHERE hash = ?", race.hash):
                ratings = json.decode(row[0], type=list[Rating])
            else:
                seq = self._insert(record, context, race.clock.was_paused)
                ratings = figures.add_race(self._db, seq, record, race.clock.was_paused)
                if context.day:
                    self._end_attempt(race, record.boards[0].standing, context.day)
                self.saved += 1
        return results(record, ratings, embargoed=bool(context.day))

    def _insert(self, record: Record, context: RaceContext, paused: bool) -> int:
        players = [player for board in record.boards for player in board.standing.players]
        seq = self._db.execute(
            "INSERT INTO races VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, '', ?, ?, '', ?, ?, ?, ?)",
            (
                *(record.hash, record.id.partition("-")[0], record.id, record.started),
                *(record.rules.spec, record.score, len(players), context.access, context.day),
                *(zlib.compress(write_record(record).encode()), paused, context.match),
                context.round,
            ),
        ).lastrowid
        assert seq
        people = {name_key(p.name) for p in (*players, *context.rivals) if not p.bot}
        self._db.executemany("INSERT INTO entries VALUES (?, ?)", [(key, seq) for key in people])
        return seq

    @on_thread
    def save_match(self, match: MatchResult, rounds: int) -> None:
        """Its earlier state is replaced, unless this one has been overtaken."""
        self._db.execute(
            "INSERT INTO matches VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE "
            "SET rounds = ?2, result = ?3 WHERE rounds < ?2 OR (rounds = ?2 AND ?4)",
            (match.id, rounds, json.encode(match), match.verdict is not None),
        )

    @on_thread
    def adopt_rounds(self, ids: Sequence[str], as_match: bool) -> list[Results]:
        """The results of a room's races, which are marked as the rounds of one match if asked."""
        found = []
        for round, id in enumerate(ids, 1):
            which = "WHERE code = ? AND id = ?", id.partition("-")[0], id
            if row := self._one(f"SELECT record, ratings FROM races {which[0]}", *which[1:]):
                record = played_back(figures.unpack(row[0]))
                found.append(results(record, json.decode(row[1], type=list[Rating])))
            if as_match:
                sql = f"UPDATE races SET match = ?, round = ? {which[0]}"
                self._db.execute(sql, (ids[0], round, *which[1:]))
        return found

    @on_thread
    def has(self, race: Race) -> bool:
        return bool(self._one("SELECT 1 FROM races WHERE hash = ?", race.hash))

    @on_thread
    def history(self, player: str | None, count: int) -> list[Past]:
        """The latest races that are public or that `player` was in; for None, all of them."""
        theirs = """WHERE seq IN (
            SELECT * FROM (SELECT seq FROM races WHERE access = 'public' ORDER BY seq DESC LIMIT :n)
            UNION ALL
            SELECT * FROM (SELECT race FROM entries WHERE player = :p ORDER BY race DESC LIMIT :n)
        )"""
        sql = f"{_PAST} {'' if player is None else theirs} ORDER BY seq DESC LIMIT :n"
        return [*map(_past, self._db.execute(sql, {"p": player, "n": count}))]

    @on_thread
    def record(self, id: str, player: str | None) -> Stored | None:
        """By its id, or the latest under a code, if `player` may read it. None may read any."""
        code = id.partition("-")[0]
        row = self._one(
            "SELECT id, record, day, game, ratings, match FROM races "
            "WHERE code = ?1 AND ?2 IN (code, id) AND (access != 'racers' OR ?3 IS NULL "
            "OR EXISTS (SELECT 1 FROM entries WHERE player = ?3 AND race = seq)) "
            "ORDER BY seq DESC LIMIT 1",
            *(code, id, player),
        )
        if not row:
            return None
        id, packed, day, game, ratings, match = row
        changes = json.decode(ratings, type=list[Rating])
        return Stored(id, packed, day, game, changes, self._match(code, match))

    def _match(self, code: str, id: str) -> MatchResult | None:
        if not (row := self._one("SELECT result FROM matches WHERE id = ?", id)):
            return None
        match = json.decode(row[0], type=MatchResult)
        rounds = self._db.execute(f"{_PAST} WHERE code = ? AND match = ? ORDER BY seq", (code, id))
        match.rounds = [*map(_past, rounds)]
        return match

    # Players.

    @on_thread
    def top(self, game: str, by: str, difficulty: Difficulty) -> list[Form]:
        values = {"game": game, "difficulty": difficulty}
        rows = self._db.execute(f"{_TOP[by]} LIMIT {TABLE_LENGTH}", values)
        forms = []
        for rank, (row,) in enumerate(rows, 1):
            career = figures.decode_career(row)
            forms.append(career.form(difficulty))
            forms[-1].rank = rank if career.ranked or by != "rating" else None
        return forms

    @on_thread
    def stats(self, player: str) -> list[Form]:
        sql = "SELECT career FROM careers WHERE player = ? ORDER BY races DESC"
        return [figures.decode_career(row).form() for (row,) in self._db.execute(sql, (player,))]

    # The daily deal.

    @on_thread
    def daily_deal(self, day: str, game: str, offer: Deal | None = None) -> Deal | None:
        """The day's deal: the first that was offered."""
        if offer:
            row = day, game, json.encode(offer)
            self._db.execute("INSERT OR IGNORE INTO dailies VALUES (?, ?, ?)", row)
        found = self._one("SELECT deal FROM dailies WHERE day = ? AND game = ?", day, game)
        return json.decode(found[0], type=Deal) if found else None

    @on_thread
    def daily_games(self, since: str) -> list[str]:
        """Those that anybody has tried on that day or later."""
        sql = """
            SELECT DISTINCT game FROM dailies WHERE day >= ?
            AND EXISTS (SELECT 1 FROM attempts WHERE (day, game) = (dailies.day, dailies.game))
        """
        return [game for (game,) in self._db.execute(sql, (since,))]

    @on_thread
    def begin_attempt(self, day: str, game: str, player: str) -> bool:
        """False if the player has had theirs."""
        sql = "INSERT OR IGNORE INTO attempts (day, game, player) VALUES (?, ?, ?)"
        return self._db.execute(sql, (day, game, player)).rowcount > 0

    def _end_attempt(self, race: Race, standing: Standing, day: str) -> None:
        placed = takes_a_daily_place(standing)
        order = merit(race.runs[0], race.score, rated=False) if placed else (None, None, None)
        self._db.execute(
            "UPDATE attempts SET (tier, major, minor, standing, race) = (?, ?, ?, ?, ?) "
            "WHERE day = ? AND game = ? AND player = ?",
            (*order, json.encode(standing), race.id, day, race.rules.spec, *race.seat_of),
        )

    @on_thread
    def cancel_attempt(self, day: str, game: str, player: str) -> None:
        sql = "DELETE FROM attempts WHERE day = ? AND game = ? AND player = ? AND race IS NULL"
        self._db.execute(sql, (day, game, player))

    @on_thread
    def daily_table(self, day: str, game: str) -> tuple[int, list[Standing], list[str]]:
        """How many have played, and the best of them with their records' ids."""
        finished = "FROM attempts WHERE day = ? AND game = ? AND tier IS NOT NULL"
        rows = self._db.execute(
            f"SELECT tier, major, minor, standing, race {finished} "
            f"ORDER BY tier, major, minor LIMIT {TABLE_LENGTH}",
            (day, game),
        ).fetchall()
        merits = [row[:3] for row in rows]
        standings = [json.decode(row[3], type=Standing) for row in rows]
        for standing, own in zip(standings, merits, strict=True):
            standing.place = 1 + merits.index(own)
        (count,) = self._one(f"SELECT count(*) {finished}", day, game)
        return count, standings, [row[4] for row in rows]

    def _one(self, sql: str, *values: object) -> Any:
        return self._db.execute(sql, values).fetchone()


def _past(row: Any) -> Past:
    id, started, game, score, racers, stored, round, match = row
    verdict, title = json.decode(stored, type=RaceVerdict), game_title(game)
    decided = json.decode(match, type=MatchResult).verdict if match else None
    return Past(id, started, game, score, racers, verdict.labels, title, verdict, round, decided)
