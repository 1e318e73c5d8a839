"""Brings one game's figures up to date, after some of its races were voided or counted again.

Those races are listed in `stale`. Their own players' totals and best runs change. So does the
rating of anybody who raced one of them later, or raced such a rival later still. Nothing else is
touched, and the only records that are read are those of best runs.
"""

from itertools import islice

from msgspec import msgpack

from solrace.text import name_key
from solrace_server.logic.careers import Result, Totals, add_result, no_totals
from solrace_server.logic.ratings import Skill, add_race, rate
from solrace_server.store import figures
from solrace_server.store.database import Sql
from solrace_server.store.figures import COUNTED, RESULT_COLUMNS, decode_entrants
from solrace_server.store.jobs import Turn

_RACES_A_STEP, _CAREERS_A_STEP = 1000, 200
_STALE_RESULTS = "FROM stale JOIN results USING (race) WHERE game = ?"


def rebuild(turn: Turn) -> None:
    """The job has the name of the game's lock, which keeps its races from being stored."""
    db, game = turn.db, turn.job.removeprefix("game ")
    for career in db.column(f"SELECT DISTINCT career {_STALE_RESULTS}", game):
        _count_again(turn, career)
    sql = f"SELECT DISTINCT career, cards {_STALE_RESULTS} AND cards IS NOT NULL"
    for career, cards in db.execute(sql, (game,)).fetchall():
        _find_best_run(turn, career, cards)
    if stale := db.column(
        "SELECT race FROM stale JOIN rated USING (game, race) WHERE game = ?", game
    ):
        _Ratings(turn, game, set(stale)).run()
    with turn.step(turn.job):
        db.execute("DELETE FROM stale WHERE game = ?", (game,))
        turn.finish()


def _count_again(turn: Turn, id: int) -> None:
    db, totals = turn.db, no_totals()
    last = _add_results(db, id, totals, after=0)
    with turn.step(turn.job):
        _add_results(db, id, totals, after=last)
        career = figures.read_career(db, id)
        career.totals = totals
        figures.write_career(db, career)
        db.execute("DELETE FROM bests WHERE id = ?", (id,))
        figures.write_bests(db, career)


def _add_results(db: Sql, career: int, totals: list[Totals], after: int) -> int:
    """Gives the last race that it added."""
    sql = f"SELECT race, {RESULT_COLUMNS} FROM results WHERE career = ? AND race > ? AND {COUNTED}"
    last = after
    for race, *result in db.execute(f"{sql} ORDER BY race", (career, after)).fetchall():
        add_result(totals, Result(*result))
        last = race
    return last


def _find_best_run(turn: Turn, career: int, cards: str) -> None:
    """Offer each of their runs on these cards again. A void one gives way to any other."""
    db = turn.db
    sql = f"SELECT race FROM results WHERE career = ? AND cards = ? AND {COUNTED} ORDER BY race"
    for race in db.column(sql, career, cards):
        for packed in db.column("SELECT record FROM races WHERE seq = ?", race):
            record, runs = figures.replayed(packed)
            with turn.step(turn.job):
                (player,) = db.one("SELECT player FROM careers WHERE id = ?", career)
                for run, (standing, _) in zip(runs, record.boards, strict=True):
                    if name_key(standing.players[0].name) == player:
                        figures.keep_best_run(db, player, record, run, standing)


class _Ratings:
    """Goes through the rated races from the first stale one, and then writes the careers.

    Until then, new races are rated from the old careers, and this comes to them in their turn.
    """

    def __init__(self, turn: Turn, game: str, stale: set[int]) -> None:
        self._turn, self._db, self._game, self._stale = turn, turn.db, game, stale
        self._skills: dict[str, Skill | None] = {}
        """Of all whom the change has reached, after the race `_last`."""
        self._unwritten: set[str] = set()
        self._changed: list[tuple[bytes, int]] = []
        self._last = self._newest = min(stale) - 1

    def run(self) -> None:
        self._write()
        while self._last < self._newest or self._unwritten:
            rows = self._next_races()
            for race, stored, counted in rows:
                self._rate_again(race, stored, counted)
                self._last = race
                if self._turn.is_quiet:
                    self._write()
            if self._changed or self._last == self._newest:
                self._write()

    def _next_races(self) -> list[tuple[int, bytes, bool]]:
        sql = (
            f"SELECT race, entrants, {COUNTED} FROM rated "
            f"WHERE game = ? AND race > ? AND race <= ? ORDER BY race LIMIT {_RACES_A_STEP}"
        )
        return self._db.execute(sql, (self._game, self._last, self._newest)).fetchall()

    def _rate_again(self, race: int, stored: bytes, counted: bool) -> None:
        entrants, skills = decode_entrants(stored), self._skills
        keys = [each.key for each in entrants]
        if race not in self._stale and not (counted and any(key in skills for key in keys)):
            return
        for key in keys:
            if key not in skills:
                skills[key] = self._skill_before(key, race)
                self._unwritten.add(key)
        if counted:
            own = {key: skills[key] or Skill() for key in keys}
            rate(entrants, own)
            skills |= own
            if (rated := msgpack.encode(entrants)) != stored:
                self._changed.append((rated, race))
                self._unwritten.update(keys)

    def _skill_before(self, key: str, race: int) -> Skill | None:
        """The change has not reached their earlier races, so those are right as they are stored."""
        sql = "SELECT entrants FROM results JOIN rated USING (race) WHERE career = ? AND race < ?"
        skill = None
        for stored in self._db.column(f"{sql} AND {COUNTED} ORDER BY race", int(key), race):
            entrants = decode_entrants(stored)
            for own in entrants:
                if own.key == key:
                    add_race(skill := skill or Skill(), own, entrants)
        return skill

    def _write(self) -> None:
        db = self._db
        with self._turn.step(self._turn.job):
            db.executemany("UPDATE rated SET entrants = ? WHERE race = ?", self._changed)
            self._changed.clear()
            caught_up = self._last == self._newest
            # Races can be committed out of order, but none is on its way while we hold the lock.
            (self._newest,) = db.one("SELECT max(race) FROM rated WHERE game = ?", self._game)
            if caught_up and len(waiting := self._next_races()) < _RACES_A_STEP:
                self._write_careers({e.key for row in waiting for e in decode_entrants(row[1])})

    def _write_careers(self, raced_since: set[str]) -> None:
        ready = (key for key in self._unwritten if key not in raced_since)
        for key in list(islice(ready, _CAREERS_A_STEP)):
            career = figures.read_career(self._db, int(key))
            career.skill = self._skills[key]
            figures.write_career(self._db, career)
            self._unwritten.remove(key)
