"""Renaming and erasing. One transaction changes who is who, and a job then rewrites their races.

Until the job is done the old name stays taken, so that nobody can claim what is still under it.
"""

import secrets
from typing import NamedTuple

from msgspec import json

from solrace.errors import BadInput
from solrace.scoring import Standing
from solrace.text import ERASED, erased_name
from solrace.verdict import RaceVerdict, race_verdict
from solrace_server.logic.renaming import Renaming
from solrace_server.store import figures
from solrace_server.store.accounts import (
    NewDevice,
    add_name,
    find_lookalike,
    remove_name,
    rename_name,
)
from solrace_server.store.attempts import ONE_ATTEMPT
from solrace_server.store.database import Sql
from solrace_server.store.jobs import Turn, add_job
from solrace_server.store.matches import match_lock, read_match, write_match

NAMES_JOB, SCRUB_JOB = "names", "scrub"
_RACES_A_STEP, _ATTEMPTS_A_STEP = 50, 200
_NOTES = ("audit", "seq", "details"), ("voids", "race", "reason"), ("invitations", "id", "note")
"""Where the operator's own words are kept: each table, its key and the column."""
_KNOWN = """
    SELECT 1 WHERE EXISTS (SELECT 1 FROM names WHERE key = :key)
        OR EXISTS (SELECT 1 FROM entries WHERE player = :key)
        OR EXISTS (SELECT 1 FROM careers WHERE player = :key)
        OR EXISTS (SELECT 1 FROM attempts WHERE player = :key)
"""


def is_known(db: Sql, key: str) -> bool:
    """Whether the name has an owner or a past."""
    return bool(db.execute(_KNOWN, {"key": key}).fetchall())


def unused_erased_name(db: Sql) -> str:
    while is_known(db, name := erased_name(secrets.randbelow(10**9))):
        pass
    return name


def begin(db: Sql, change: Renaming) -> None:
    old, new = change.old, change.new_key
    games = db.column("SELECT game FROM careers WHERE player = ?", old)
    db.lock("names", *map(figures.game_lock, games))
    _check(db, change)
    (token,) = db.one("SELECT token FROM names WHERE key = ?", old) or (b"",)
    if change.erases:
        former = db.column("SELECT key FROM former_names WHERE token = ?", token)
        for key in sorted({old, *former}, key=len, reverse=True):
            _erase_from_notes(db, Renaming(key, change.new))
        remove_name(db, old)
        db.execute("DELETE FROM bans WHERE banned = ?", (f"name:{old}",))
    else:
        rename_name(db, old, change.new)
        db.execute("UPDATE bans SET banned = ? WHERE banned = ?", (f"name:{new}", f"name:{old}"))
    if new != old:
        add_name(db, old, NewDevice(secrets.token_bytes()))
    for id in db.column("SELECT id FROM careers WHERE player = ?", old):
        career = figures.read_career(db, id)
        career.name = change.new
        figures.write_career(db, career)
    db.execute(
        "UPDATE careers SET player = ? WHERE player = ?", (None if change.erases else new, old)
    )
    sql = "UPDATE challenges SET sender = ?, name = ? WHERE sender = ?"
    db.execute(sql, (new, change.new, old))
    db.execute("INSERT INTO renames VALUES (?, ?, ?, ?)", (old, change.new, change.erases, token))
    add_job(db, NAMES_JOB)


def _check(db: Sql, change: Renaming) -> None:
    old, new = change.old, change.new_key
    if any({old, new} & {each.old, each.new_key} for each, _ in pending(db)):
        raise BadInput("An earlier change to that name is still being made; try again in a minute")
    if not is_known(db, old):
        raise BadInput(f"Nobody here is called {old}")
    if old.startswith(ERASED) and not db.one("SELECT 1 FROM names WHERE key = ?", old):
        raise BadInput("That person has been erased already")
    if new == old or change.erases:
        return
    if is_known(db, new):
        raise BadInput(f"The name {change.new} has an owner or past races; pick another")
    if db.one("SELECT 1 FROM bans WHERE banned = ?", f"name:{new}"):
        raise BadInput(f"The name {change.new} is banned; pick another")
    if (other := find_lookalike(db, change.new)) and other != old:
        raise BadInput(f"The name {change.new} looks too much like {other}; pick another")


def _erase_from_notes(db: Sql, change: Renaming) -> None:
    for table, key, column in _NOTES:
        for id, text in db.execute(f"SELECT {key}, {column} FROM {table}").fetchall():
            if (changed := change.in_text(text)) != text:
                db.execute(f"UPDATE {table} SET {column} = ? WHERE {key} = ?", (changed, id))


def pending(db: Sql) -> list[tuple[Renaming, bytes]]:
    """Each with its person's token."""
    rows = db.execute("SELECT old, new, erases, token FROM renames ORDER BY old")
    return [(Renaming(old, new, bool(erases)), bytes(token)) for old, new, erases, token in rows]


# The jobs.


def rewrite(turn: Turn) -> None:
    db = turn.db
    for change, _ in pending(db):
        _rewrite_attempts(turn, change)
        _rewrite_races(turn, change)
        with turn.step("names"):
            if change.new_key != change.old:
                remove_name(db, change.old)
            db.execute("DELETE FROM renames WHERE old = ?", (change.old,))
            if change.erases:
                add_job(db, SCRUB_JOB)
    with turn.step():
        turn.finish()


def scrub(turn: Turn) -> None:
    turn.db.scrub()
    with turn.step():
        turn.finish()


def _rewrite_attempts(turn: Turn, change: Renaming) -> None:
    db = turn.db
    deals = db.execute("SELECT key, game FROM attempts WHERE player = ?", (change.old,)).fetchall()
    for start in range(0, len(deals), _ATTEMPTS_A_STEP):
        with turn.step():
            for key, game in deals[start : start + _ATTEMPTS_A_STEP]:
                _rewrite_attempt(db, change, key, game)


def _rewrite_attempt(db: Sql, change: Renaming, key: str, game: str) -> None:
    old, new = (key, game, change.old), (key, game, change.new_key)
    if change.erases:
        db.execute(f"DELETE FROM attempts {ONE_ATTEMPT}", old)
    elif row := db.one(f"SELECT standing FROM attempts {ONE_ATTEMPT}", *old):
        if stored := row[0]:
            change.in_standing(standing := json.decode(stored, type=Standing))
            stored = json.encode(standing)
        if new != old:  # The new name is in use already, and must not get a second try.
            db.execute(f"DELETE FROM attempts {ONE_ATTEMPT}", new)
        sql = f"UPDATE attempts SET player = ?, standing = ? {ONE_ATTEMPT}"
        db.execute(sql, (change.new_key, stored, *old))


class _Rewritten(NamedTuple):
    seq: int
    packed: bytes
    verdict: RaceVerdict
    id: str
    match: str
    round: int


def _rewrite_races(turn: Turn, change: Renaming) -> None:
    db, ready = turn.db, []
    races = db.column("SELECT race FROM entries WHERE player = ? ORDER BY race", change.old)
    for seq in races:
        if row := db.one("SELECT record, id, match, round FROM races WHERE seq = ?", seq):
            record, _ = figures.replayed(row[0])  # The verdict says who played too fast.
            for board in record.boards:
                change.in_standing(board.standing)
            ready.append(_Rewritten(seq, figures.pack(record), race_verdict(record), *row[1:]))
        if len(ready) >= _RACES_A_STEP or turn.is_quiet or seq == races[-1]:
            with turn.step(*(match_lock(race.match) for race in ready)):
                for race in ready:
                    _write_race(db, change, race)
            ready.clear()


def _write_race(db: Sql, change: Renaming, race: _Rewritten) -> None:
    row = race.packed, json.encode(race.verdict), race.seq
    if not db.execute("UPDATE races SET record = ?, verdict = ? WHERE seq = ?", row).rowcount:
        return  # It has just expired.
    for stored in db.column("SELECT names FROM rated WHERE race = ?", race.seq):
        names = json.encode([*map(change.name, json.decode(stored))])
        db.execute("UPDATE rated SET names = ? WHERE race = ?", (names, race.seq))
    sql = "UPDATE entries SET player = ? WHERE player = ? AND race = ?"
    db.execute(sql, (change.new_key, change.old, race.seq))
    if (match := read_match(db, race.match)) and race.id not in match.voided:
        change.in_match(match, None if race.round else race.verdict)
        write_match(db, match)
