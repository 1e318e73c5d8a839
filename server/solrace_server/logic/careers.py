"""What a finished race counts for, in its racers' figures."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, cast

from msgspec import Struct, field

from solrace.difficulty import Difficulty
from solrace.protocol import Best, Form, Improvement, Rating
from solrace.record import Record
from solrace.rules import Score
from solrace.scoring import COMPLETE, Outcome, Standing
from solrace.verdict import race_verdict
from solrace.words import game_title
from solrace_server.logic.ratings import Entrant, Skill, rate, shown_rating


class Reach(IntEnum):
    """How widely a result shows in its player's figures."""

    FRIENDS = 0
    """A private race: to the player, and to those who have shared a private room with them."""
    TABLES = 1
    """A private race that was rated. It has moved a public rating, so the tables count it."""
    ANYBODY = 2


class Result(NamedTuple):
    """One person's in one race. Their totals follow from these alone."""

    difficulty: Difficulty
    outcome: Outcome
    ms: int
    moves: int
    progress: int
    points: int
    place: int
    assisted: bool
    figure: int | None
    """Its time, or its points in a game scored so; None unless it could set a record."""
    first: bool
    counts: bool
    reach: Reach


class Totals(Struct, omit_defaults=True):
    races: int = 0
    solved: int = 0
    firsts: int = 0
    recent: str = ""
    bests: dict[Difficulty, Best] = {}

    def add(self, result: Result) -> None:
        solved = result.outcome == "won"
        self.races += 1
        self.solved += solved
        self.firsts += result.first
        self.recent = self.recent[-9:] + ("F" if result.first else "W" if solved else "L")
        if result.figure is None:
            return
        best = self.bests.setdefault(result.difficulty, Best(result.difficulty))
        if solved:
            best.best_ms = min(result.ms, best.best_ms or result.ms)
            best.fewest_moves = min(result.moves, best.fewest_moves or result.moves)
        if result.points:
            best.best_points = max(result.points, best.best_points or 0)

    def best(self, difficulty: Difficulty) -> Best:
        return self.bests.get(difficulty) or Best(difficulty)


def no_totals() -> list[Totals]:
    return [Totals() for _ in Reach]


class Career(Struct):
    """One player in one game."""

    id: int
    """Ratings know their rivals by this, so they hold no names."""
    name: str
    game: str
    totals: list[Totals] = field(default_factory=no_totals)
    """For each `Reach`, of the results that have at least that."""
    skill: Skill | None = None

    @property
    def ranked(self) -> bool:
        return self.skill is not None and not self.skill.provisional

    def form(self, reach: Reach, difficulty: Difficulty = "normal") -> Form:
        totals = self.totals[reach]
        best = totals.best(difficulty)
        return Form(
            name=self.name,
            game=self.game,
            rating=self.skill.rating if self.skill else None,
            races=totals.races,
            wins=totals.solved,
            firsts=totals.firsts,
            best_ms=best.best_ms,
            fewest_moves=best.fewest_moves,
            best_points=best.best_points,
            recent=totals.recent,
            title=game_title(self.game),
            provisional=self.skill is not None and self.skill.provisional,
            bests=list(totals.bests.values()),
        )

    def add(self, result: Result, score: Score) -> list[Improvement]:
        """Gives the new best in what the race was scored by, if there is one."""
        own = self.totals[Reach.FRIENDS]
        before = best_in(own.best(result.difficulty), score)
        add_result(self.totals, result)
        after = best_in(own.best(result.difficulty), score)
        if after and after != before:
            return [Improvement(self.name, "game", score, before, after)]
        return []


def add_result(totals: Sequence[Totals], result: Result) -> None:
    if result.counts:
        for each in totals[: result.reach + 1]:
            each.add(result)


def best_in(best: Best, score: Score) -> int | None:
    return {"time": best.best_ms, "moves": best.fewest_moves, "points": best.best_points}[score]


def figure(standing: Standing, score: Score) -> int:
    return {"time": standing.ms, "moves": standing.moves, "points": standing.points}[score]


class Changes(NamedTuple):
    ratings: list[Rating]
    improvements: list[Improvement]


def own_results(record: Record, paused: bool, attempt: str, private: bool) -> dict[str, Result]:
    """Each person's, by name."""
    winners = race_verdict(record).players
    beat_somebody = len(winners) < sum(len(board.standing.players) for board in record.boards)
    difficulty = cast(Difficulty, record.difficulty or "normal")
    score: Score = "points" if record.rules.scores[0] == "points" else "time"
    counts = counts_as_a_race(record.boards[0].standing, attempt)
    reach = Reach.ANYBODY
    if private:
        reach = Reach.TABLES if record.rated else Reach.FRIENDS
    return {
        player.name: Result(
            *(difficulty, each.outcome, each.ms, each.moves, each.progress, each.points),
            *(each.place, each.assisted),
            figure=figure(each, score) if sets_records(record, each, paused) else None,
            first=player in winners and beat_somebody and record.made_progress(each),
            counts=counts,
            reach=reach,
        )
        for each, _ in record.boards
        for player in each.players
        if not player.bot
    }


def rate_race(record: Record, careers: Mapping[str, Career]) -> dict[str, Entrant]:
    """Both are by name."""
    entrants, skills = {}, {}
    for each, _ in record.boards:
        for player in each.players:
            if record.rated and not (player.bot or each.absent):
                career = careers[player.name]
                skills[str(career.id)] = career.skill = career.skill or Skill()
                entrants[player.name] = Entrant(
                    *(str(career.id), each.place, each.outcome, each.progress, each.moves),
                    too_fast=each.too_fast,
                    made_progress=record.made_progress(each),
                    got_halfway=2 * each.progress >= record.rules.goal and not each.too_fast,
                )
    rate([*entrants.values()], skills)
    return entrants


def rating_changes(entrants: Mapping[str, Entrant]) -> list[Rating]:
    return [
        Rating(name, shown_rating(each.mu), each.after, each.provisional)
        for name, each in entrants.items()
    ]


def counts_as_a_race(standing: Standing, attempt: str) -> bool:
    """A restart or a hint in practice should cost nobody their streak, nor add to it."""
    played_out = standing.outcome in (*COMPLETE, "stuck")
    return attempt != "practice" or (played_out and not standing.assisted)


def takes_a_daily_place(standing: Standing) -> bool:
    return not standing.too_fast


def is_own_work(standing: Standing, paused: bool) -> bool:
    """Whether it is a whole game, played by one person on the clock and without help."""
    helped = standing.too_fast or standing.watched or standing.assisted or paused
    return standing.outcome in COMPLETE and not helped and len(standing.players) == 1


def sets_records(record: Record, standing: Standing, paused: bool) -> bool:
    return is_own_work(standing, paused) and not record.chosen
