"""Finished races and matches."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import json
from msgspec.structs import replace

from solrace.broadcast import results
from solrace.protocol import MatchResult, OwnRace, OwnResult, Past, Rating, Results
from solrace.record import Record
from solrace.scoring import Player, merit
from solrace.text import name_key, room_code
from solrace.verdict import RaceVerdict, void_verdict
from solrace.verify import played_back
from solrace.words import game_title
from solrace_server.logic.careers import Changes, takes_a_daily_place
from solrace_server.logic.match import Match
from solrace_server.logic.policies import Challenge, Daily, Practice
from solrace_server.logic.policies.attempt import Attempt
from solrace_server.logic.race import Race
from solrace_server.logic.visibility import Access
from solrace_server.store import figures
from solrace_server.store.attempts import AttemptStore
from solrace_server.store.database import Database, Sql, upsert
from solrace_server.store.matches import match_lock, write_match
from solrace_server.store.threaded import reads, writes

_PAST = """
    SELECT races.id, started, races.game, score, racers, verdict, round, result, attempt, reason,
        outcome, ms, moves, progress, points, place, assisted
    FROM races
    LEFT JOIN matches ON matches.id = match AND last = races.id AND round > 0
    LEFT JOIN voids ON voids.race = seq
    LEFT JOIN results ON results.race = seq
        AND results.career = (SELECT id FROM careers WHERE player = :own AND game = races.game)
"""
_OWN = """
    SELECT seq, day, CASE WHEN length(record) <= 32768 THEN record END
    FROM entries JOIN races ON seq = race
    WHERE player = :own AND race > :after ORDER BY race LIMIT 100
"""
_PAGE_CHARACTERS = 200_000
_HASHES_A_QUERY = 200
# A reader has a right to a race that they were in, or whose deal they have played as a challenge.
_RECORD = """
    SELECT seq, id, record, day, game, match, challenge, access,
        (SELECT reason FROM voids WHERE race = seq),
        EXISTS (SELECT 1 FROM challenges WHERE origin = hash),
        EXISTS (SELECT 1 FROM entries WHERE player = :reader AND race = seq)
        OR EXISTS (
            SELECT 1 FROM challenges JOIN attempts ON key = challenges.code
            WHERE (origin = hash OR challenges.code = challenge)
            AND attempts.game = races.game AND player = :reader AND race IS NOT NULL)
    FROM races WHERE code = :code AND :id IN (code, id) ORDER BY seq DESC
"""


class OwnRow(NamedTuple):
    seq: int
    day: str
    race: OwnRace


class RaceContext(NamedTuple):
    """What a race's room knows of it."""

    access: Access
    attempt: Attempt | None = None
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
    challenge: str
    """The code of the challenge at which it was an attempt."""
    withheld: bool
    """It is public, but its deal has become a challenge that this reader has yet to play."""
    void: str | None
    """The operator's reason, if they have voided it."""


class Archive(AttemptStore):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.saved = 0
        """How many races have been stored since it was opened."""

    @writes
    def save(self, db: Sql, race: Race, context: RaceContext) -> Results:
        """Store a race and count it, once however often it is offered."""
        record, paused, attempt = race.record(), race.clock.was_paused, context.attempt
        figures.lock_racers(db, record)
        if row := db.one("SELECT seq FROM races WHERE hash = ?", race.hash):
            changes = Changes(figures.ratings(db, row[0]), [])
        else:
            purpose = attempt.purpose if attempt else ""
            private = figures.is_private(context.access, purpose)
            seq = self._insert(db, record, context, paused, private)
            changes = figures.add_race(db, seq, record, race.runs, paused, purpose, private)
            if attempt:
                self._end_attempt(db, attempt, race, record)
            self.saved += 1
        told = results(record, changes.ratings, embargoed=bool(attempt and attempt.embargoed))
        return replace(told, improvements=changes.improvements)

    def _end_attempt(self, db: Sql, attempt: Attempt, race: Race, record: Record) -> None:
        if isinstance(attempt, Practice):
            if race.state.deal.solution:  # So that a restart need not prove the deal again.
                row = attempt.key, race.rules.spec, json.encode(race.state.deal)
                db.execute(upsert("deals", "key, game", "deal"), row)
            return
        standing = record.boards[0].standing
        placed = not isinstance(attempt, Daily) or takes_a_daily_place(standing)
        order = merit(race.runs[0], race.score, rated=False) if placed else None
        figures.write_attempt(db, attempt.key, attempt.player, record, standing, order)

    def _insert(
        self, db: Sql, record: Record, context: RaceContext, paused: bool, private: bool
    ) -> int:
        players = [player for board in record.boards for player in board.standing.players]
        attempt = context.attempt
        day = attempt.key if isinstance(attempt, Daily) else ""
        challenge = attempt.key if isinstance(attempt, Challenge) else ""
        (seq,) = db.one(
            "INSERT INTO races (hash, code, id, started, game, score, racers, access, day, record, "
            "paused, match, round, attempt, challenge) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq",
            *(record.hash, room_code(record.id), record.id, record.started),
            *(record.rules.spec, record.score, len(players), context.access, day),
            *(figures.pack(record), paused, context.match),
            *(context.round, attempt.purpose if attempt else "", challenge),
        )
        people = {name_key(p.name) for p in (*players, *context.rivals) if not p.bot}
        rows = [(key, seq, private) for key in people]
        db.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)
        return int(seq)

    @writes
    def save_match(self, db: Sql, match: Match) -> None:
        db.lock(match_lock(match.id))
        write_match(db, match)

    @writes
    def adopt_rounds(self, db: Sql, ids: Sequence[str], as_match: bool) -> list[Results]:
        """The results of a room's races, which are marked as the rounds of one match if asked."""
        found = []
        for round, id in enumerate(ids, 1):
            sql = "SELECT record, seq FROM races WHERE code = ? AND id = ?"
            if row := db.one(sql, room_code(id), id):
                record = played_back(figures.unpack(row[0]))
                found.append(results(record, figures.ratings(db, row[1])))
            if as_match:
                sql = "UPDATE races SET match = ?, round = ? WHERE code = ? AND id = ?"
                db.execute(sql, (ids[0], round, room_code(id), id))
        return found

    @reads
    def stored_among(self, db: Sql, hashes: Sequence[str]) -> set[str]:
        found = set()
        for at in range(0, len(hashes), _HASHES_A_QUERY):
            some = hashes[at : at + _HASHES_A_QUERY]
            sql = f"SELECT hash FROM races WHERE hash IN ({', '.join('?' * len(some))})"
            found.update(db.column(sql, *some))
        return found

    @reads
    def history(self, db: Sql, player: str | None, count: int, own: str = "") -> list[Past]:
        """The latest races that are public or that `player` was in; for None, all of them.

        Each has the result of the player `own`, if they raced in it.
        """
        theirs = """WHERE seq IN (
            SELECT * FROM (
                SELECT seq FROM races WHERE access = 'public' ORDER BY seq DESC LIMIT :n) AS public
            UNION ALL
            SELECT * FROM (
                SELECT race FROM entries WHERE player = :p ORDER BY race DESC LIMIT :n) AS own
        )"""
        sql = f"{_PAST} {'' if player is None else theirs} ORDER BY seq DESC LIMIT :n"
        return [*map(_past, db.execute(sql, {"p": player, "n": count, "own": own}))]

    @reads
    def own_races(self, db: Sql, player: str, after: int) -> list[OwnRow]:
        """The next few that they were in, oldest first. A long record is left out."""
        rows, characters = [], 0
        for seq, day, packed in db.execute(_OWN, {"own": player, "after": after}).fetchall():
            past = db.execute(f"{_PAST} WHERE seq = :seq", {"seq": seq, "own": player}).fetchone()
            text = zlib.decompress(packed).decode() if packed else ""
            if past:  # It may just have expired.
                rows.append(OwnRow(seq, day, OwnRace(_past(past), text)))
            if (characters := characters + len(text)) > _PAGE_CHARACTERS:
                break
        return rows

    @reads
    def record(self, db: Sql, id: str, player: str | None) -> Stored | None:
        """By its id, or the latest under a code, if `player` may read it. None may read any."""
        code = room_code(id)
        for row in db.execute(_RECORD, {"code": code, "id": id, "reader": player}):
            seq, id, packed, day, game, match, challenge, access, void, is_challenge, has_right = (
                row
            )
            has_right = has_right or player is None
            if has_right or access != "racers":
                changes, rounds = figures.ratings(db, seq), self._match(db, code, match)
                withheld = is_challenge and access == "public" and not has_right
                return Stored(id, packed, day, game, changes, rounds, challenge, withheld, void)
        return None

    def _match(self, db: Sql, code: str, id: str) -> MatchResult | None:
        if not (row := db.one("SELECT result FROM matches WHERE id = ?", id)):
            return None
        match = json.decode(row[0], type=MatchResult)
        sql = f"{_PAST} WHERE code = :code AND match = :id ORDER BY seq"
        rounds = db.execute(sql, {"code": code, "id": id, "own": ""})
        match.rounds = [*map(_past, rounds)]
        return match


def stored_verdict(stored: bytes, void: str | None) -> RaceVerdict:
    return json.decode(stored, type=RaceVerdict) if void is None else void_verdict(void)


def _past(row: Any) -> Past:
    id, started, game, score, racers, stored, round, stored_match, attempt, void = row[:10]
    *own, assisted = row[10:]
    verdict = stored_verdict(stored, void)
    match = json.decode(stored_match, type=MatchResult) if stored_match else None
    return Past(
        *(id, started, game, score, racers),
        winners=verdict.labels,
        title=game_title(game),
        verdict=verdict,
        round=round,
        match_verdict=match.verdict if match else None,
        own=replace(OwnResult(*own), assisted=bool(assisted)) if own[0] else None,
        attempt=attempt,
        void=void is not None,
    )
