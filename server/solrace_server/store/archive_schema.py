"""The archive's tables, and the steps from each released format to the next."""

import logging
import sqlite3

from solrace_server.store import figures
from solrace_server.store.database import Migration

log = logging.getLogger(__name__)

_FORMAT_1 = """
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
"""

# `careers` and `bests` are kept up to date with each race, so no table of players reads the races.
_FORMAT_2 = """
    ALTER TABLE races RENAME winners TO verdict;
    ALTER TABLE races ADD paused INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE races ADD match TEXT NOT NULL DEFAULT '';
    ALTER TABLE races ADD round INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE matches (
        id TEXT PRIMARY KEY, rounds INTEGER NOT NULL, result TEXT NOT NULL) WITHOUT ROWID;
    ALTER TABLE careers RENAME TO old_careers;
    CREATE TABLE careers (
        player TEXT, game TEXT, ranked INTEGER, rating INTEGER, solved INTEGER, races INTEGER,
        career TEXT, PRIMARY KEY (player, game));
    CREATE INDEX careers_by_rating ON careers (game, ranked DESC, rating DESC, solved DESC);
    CREATE TABLE bests (
        player TEXT, game TEXT, difficulty TEXT, best_ms INTEGER, fewest_moves INTEGER,
        best_points INTEGER, PRIMARY KEY (player, game, difficulty)) WITHOUT ROWID;
    CREATE INDEX bests_by_time ON bests (game, difficulty, best_ms);
    CREATE INDEX bests_by_moves ON bests (game, difficulty, fewest_moves);
    CREATE INDEX bests_by_points ON bests (game, difficulty, best_points);
    DELETE FROM dailies WHERE json_extract(CAST(deal AS TEXT), '$.proof') = 'unproven'
        AND NOT EXISTS (SELECT 1 FROM attempts WHERE (day, game) = (dailies.day, dailies.game));
    ALTER TABLE dailies RENAME TO deals;
    ALTER TABLE deals RENAME day TO key;
    ALTER TABLE attempts RENAME day TO key;
    ALTER TABLE attempts ADD seen INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE races ADD attempt TEXT NOT NULL DEFAULT '';
    ALTER TABLE races ADD challenge TEXT NOT NULL DEFAULT '';
    UPDATE races SET attempt = 'daily' WHERE day != '';
    CREATE TABLE challenges (
        code TEXT UNIQUE, sender TEXT, name TEXT, game TEXT, settings TEXT, origin TEXT,
        cards TEXT);
    CREATE INDEX challenges_by_cards ON challenges (cards);
    CREATE INDEX challenges_by_sender ON challenges (sender);
    CREATE INDEX challenges_by_origin ON challenges (origin);
    CREATE TABLE results (
        player TEXT, race INTEGER, game TEXT, difficulty TEXT, outcome TEXT, ms INTEGER,
        moves INTEGER, progress INTEGER, points INTEGER, place INTEGER, figure INTEGER,
        counts INTEGER, assisted INTEGER, PRIMARY KEY (player, race)) WITHOUT ROWID
"""


def _to_format_2(db: sqlite3.Connection) -> None:
    for statement in _FORMAT_2.split(";"):
        db.execute(statement)
    if count := db.execute("SELECT count(*) FROM races").fetchone()[0]:
        log.info("upgrading the archive: judging and rating %d stored races again", count)
    _find_paused_races(db)
    db.execute("DROP TABLE old_careers")
    figures.rebuild(db)


def _find_paused_races(db: sqlite3.Connection) -> None:
    """Format 1 did not say which were paused, but those never became a player's best."""
    paused = []
    for seq, stored, best_ms, fewest_moves, best_points in db.execute(
        "SELECT seq, record, best_ms, fewest_moves, best_points FROM races "
        "JOIN entries ON race = seq JOIN old_careers USING (player, game)"
    ):
        record = figures.unpack(stored)
        people = [b.standing for b in record.boards if not all(p.bot for p in b.standing.players)]
        if not record.limit and len(people) == 1:
            (own,) = people
            faster = best_ms is None or own.ms < best_ms or own.moves < fewest_moves
            if (own.outcome == "won" and faster) or own.points > (best_points or 0):
                paused.append((seq,))
    db.executemany("UPDATE races SET paused = 1 WHERE seq = ?", paused)


MIGRATIONS: tuple[Migration, ...] = _FORMAT_1, _to_format_2
