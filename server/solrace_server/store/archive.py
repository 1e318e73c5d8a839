"""Finished races and matches, and players' figures."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import json
from msgspec.structs import replace

from solrace.broadcast import results
from solrace.difficulty import Difficulty
from solrace.protocol import Form, MatchResult, OwnResult, Past, Rating, Results, Trend
from solrace.record import Record, write_record
from solrace.scoring import Player, merit
from solrace.text import name_key, room_code
from solrace.verdict import RaceVerdict
from solrace.verify import played_back
from solrace.words import game_title
from solrace_server.logic.careers import Changes, takes_a_daily_place
from solrace_server.logic.policies import Challenge, Daily, Practice
from solrace_server.logic.policies.attempt import Attempt
from solrace_server.logic.race import Race
from solrace_server.logic.trends import Played, trend
from solrace_server.logic.visibility import Access
from solrace_server.store import figures
from solrace_server.store.attempts import TABLE_LENGTH, AttemptStore
from solrace_server.store.database import Database, Sql, upsert
from solrace_server.store.threaded import reads, writes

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
    SELECT races.id, started, races.game, score, racers, verdict, round, result, attempt,
        outcome, ms, moves, progress, points, place, assisted
    FROM races
    LEFT JOIN matches ON matches.id = match AND rounds = round
    LEFT JOIN results ON player = :own AND race = seq
"""
# A reader has a right to a race that they were in, or whose deal they have played as a challenge.
_RECORD = """
    SELECT id, record, day, game, ratings, match, challenge, access,
        EXISTS (SELECT 1 FROM challenges WHERE origin = hash),
        EXISTS (SELECT 1 FROM entries WHERE player = :reader AND race = seq)
        OR EXISTS (
            SELECT 1 FROM challenges JOIN attempts ON key = challenges.code
            WHERE (origin = hash OR challenges.code = challenge)
            AND attempts.game = races.game AND player = :reader AND race IS NOT NULL)
    FROM races WHERE code = :code AND :id IN (code, id) ORDER BY seq DESC
"""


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


class Archive(AttemptStore):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.saved = 0
        """How many races have been stored since it was opened."""

    # Races and matches.

    @writes
    def save(self, db: Sql, race: Race, context: RaceContext) -> Results:
        """Store a race and count it, once however often it is offered."""
        record, paused, attempt = race.record(), race.clock.was_paused, context.attempt
        figures.lock_racers(db, record)
        if row := db.one("SELECT ratings FROM races WHERE hash = ?", race.hash):
            changes = Changes(json.decode(row[0], type=list[Rating]), [])
        else:
            seq = self._insert(db, record, context, paused)
            purpose = attempt.purpose if attempt else ""
            changes = figures.add_race(db, seq, record, race.runs, paused, purpose)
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
        figures.write_attempt(db, attempt.key, record, standing, order)

    def _insert(self, db: Sql, record: Record, context: RaceContext, paused: bool) -> int:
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
            *(zlib.compress(write_record(record).encode()), paused, context.match),
            *(context.round, attempt.purpose if attempt else "", challenge),
        )
        people = {name_key(p.name) for p in (*players, *context.rivals) if not p.bot}
        db.executemany("INSERT INTO entries VALUES (?, ?)", [(key, seq) for key in people])
        return int(seq)

    @writes
    def save_match(self, db: Sql, match: MatchResult, rounds: int, revision: int) -> None:
        """Its earlier state is replaced, unless this one has been overtaken."""
        db.execute(
            f"{upsert('matches', 'id', 'rounds, result, revision')} "
            "WHERE matches.revision <= excluded.revision",
            (match.id, rounds, json.encode(match), revision),
        )

    @writes
    def adopt_rounds(self, db: Sql, ids: Sequence[str], as_match: bool) -> list[Results]:
        """The results of a room's races, which are marked as the rounds of one match if asked."""
        found = []
        for round, id in enumerate(ids, 1):
            sql = "SELECT record, ratings FROM races WHERE code = ? AND id = ?"
            if row := db.one(sql, room_code(id), id):
                record = played_back(figures.unpack(row[0]))
                found.append(results(record, json.decode(row[1], type=list[Rating])))
            if as_match:
                sql = "UPDATE races SET match = ?, round = ? WHERE code = ? AND id = ?"
                db.execute(sql, (ids[0], round, room_code(id), id))
        return found

    @reads
    def has(self, db: Sql, race: Race) -> bool:
        return bool(db.one("SELECT 1 FROM races WHERE hash = ?", race.hash))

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
    def record(self, db: Sql, id: str, player: str | None) -> Stored | None:
        """By its id, or the latest under a code, if `player` may read it. None may read any."""
        code = room_code(id)
        for row in db.execute(_RECORD, {"code": code, "id": id, "reader": player}):
            id, packed, day, game, ratings, match, challenge, access, is_challenge, has_right = row
            has_right = has_right or player is None
            if has_right or access != "racers":
                changes, rounds = (
                    json.decode(ratings, type=list[Rating]),
                    self._match(db, code, match),
                )
                withheld = is_challenge and access == "public" and not has_right
                return Stored(id, packed, day, game, changes, rounds, challenge, withheld)
        return None

    def _match(self, db: Sql, code: str, id: str) -> MatchResult | None:
        if not (row := db.one("SELECT result FROM matches WHERE id = ?", id)):
            return None
        match = json.decode(row[0], type=MatchResult)
        sql = f"{_PAST} WHERE code = :code AND match = :id ORDER BY seq"
        rounds = db.execute(sql, {"code": code, "id": id, "own": ""})
        match.rounds = [*map(_past, rounds)]
        return match

    # Players.

    @reads
    def top(self, db: Sql, game: str, by: str, difficulty: Difficulty) -> list[Form]:
        values = {"game": game, "difficulty": difficulty}
        rows = db.execute(f"{_TOP[by]} LIMIT {TABLE_LENGTH}", values)
        forms = []
        for rank, (row,) in enumerate(rows, 1):
            career = figures.decode_career(row)
            forms.append(career.form(difficulty))
            forms[-1].rank = rank if career.ranked or by != "rating" else None
        return forms

    @reads
    def stats(self, db: Sql, player: str) -> list[Form]:
        sql = "SELECT career FROM careers WHERE player = ? ORDER BY races DESC"
        return [figures.decode_career(row).form() for (row,) in db.execute(sql, (player,))]

    @reads
    def trends(self, db: Sql, player: str) -> list[Trend]:
        """The game that they played last comes first."""
        kinds: dict[tuple[str, str], list[Played]] = {}
        for game, difficulty, *played in db.execute(
            "SELECT game, difficulty, outcome = 'won', ms, moves, figure FROM results "
            "WHERE player = ? AND counts = 1 ORDER BY race DESC",
            (player,),
        ):
            kinds.setdefault((game, difficulty), []).append(Played(*played))
        return [trend(*kind, games[::-1]) for kind, games in kinds.items()]


def _past(row: Any) -> Past:
    id, started, game, score, racers, stored, round, stored_match, attempt, *own, assisted = row
    verdict = json.decode(stored, type=RaceVerdict)
    match = json.decode(stored_match, type=MatchResult) if stored_match else None
    return Past(
        *(id, started, game, score, racers),
        winners=verdict.labels,
        title=game_title(game),
        verdict=verdict,
        round=round,
        match_verdict=match.verdict if match and id not in match.voided else None,
        own=replace(OwnResult(*own), assisted=bool(assisted)) if own[0] else None,
        attempt=attempt,
    )
