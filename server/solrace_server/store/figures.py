"""The parts of the archive that follow from its records: verdicts, careers and ratings."""

import sqlite3
import zlib

from msgspec import json
from msgspec.structs import astuple

from solrace.protocol import Rating
from solrace.record import Record, read_record
from solrace.text import name_key
from solrace.verdict import race_verdict
from solrace.verify import played_back
from solrace_server.logic.careers import Career, count_race, takes_a_daily_place

decode_career = json.Decoder(Career).decode


def add_race(db: sqlite3.Connection, seq: int, record: Record, paused: bool) -> list[Rating]:
    """Judge and count the stored race `seq`."""
    game, players = record.rules.spec, [p for b in record.boards for p in b.standing.players]
    careers = {player.name: _career(db, player.name, game) for player in players if not player.bot}
    ratings = count_race(record, careers, paused)
    for career in careers.values():
        write_career(db, career)
    row = json.encode(race_verdict(record)), json.encode(ratings), seq
    db.execute("UPDATE races SET verdict = ?, ratings = ? WHERE seq = ?", row)
    return ratings


def rebuild(db: sqlite3.Connection) -> None:
    """Judge and count every stored race again, under today's rules."""
    db.execute("DELETE FROM careers")
    db.execute("DELETE FROM bests")
    for (seq,) in db.execute("SELECT seq FROM races ORDER BY seq").fetchall():
        row = db.execute("SELECT record, paused, day FROM races WHERE seq = ?", (seq,)).fetchone()
        record = played_back(unpack(row[0]))
        add_race(db, seq, record, paused=row[1])
        if row[2] and not takes_a_daily_place(standing := record.boards[0].standing):
            db.execute(
                "UPDATE attempts SET tier = NULL WHERE (day, game, player) = (?, ?, ?)",
                (row[2], record.rules.spec, name_key(standing.players[0].name)),
            )


def unpack(stored: bytes) -> Record:
    return read_record(zlib.decompress(stored).decode())


def write_career(db: sqlite3.Connection, career: Career) -> None:
    which, rating = (name_key(career.name), career.game), career.skill and career.skill.rating
    row = *which, career.ranked, rating, career.solved, career.races, json.encode(career)
    db.execute("REPLACE INTO careers VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    bests = [(*which, *astuple(best)) for best in career.bests.values()]
    db.executemany("REPLACE INTO bests VALUES (?, ?, ?, ?, ?, ?)", bests)


def _career(db: sqlite3.Connection, name: str, game: str) -> Career:
    sql = "SELECT career FROM careers WHERE player = ? AND game = ?"
    row = db.execute(sql, (name_key(name), game)).fetchone()
    career = decode_career(row[0]) if row else Career(name, game)
    career.name = name
    return career
