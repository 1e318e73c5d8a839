"""Finished races, players' figures and daily deals. Every call runs on the archive's own thread."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import json
from msgspec.structs import astuple

from solrace.broadcast import opened
from solrace.protocol import Form, Past, Rating, Results
from solrace.record import Record, write_record
from solrace.scoring import Standing, merit
from solrace.text import name_key
from solrace_server.logic.careers import Career, count_race
from solrace_server.logic.deal import Deal
from solrace_server.logic.race import Race
from solrace_server.logic.visibility import Access
from solrace_server.store.threaded import ThreadedDatabase, on_thread

# `careers` is kept up to date with each race, so no table of players ever reads the races.
MIGRATIONS = (
    """
    CREATE TABLE races (
        seq INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, code TEXT NOT NULL, id TEXT NOT NULL,
        started TEXT NOT NULL, game TEXT NOT NULL, score TEXT NOT NULL, racers INTEGER NOT NULL,
        winners TEXT NOT NULL, access TEXT NOT NULL, day TEXT NOT NULL, ratings TEXT NOT NULL,
        record BLOB NOT NULL);
    CREATE INDEX races_by_code ON races (code);
    CREATE INDEX public_races ON races (seq) WHERE access = 'public';
    CREATE TABLE entries (player TEXT, race INTEGER, PRIMARY KEY (player, race)) WITHOUT ROWID;
    CREATE TABLE careers (
        player TEXT, name TEXT, game TEXT, rating INTEGER, races INTEGER, wins INTEGER,
        firsts INTEGER, best_ms INTEGER, fewest_moves INTEGER, best_points INTEGER, recent TEXT,
        mu REAL, sigma REAL, PRIMARY KEY (player, game)) WITHOUT ROWID;
    CREATE INDEX by_rating ON careers (game, rating DESC, wins DESC);
    CREATE INDEX by_time ON careers (game, best_ms);
    CREATE INDEX by_moves ON careers (game, fewest_moves);
    CREATE INDEX by_points ON careers (game, best_points);
    CREATE TABLE dailies (day TEXT, game TEXT, deal TEXT, PRIMARY KEY (day, game)) WITHOUT ROWID;
    CREATE TABLE attempts (
        day TEXT, game TEXT, player TEXT, tier INTEGER, major INTEGER, minor INTEGER,
        standing TEXT, race TEXT, PRIMARY KEY (day, game, player)) WITHOUT ROWID;
    CREATE INDEX by_merit ON attempts (day, game, tier, major, minor)
    """,
)

TABLE_LENGTH = 50
_FORM = ", ".join(Form.__struct_fields__)
_CAREER = ", ".join(Career.__struct_fields__)
_CAREER_VALUES = ", ".join("?" * len(Career.__struct_fields__))
_ORDERS = {
    "rating": "ORDER BY rating DESC, wins DESC",
    "time": "AND best_ms IS NOT NULL ORDER BY best_ms",
    "moves": "AND fewest_moves IS NOT NULL ORDER BY fewest_moves",
    "points": "AND best_points IS NOT NULL ORDER BY best_points DESC",
}


class Stored(NamedTuple):
    id: str
    text: str
    day: str
    """Set for an attempt at a daily deal."""
    game: str


class Archive(ThreadedDatabase):
    def __init__(self, path: Path) -> None:
        super().__init__(path, MIGRATIONS)
        self.saved = 0
        """How many races have been stored since it was opened."""

    @on_thread
    def save(self, race: Race, access: Access, day: str) -> Results:
        """Store a race and count it, once however often it is offered."""
        record = race.record()
        standings = [board.standing for board in record.boards]
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if row := self._one("SELECT ratings FROM races WHERE hash = ?", race.hash):
                ratings = json.decode(row[0], type=list[Rating])
            else:
                ratings = self._count(record, paused=race.state.was_paused)
                self._insert(record, access, day, ratings)
                self.saved += 1
                if day:
                    self._db.execute(
                        "UPDATE attempts SET (tier, major, minor, standing, race) = (?,?,?,?,?) "
                        "WHERE day = ? AND game = ? AND player = ?",
                        (
                            *merit(race.runs[0], race.score, rated=False),
                            *(json.encode(standings[0]), race.id),
                            *(day, race.rules.spec, *race.seat_of),
                        ),
                    )
        return Results(race.id, standings, ratings, None if day else opened(record))

    def _insert(self, record: Record, access: Access, day: str, ratings: list[Rating]) -> None:
        standings = [board.standing for board in record.boards]
        players = [player for standing in standings for player in standing.players]
        winners = [standing.label for standing in standings if standing.place == 1]
        seq = self._db.execute(
            "INSERT INTO races VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(record.hash, record.id.partition("-")[0], record.id, record.started),
                *(record.rules.spec, record.score, len(players), json.encode(winners), access, day),
                *(json.encode(ratings), zlib.compress(write_record(record).encode())),
            ),
        ).lastrowid
        people = [(name_key(player.name), seq) for player in players if not player.bot]
        self._db.executemany("INSERT INTO entries VALUES (?, ?)", people)

    def _count(self, record: Record, paused: bool) -> list[Rating]:
        players = (player for board in record.boards for player in board.standing.players)
        careers = {p.name: self._career(p.name, record.rules.spec) for p in players if not p.bot}
        ratings = count_race(record, careers, paused)
        self._db.executemany(
            f"REPLACE INTO careers (player, {_CAREER}) VALUES (?, {_CAREER_VALUES})",
            [(name_key(name), *astuple(career)) for name, career in careers.items()],
        )
        return ratings

    def _career(self, name: str, game: str) -> Career:
        sql = f"SELECT {_CAREER} FROM careers WHERE player = ? AND game = ?"
        row = self._one(sql, name_key(name), game)
        return Career(name, *row[1:]) if row else Career(name, game)

    @on_thread
    def has(self, race: Race) -> bool:
        return bool(self._one("SELECT 1 FROM races WHERE hash = ?", race.hash))

    @on_thread
    def history(self, player: str | None, count: int) -> list[Past]:
        """The latest races that are public or that `player` raced in; for None, all of them."""
        theirs = """WHERE seq IN (
            SELECT * FROM (SELECT seq FROM races WHERE access = 'public' ORDER BY seq DESC LIMIT :n)
            UNION ALL
            SELECT * FROM (SELECT race FROM entries WHERE player = :p ORDER BY race DESC LIMIT :n)
        )"""
        rows = self._db.execute(
            "SELECT id, started, game, score, racers, winners FROM races "
            f"{'' if player is None else theirs} ORDER BY seq DESC LIMIT :n",
            {"p": player, "n": count},
        )
        return [
            Past(id, started, game, score, racers, json.decode(winners))
            for id, started, game, score, racers, winners in rows
        ]

    @on_thread
    def record(self, id: str, player: str | None) -> Stored | None:
        """By its id, or the latest under a code, if `player` may read it. None may read any."""
        row = self._one(
            "SELECT id, record, day, game FROM races WHERE code = ?1 AND ?2 IN (code, id) "
            "AND (access != 'racers' OR ?3 IS NULL "
            "OR EXISTS (SELECT 1 FROM entries WHERE player = ?3 AND race = seq)) "
            "ORDER BY seq DESC LIMIT 1",
            *(id.partition("-")[0], id, player),
        )
        return Stored(row[0], zlib.decompress(row[1]).decode(), *row[2:]) if row else None

    @on_thread
    def top(self, game: str, by: str) -> list[Form]:
        sql = f"SELECT {_FORM} FROM careers WHERE game = ? {_ORDERS[by]} LIMIT {TABLE_LENGTH}"
        return [Form(*row) for row in self._db.execute(sql, (game,))]

    @on_thread
    def stats(self, player: str) -> list[Form]:
        sql = f"SELECT {_FORM} FROM careers WHERE player = ? ORDER BY races DESC"
        return [Form(*row) for row in self._db.execute(sql, (player,))]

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
    def begin_attempt(self, day: str, game: str, player: str) -> bool:
        """False if the player has had theirs."""
        sql = "INSERT OR IGNORE INTO attempts (day, game, player) VALUES (?, ?, ?)"
        return self._db.execute(sql, (day, game, player)).rowcount > 0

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
