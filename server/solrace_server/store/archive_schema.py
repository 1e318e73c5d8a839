"""The archive's tables, and the steps from each released format to the next."""

import logging
import secrets

from solrace_server.store import figures
from solrace_server.store.database import Migration, Sql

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
# They follow from `results` and `rated`, which are small, and stay when a race expires.
_FORMAT_2 = """
    CREATE TABLE server (id TEXT NOT NULL);
    CREATE TABLE names (
        key TEXT PRIMARY KEY, token BLOB NOT NULL UNIQUE, name TEXT NOT NULL DEFAULT ''
    ) WITHOUT ROWID;
    CREATE TABLE former_names (token BLOB, key TEXT, PRIMARY KEY (token, key)) WITHOUT ROWID;
    CREATE TABLE devices (
        secret BLOB, token BLOB, id TEXT NOT NULL, label TEXT NOT NULL, added TEXT NOT NULL,
        PRIMARY KEY (secret, token)) WITHOUT ROWID;
    CREATE INDEX devices_by_owner ON devices (token);
    CREATE TABLE link_codes (
        token BLOB, recovery INTEGER, code BLOB NOT NULL, expires TEXT NOT NULL,
        misses INTEGER NOT NULL, PRIMARY KEY (token, recovery)) WITHOUT ROWID;
    CREATE TABLE invitations (
        id TEXT PRIMARY KEY, code BLOB NOT NULL UNIQUE, note TEXT NOT NULL,
        watch_only INTEGER NOT NULL, uses_left INTEGER NOT NULL, expires TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE members (
        token BLOB PRIMARY KEY, invitation TEXT NOT NULL, since TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE skeletons (skeleton TEXT, key TEXT, PRIMARY KEY (skeleton, key)) WITHOUT ROWID;
    CREATE TABLE bans (banned TEXT PRIMARY KEY) WITHOUT ROWID;

    CREATE TABLE races (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT NOT NULL UNIQUE,
        code TEXT NOT NULL, id TEXT NOT NULL,
        started TEXT NOT NULL, game TEXT NOT NULL, score TEXT NOT NULL, racers INTEGER NOT NULL,
        access TEXT NOT NULL, day TEXT NOT NULL, paused INTEGER NOT NULL DEFAULT 0,
        match TEXT NOT NULL DEFAULT '', round INTEGER NOT NULL DEFAULT 0,
        attempt TEXT NOT NULL DEFAULT '', challenge TEXT NOT NULL DEFAULT '',
        verdict BLOB, record BLOB NOT NULL);
    CREATE INDEX races_by_start ON races (started, seq);
    CREATE INDEX races_by_code ON races (code);
    CREATE INDEX public_races ON races (seq) WHERE access = 'public';
    CREATE TABLE entries (
        player TEXT, race INTEGER, private INTEGER, PRIMARY KEY (player, race)) WITHOUT ROWID;
    CREATE INDEX entries_by_race ON entries (race);
    CREATE INDEX private_entries ON entries (player, private, race) WHERE private = 1;
    CREATE TABLE matches (
        id TEXT PRIMARY KEY, last TEXT NOT NULL, result BLOB NOT NULL,
        revision INTEGER NOT NULL, state BLOB NOT NULL);

    CREATE TABLE seasons (seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, terms BLOB NOT NULL);
    CREATE TABLE season_matches (
        seq INTEGER PRIMARY KEY, match TEXT NOT NULL UNIQUE, code TEXT NOT NULL,
        season TEXT NOT NULL, started TEXT NOT NULL, dropped INTEGER NOT NULL DEFAULT 0);
    CREATE INDEX matches_by_season ON season_matches (season);
    CREATE TABLE outbox (
        key TEXT PRIMARY KEY, version TEXT NOT NULL, season TEXT NOT NULL, event BLOB NOT NULL,
        due INTEGER NOT NULL, expires INTEGER NOT NULL, tries INTEGER NOT NULL,
        waiting INTEGER NOT NULL);
    CREATE INDEX waiting_posts ON outbox (due) WHERE waiting = 1;
    CREATE INDEX posts_by_expiry ON outbox (expires);
    CREATE TABLE webhooks (id BLOB PRIMARY KEY, busy_until INTEGER NOT NULL) WITHOUT ROWID;

    CREATE TABLE results (
        career INTEGER, race INTEGER, cards TEXT, difficulty TEXT, outcome TEXT, ms INTEGER,
        moves INTEGER, progress INTEGER, points INTEGER, place INTEGER, assisted INTEGER,
        figure INTEGER, first INTEGER, counts INTEGER, reach INTEGER,
        PRIMARY KEY (career, race)) WITHOUT ROWID;
    CREATE INDEX results_by_race ON results (race);
    CREATE TABLE rated (race INTEGER PRIMARY KEY, game TEXT, names BLOB, entrants BLOB);
    CREATE INDEX rated_by_game ON rated (game, race);
    CREATE TABLE careers (
        id INTEGER PRIMARY KEY, player TEXT, game TEXT, ranked INTEGER, rating INTEGER,
        solved INTEGER, races INTEGER, career BLOB, UNIQUE (player, game));
    CREATE INDEX careers_by_rating ON careers (game, ranked DESC, rating DESC, solved DESC)
        WHERE races > 0;
    CREATE TABLE bests (
        id INTEGER, game TEXT, difficulty TEXT, best_ms INTEGER, fewest_moves INTEGER,
        best_points INTEGER, PRIMARY KEY (id, game, difficulty)) WITHOUT ROWID;
    CREATE INDEX bests_by_time ON bests (game, difficulty, best_ms);
    CREATE INDEX bests_by_moves ON bests (game, difficulty, fewest_moves);
    CREATE INDEX bests_by_points ON bests (game, difficulty, best_points);

    CREATE TABLE voids (race INTEGER PRIMARY KEY, reason TEXT NOT NULL);
    CREATE TABLE stale (game TEXT, race INTEGER, PRIMARY KEY (game, race)) WITHOUT ROWID;
    CREATE TABLE renames (old TEXT PRIMARY KEY, new TEXT NOT NULL, erases INTEGER, token BLOB);
    CREATE TABLE jobs (name TEXT PRIMARY KEY, turn INTEGER NOT NULL, steps INTEGER NOT NULL);
    CREATE TABLE audit (
        seq INTEGER PRIMARY KEY, time TEXT NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
        details TEXT NOT NULL);

    CREATE TABLE deals (key TEXT, game TEXT, deal BLOB, PRIMARY KEY (key, game)) WITHOUT ROWID;
    CREATE TABLE attempts (
        key TEXT, game TEXT, player TEXT, tier INTEGER, major INTEGER, minor INTEGER,
        standing BLOB, race TEXT, seen INTEGER NOT NULL DEFAULT 0, void INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (key, game, player)) WITHOUT ROWID;
    CREATE INDEX by_merit ON attempts (key, game, void, tier, major, minor);
    CREATE INDEX attempts_by_player ON attempts (player, key, game);
    CREATE INDEX attempts_by_race ON attempts (race);
    CREATE TABLE challenges (
        seq INTEGER PRIMARY KEY, code TEXT UNIQUE, sender TEXT, name TEXT, game TEXT,
        settings BLOB, origin TEXT, cards TEXT);
    CREATE INDEX challenges_by_cards ON challenges (cards);
    CREATE INDEX challenges_by_sender ON challenges (sender);
    CREATE INDEX challenges_by_origin ON challenges (origin)
"""

_OLD_TABLES = "races", "entries", "careers", "dailies", "attempts"
_COPY_FORMAT_1 = """
    INSERT INTO races (
        seq, hash, code, id, started, game, score, racers, access, day, attempt, record)
    SELECT seq, hash, code, id, started, game, score, racers, access, day,
        CASE day WHEN '' THEN '' ELSE 'daily' END, record FROM old_races;
    INSERT INTO entries SELECT player, race, access != 'public' AND day = ''
    FROM old_entries JOIN old_races ON seq = race;
    INSERT INTO attempts (key, game, player, tier, major, minor, standing, race)
    SELECT day, game, player, tier, major, minor, CAST(standing AS BLOB), race FROM old_attempts;
    INSERT INTO deals SELECT day, game, CAST(deal AS BLOB) FROM old_dailies AS old
    WHERE json_extract(CAST(deal AS TEXT), '$.proof') IS NOT 'unproven'
        OR EXISTS (SELECT 1 FROM old_attempts WHERE (day, game) = (old.day, old.game))
"""


def _format_1(db: Sql) -> None:
    db.create(_FORMAT_1)


def _format_2(db: Sql) -> None:
    db.create(_FORMAT_2)
    db.execute("INSERT INTO server VALUES (?)", (secrets.token_hex(16),))


def _from_format_1(db: Sql) -> None:
    for index in "races_by_code", "public_races", "by_merit":
        db.execute(f"DROP INDEX {index}")
    for table in _OLD_TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    _format_2(db)
    db.create(_COPY_FORMAT_1)
    if count := db.one("SELECT count(*) FROM races")[0]:
        log.info("upgrading the archive: judging and rating %d stored races again", count)
    _find_paused_races(db)
    for table in _OLD_TABLES:
        db.execute(f"DROP TABLE old_{table}")
    figures.add_all_races(db)


def _find_paused_races(db: Sql) -> None:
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


_LATER: tuple[Migration, ...] = ()
"""From format 2 on, one step serves both databases."""
MIGRATIONS = _format_1, _from_format_1, *_LATER
POSTGRES_MIGRATIONS = _format_2, *_LATER
