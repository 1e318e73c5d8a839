"""Finished races and matches, and players' figures."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import json
from msgspec.structs import replace

from solrace.broadcast import results
from solrace.difficulty import Difficulty
from solrace.protocol import Form, MatchResult, OwnResult, Past, Rating, Results, Trend
from solrace.record import Record, write_record
from solrace.scoring import Player, merit
from solrace.text import name_key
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
from solrace_server.store.archive_schema import MIGRATIONS
from solrace_server.store.attempts import TABLE_LENGTH, AttemptStore
from solrace_server.store.threaded import on_thread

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
        :reader IS NULL OR EXISTS (SELECT 1 FROM entries WHERE player = :reader AND race = seq)
        OR EXISTS (
            SELECT 1 FROM challenges JOIN attempts ON key = challenges.code
            WHERE (origin = hash OR challenges.code = challenge)
            AND attempts.game = races.game AND player = :reader AND race NOT NULL)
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
    def __init__(self, path: Path) -> None:
        super().__init__(path, MIGRATIONS)
        self.saved = 0
        """How many races have been stored since it was opened."""

    # Races and matches.

    @on_thread
    def save(self, race: Race, context: RaceContext) -> Results:
        """Store a race and count it, once however often it is offered."""
        record, paused, attempt = race.record(), race.clock.was_paused, context.attempt
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if row := self._one("SELECT ratings FROM races WHERE hash = ?", race.hash):
                changes = Changes(json.decode(row[0], type=list[Rating]), [])
            else:
                seq = self._insert(record, context, paused)
                purpose = attempt.purpose if attempt else ""
                changes = figures.add_race(self._db, seq, record, race.runs, paused, purpose)
                if attempt:
                    self._end_attempt(attempt, race, record)
                self.saved += 1
        told = results(record, changes.ratings, embargoed=bool(attempt and attempt.embargoed))
        return replace(told, improvements=changes.improvements)

    def _end_attempt(self, attempt: Attempt, race: Race, record: Record) -> None:
        if isinstance(attempt, Practice):
            if race.state.deal.solution:  # So that a restart need not prove the deal again.
                row = attempt.key, race.rules.spec, json.encode(race.state.deal)
                self._db.execute("REPLACE INTO deals VALUES (?, ?, ?)", row)
            return
        standing = record.boards[0].standing
        placed = not isinstance(attempt, Daily) or takes_a_daily_place(standing)
        order = merit(race.runs[0], race.score, rated=False) if placed else None
        figures.write_attempt(self._db, attempt.key, record, standing, order)

    def _insert(self, record: Record, context: RaceContext, paused: bool) -> int:
        players = [player for board in record.boards for player in board.standing.players]
        attempt = context.attempt
        day = attempt.key if isinstance(attempt, Daily) else ""
        challenge = attempt.key if isinstance(attempt, Challenge) else ""
        seq = self._db.execute(
            "INSERT INTO races VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, '', ?, ?, '', ?, ?, ?, ?, ?, ?)",
            (
                *(record.hash, record.id.partition("-")[0], record.id, record.started),
                *(record.rules.spec, record.score, len(players), context.access, day),
                *(zlib.compress(write_record(record).encode()), paused, context.match),
                *(context.round, attempt.purpose if attempt else "", challenge),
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
    def history(self, player: str | None, count: int, own: str = "") -> list[Past]:
        """The latest races that are public or that `player` was in; for None, all of them.

        Each has the result of the player `own`, if they raced in it.
        """
        theirs = """WHERE seq IN (
            SELECT * FROM (SELECT seq FROM races WHERE access = 'public' ORDER BY seq DESC LIMIT :n)
            UNION ALL
            SELECT * FROM (SELECT race FROM entries WHERE player = :p ORDER BY race DESC LIMIT :n)
        )"""
        sql = f"{_PAST} {'' if player is None else theirs} ORDER BY seq DESC LIMIT :n"
        return [*map(_past, self._db.execute(sql, {"p": player, "n": count, "own": own}))]

    @on_thread
    def record(self, id: str, player: str | None) -> Stored | None:
        """By its id, or the latest under a code, if `player` may read it. None may read any."""
        code = id.partition("-")[0]
        for row in self._db.execute(_RECORD, {"code": code, "id": id, "reader": player}):
            id, packed, day, game, ratings, match, challenge, access, is_challenge, has_right = row
            if has_right or access != "racers":
                changes, rounds = json.decode(ratings, type=list[Rating]), self._match(code, match)
                withheld = is_challenge and access == "public" and not has_right
                return Stored(id, packed, day, game, changes, rounds, challenge, withheld)
        return None

    def _match(self, code: str, id: str) -> MatchResult | None:
        if not (row := self._one("SELECT result FROM matches WHERE id = ?", id)):
            return None
        match = json.decode(row[0], type=MatchResult)
        sql = f"{_PAST} WHERE code = :code AND match = :id ORDER BY seq"
        rounds = self._db.execute(sql, {"code": code, "id": id, "own": ""})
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

    @on_thread
    def trends(self, player: str) -> list[Trend]:
        """The game that they played last comes first."""
        kinds: dict[tuple[str, str], list[Played]] = {}
        for game, difficulty, *played in self._db.execute(
            "SELECT game, difficulty, outcome = 'won', ms, moves, figure FROM results "
            "WHERE player = ? AND counts ORDER BY race DESC",
            (player,),
        ):
            kinds.setdefault((game, difficulty), []).append(Played(*played))
        return [trend(*kind, games[::-1]) for kind, games in kinds.items()]


def _past(row: Any) -> Past:
    id, started, game, score, racers, stored, round, match, attempt, *own, assisted = row
    verdict = json.decode(stored, type=RaceVerdict)
    return Past(
        *(id, started, game, score, racers),
        winners=verdict.labels,
        title=game_title(game),
        verdict=verdict,
        round=round,
        match_verdict=json.decode(match, type=MatchResult).verdict if match else None,
        own=replace(OwnResult(*own), assisted=bool(assisted)) if own[0] else None,
        attempt=attempt,
    )
