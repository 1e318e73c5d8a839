"""What a finished race counts for, in its racers' figures."""

from collections.abc import Mapping
from typing import NamedTuple, cast

from msgspec import Struct

from solrace.difficulty import Difficulty
from solrace.protocol import Best, Form, Improvement, Rating
from solrace.record import Record
from solrace.rules import Score
from solrace.scoring import COMPLETE, Standing
from solrace.text import name_key
from solrace.verdict import race_verdict
from solrace.words import game_title
from solrace_server.logic.ratings import Entrant, Skill, rate


class Career(Struct):
    """One player in one game."""

    name: str
    game: str
    races: int = 0
    solved: int = 0
    firsts: int = 0
    recent: str = ""
    bests: dict[Difficulty, Best] = {}
    skill: Skill | None = None

    @property
    def ranked(self) -> bool:
        return self.skill is not None and not self.skill.provisional

    def form(self, difficulty: Difficulty = "normal") -> Form:
        best = self.bests.get(difficulty) or Best(difficulty)
        return Form(
            name=self.name,
            game=self.game,
            rating=self.skill.rating if self.skill else None,
            races=self.races,
            wins=self.solved,
            firsts=self.firsts,
            best_ms=best.best_ms,
            fewest_moves=best.fewest_moves,
            best_points=best.best_points,
            recent=self.recent,
            title=game_title(self.game),
            provisional=self.skill is not None and self.skill.provisional,
            bests=list(self.bests.values()),
        )

    def add(self, standing: Standing, first: bool) -> None:
        solved = standing.outcome == "won"
        self.races += 1
        self.solved += solved
        self.firsts += first
        self.recent = self.recent[-9:] + ("F" if first else "W" if solved else "L")

    def improve(
        self, standing: Standing, difficulty: Difficulty, score: Score
    ) -> list[Improvement]:
        """Gives the new best in what the race was scored by, if there is one."""
        best = self.bests.setdefault(difficulty, Best(difficulty))
        before = _best_in(best, score)
        if standing.outcome == "won":
            best.best_ms = min(standing.ms, best.best_ms or standing.ms)
            best.fewest_moves = min(standing.moves, best.fewest_moves or standing.moves)
        if standing.points:
            best.best_points = max(standing.points, best.best_points or 0)
        after = _best_in(best, score)
        return (
            [Improvement(self.name, "game", score, before, after)]
            if after and after != before
            else []
        )


def _best_in(best: Best, score: Score) -> int | None:
    return {"time": best.best_ms, "moves": best.fewest_moves, "points": best.best_points}[score]


def figure(standing: Standing, score: Score) -> int:
    return {"time": standing.ms, "moves": standing.moves, "points": standing.points}[score]


class Changes(NamedTuple):
    ratings: list[Rating]
    improvements: list[Improvement]


def count_race(record: Record, careers: Mapping[str, Career], paused: bool) -> Changes:
    """Add a race to its people's careers, which are given by name."""
    winners = race_verdict(record).players
    beat_somebody = len(winners) < sum(len(board.standing.players) for board in record.boards)
    difficulty = cast(Difficulty, record.difficulty or "normal")
    entrants: dict[str, Entrant] = {}
    improvements: list[Improvement] = []
    for standing, _ in record.boards:
        for player in standing.players:
            if player.bot:
                continue
            career, progress = careers[player.name], record.made_progress(standing)
            career.add(standing, first=player in winners and beat_somebody and progress)
            if sets_records(record, standing, paused):
                improvements += career.improve(standing, difficulty, record.score)
            if record.rated and not standing.absent:
                career.skill = career.skill or Skill()
                halfway = 2 * standing.progress >= record.rules.goal and not standing.too_fast
                entrants[player.name] = Entrant(
                    name_key(player.name), career.skill, standing, progress, halfway
                )
    before = {name: entrant.skill.rating for name, entrant in entrants.items()}
    if len(entrants) > 1:
        rate(list(entrants.values()))
    ratings = [
        Rating(name, before[name], entrant.skill.rating, entrant.skill.provisional)
        for name, entrant in entrants.items()
    ]
    return Changes(ratings, improvements)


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
