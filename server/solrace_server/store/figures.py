"""The parts of the archive that follow from its records: verdicts, careers, ratings and bests."""

import zlib
from collections.abc import Sequence

from msgspec import json
from msgspec.structs import astuple

from solrace.protocol import Improvement
from solrace.record import Record, read_record
from solrace.scoring import Merit, Run, Standing, merit
from solrace.text import name_key
from solrace.verdict import race_verdict
from solrace.verify import final_standings, replayed_runs
from solrace_server.logic.careers import (
    Career,
    Changes,
    count_race,
    counts_as_a_race,
    figure,
    is_own_work,
    sets_records,
    takes_a_daily_place,
)
from solrace_server.logic.deal import cards_key
from solrace_server.store.database import Sql, upsert

decode_career = json.Decoder(Career).decode

_UNRATED = -(10**9)
"""Sorts below any rating."""
_WRITE_ATTEMPT = upsert("attempts", "key, game, player", "tier, major, minor, standing, race, seen")
_WRITE_CAREER = upsert("careers", "player, game", "ranked, rating, solved, races, career")
_WRITE_BEST = upsert("bests", "player, game, difficulty", "best_ms, fewest_moves, best_points")


def lock_racers(db: Sql, record: Record) -> None:
    """Each person's races are stored and rated one at a time, and none while a game is rebuilt."""
    game, players = record.rules.spec, [p for b in record.boards for p in b.standing.players]
    careers = (f"career {game} {name_key(p.name)}" for p in players if not p.bot)
    db.lock(f"race {record.hash}", *careers, shared=[f"game {game}"])


def add_race(
    db: Sql,
    seq: int,
    record: Record,
    runs: Sequence[Run],
    paused: bool,
    attempt: str,
) -> Changes:
    """Judge and count the stored race `seq`."""
    game, players = record.rules.spec, [p for b in record.boards for p in b.standing.players]
    careers = {player.name: _career(db, player.name, game) for player in players if not player.bot}
    changes = Changes([], [])
    if counts := counts_as_a_race(record.boards[0].standing, attempt):
        changes = count_race(record, careers, paused)
        for career in careers.values():
            write_career(db, career)
    for run, (standing, _) in zip(runs, record.boards, strict=True):
        _add_results(db, seq, record, standing, paused, counts)
        if is_own_work(standing, paused) and not standing.players[0].bot:
            changes.improvements.extend(_keep_best_run(db, record, run, standing))
    row = json.encode(race_verdict(record)), json.encode(changes.ratings), seq
    db.execute("UPDATE races SET verdict = ?, ratings = ? WHERE seq = ?", row)
    return changes


def rebuild(db: Sql) -> None:
    """Judge and count every stored race again, under today's rules."""
    for table in "careers", "bests", "results":
        db.execute(f"DELETE FROM {table}")
    for (seq,) in db.execute("SELECT seq FROM races ORDER BY seq").fetchall():
        sql = "SELECT record, paused, attempt, day FROM races WHERE seq = ?"
        packed, paused, attempt, day = db.execute(sql, (seq,)).fetchone()
        runs = replayed_runs(record := unpack(packed))
        record = record.with_standings(final_standings(record, runs))
        add_race(db, seq, record, runs, paused, attempt)
        if day and not takes_a_daily_place(standing := record.boards[0].standing):
            write_attempt(db, day, record, standing, None)


def write_attempt(
    db: Sql, key: str, record: Record, standing: Standing, order: Merit | None
) -> None:
    """With no `order`, it takes no place in the deal's table."""
    which = key, record.rules.spec, name_key(standing.players[0].name)
    row = *which, *(order or (None, None, None)), json.encode(standing), record.id
    db.execute(_WRITE_ATTEMPT, (*row, 0))


def _keep_best_run(db: Sql, record: Record, run: Run, standing: Standing) -> list[Improvement]:
    name, score = standing.players[0].name, record.score
    key, order = cards_key(record.rules, record.deal, score), merit(run, score, rated=False)
    row = db.execute(
        "SELECT tier, major, minor, standing FROM attempts WHERE (key, game, player) = (?, ?, ?)",
        (key, record.rules.spec, name_key(name)),
    ).fetchone()
    if not row or order < row[:3]:
        write_attempt(db, key, record, standing, order)
    if not row or order[:2] >= row[:2]:
        return []
    before = figure(json.decode(row[3], type=Standing), score)
    return [Improvement(name, "deal", score, before, figure(standing, score))]


def _add_results(
    db: Sql, seq: int, record: Record, standing: Standing, paused: bool, counts: bool
) -> None:
    counted = figure(standing, "points" if record.rules.scores[0] == "points" else "time")
    row = (
        *(seq, record.rules.spec, record.difficulty or "normal"),
        *(standing.outcome, standing.ms, standing.moves, standing.progress, standing.points),
        *(standing.place, counted if sets_records(record, standing, paused) else None, counts),
        standing.assisted,
    )
    people = [(name_key(player.name), *row) for player in standing.players if not player.bot]
    db.executemany("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", people)


def unpack(stored: bytes) -> Record:
    return read_record(zlib.decompress(stored).decode())


def write_career(db: Sql, career: Career) -> None:
    which = name_key(career.name), career.game
    rating = career.skill.rating if career.skill else _UNRATED
    row = *which, career.ranked, rating, career.solved, career.races, json.encode(career)
    db.execute(_WRITE_CAREER, row)
    bests = [(*which, *astuple(best)) for best in career.bests.values()]
    db.executemany(_WRITE_BEST, bests)


def _career(db: Sql, name: str, game: str) -> Career:
    sql = "SELECT career FROM careers WHERE player = ? AND game = ?"
    row = db.execute(sql, (name_key(name), game)).fetchone()
    career = decode_career(row[0]) if row else Career(name, game)
    career.name = name
    return career
