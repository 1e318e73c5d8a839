"""The parts of the archive that follow from its records: verdicts, careers, ratings and bests."""

import zlib
from collections.abc import Sequence

from msgspec import json, msgpack
from msgspec.structs import astuple

from solrace.protocol import Improvement, Rating
from solrace.record import Record, read_record, write_record
from solrace.scoring import Merit, Run, Standing, merit
from solrace.text import name_key
from solrace.verdict import race_verdict
from solrace.verify import final_standings, replayed_runs
from solrace_server.logic.careers import (
    Career,
    Changes,
    Reach,
    Result,
    figure,
    is_own_work,
    own_results,
    rate_race,
    rating_changes,
    takes_a_daily_place,
)
from solrace_server.logic.deal import cards_key
from solrace_server.logic.ratings import Entrant
from solrace_server.store.database import Sql, upsert

decode_career = json.Decoder(Career).decode
decode_entrants = msgpack.Decoder(list[Entrant]).decode

RESULT_COLUMNS = ", ".join(Result._fields)
COUNTED = "race NOT IN (SELECT race FROM voids)"
UNRATED = -(10**9)
"""Sorts below any rating."""
_WRITE_ATTEMPT = upsert(
    "attempts", "key, game, player", "tier, major, minor, standing, race, seen, void"
)
_WRITE_CAREER = """
    UPDATE careers SET ranked = ?, rating = ?, solved = ?, races = ?, career = ? WHERE id = ?
"""
_WRITE_BEST = upsert("bests", "id, game, difficulty", "best_ms, fewest_moves, best_points")
WRITE_RESULT = upsert("results", "career, race", f"cards, {RESULT_COLUMNS}")


def game_lock(game: str) -> str:
    return f"game {game}"


def lock_racers(db: Sql, record: Record) -> None:
    """Each person's races are stored and rated one at a time, and none while a game is rebuilt."""
    game, players = record.rules.spec, [p for b in record.boards for p in b.standing.players]
    careers = (f"career {game} {name_key(p.name)}" for p in players if not p.bot)
    db.lock(f"race {record.hash}", *careers, shared=[game_lock(game)])


def add_race(
    db: Sql,
    seq: int,
    record: Record,
    runs: Sequence[Run],
    paused: bool,
    attempt: str,
    private: bool,
) -> Changes:
    """Judge and count the stored race `seq`."""
    results, game = own_results(record, paused, attempt, private), record.rules.spec
    careers = {name: _career(db, name, game) for name in results}
    improvements = [
        each for name in results for each in careers[name].add(results[name], record.score)
    ]
    if entrants := rate_race(record, careers):
        row = seq, game, json.encode([*entrants]), msgpack.encode([*entrants.values()])
        db.execute("INSERT INTO rated VALUES (?, ?, ?, ?)", row)
    for career in careers.values():
        write_career(db, career)
        write_bests(db, career)
    cards = {}
    for run, (standing, _) in zip(runs, record.boards, strict=True):
        if is_own_work(standing, paused) and not (player := standing.players[0]).bot:
            cards[player.name] = cards_key(record.rules, record.deal, record.score)
            improvements += keep_best_run(db, name_key(player.name), record, run, standing)
    rows = [(careers[name].id, seq, cards.get(name), *results[name]) for name in results]
    db.executemany(WRITE_RESULT, rows)
    verdict = json.encode(race_verdict(record))
    db.execute("UPDATE races SET verdict = ? WHERE seq = ?", (verdict, seq))
    return Changes(rating_changes(entrants), improvements)


def add_all_races(db: Sql) -> None:
    """For an upgrade: judge and count races that are stored with no figures."""
    for (seq,) in db.execute("SELECT seq FROM races ORDER BY seq").fetchall():
        sql = "SELECT record, paused, attempt, day, access FROM races WHERE seq = ?"
        packed, paused, attempt, day, access = db.one(sql, seq)
        record, runs = replayed(packed)
        add_race(db, seq, record, runs, paused, attempt, is_private(access, attempt))
        if day and not takes_a_daily_place(standing := record.boards[0].standing):
            write_attempt(db, day, name_key(standing.players[0].name), record, standing, None)


def is_private(access: str, attempt: str) -> bool:
    """Whether it was in a private room. A game that is played alone, for a table, is not."""
    return access != "public" and not attempt


def ratings(db: Sql, seq: int) -> list[Rating]:
    if not (row := db.one(f"SELECT names, entrants FROM rated WHERE race = ? AND {COUNTED}", seq)):
        return []
    return rating_changes(dict(zip(json.decode(row[0]), decode_entrants(row[1]), strict=True)))


def write_attempt(
    db: Sql, key: str, player: str, record: Record, standing: Standing, order: Merit | None
) -> None:
    """With no `order`, it takes no place in the deal's table."""
    row = key, record.rules.spec, player, *(order or (None, None, None)), json.encode(standing)
    db.execute(_WRITE_ATTEMPT, (*row, record.id, 0, 0))


def keep_best_run(
    db: Sql, player: str, record: Record, run: Run, standing: Standing
) -> list[Improvement]:
    name, score = standing.players[0].name, record.score
    key, order = cards_key(record.rules, record.deal, score), merit(run, score, rated=False)
    row = db.one(
        "SELECT tier, major, minor, standing FROM attempts "
        "WHERE (key, game, player, void) = (?, ?, ?, 0)",
        *(key, record.rules.spec, player),
    )
    if not row or order < row[:3]:
        write_attempt(db, key, player, record, standing, order)
    if not row or order[:2] >= row[:2]:
        return []
    before = figure(json.decode(row[3], type=Standing), score)
    return [Improvement(name, "deal", score, before, figure(standing, score))]


def pack(record: Record) -> bytes:
    return zlib.compress(write_record(record).encode())


def unpack(stored: bytes) -> Record:
    return read_record(zlib.decompress(stored).decode())


def replayed(stored: bytes) -> tuple[Record, list[Run]]:
    """With all that its moves show."""
    runs = replayed_runs(record := unpack(stored))
    return record.with_standings(final_standings(record, runs)), runs


def read_career(db: Sql, id: int) -> Career:
    return decode_career(db.one("SELECT career FROM careers WHERE id = ?", id)[0])


def write_career(db: Sql, career: Career) -> None:
    """The columns beside it are what the public tables are sorted by."""
    rating, listed = career.skill.rating if career.skill else UNRATED, career.totals[Reach.TABLES]
    row = career.ranked, rating, listed.solved, listed.races, json.encode(career), career.id
    db.execute(_WRITE_CAREER, row)


def write_bests(db: Sql, career: Career) -> None:
    bests = career.totals[Reach.TABLES].bests.values()
    db.executemany(_WRITE_BEST, [(career.id, career.game, *astuple(best)) for best in bests])


def _career(db: Sql, name: str, game: str) -> Career:
    which = name_key(name), game
    if row := db.one("SELECT career FROM careers WHERE player = ? AND game = ?", *which):
        career = decode_career(row[0])
        career.name = name
        return career
    (id,) = db.one("INSERT INTO careers (player, game) VALUES (?, ?) RETURNING id", *which)
    return Career(id, name, game)
