"""How somebody's results in one game have gone over time."""

from collections.abc import Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from solrace.games import rules_for
from solrace.protocol import Trend
from solrace.words import game_title

_CHARTED = 200
_PACE_FROM = 12


class Played(NamedTuple):
    """One of their games."""

    solved: bool
    ms: int
    moves: int
    figure: int | None
    """Its time, or its points in a game scored so; None unless it could have set a record."""


def trend(game: str, difficulty: str, games: Sequence[Played]) -> Trend:
    """`games` are oldest first."""
    by_points = rules_for(game).scores[0] == "points"
    figures = [each.figure for each in games if each.figure is not None]
    streaks = [sum(run) for _, run in groupby(each.solved for each in games)]
    paces = [each.ms // each.moves for each in games[-_PACE_FROM:] if each.moves >= _PACE_FROM]
    return Trend(
        game=game,
        title=game_title(game),
        difficulty=difficulty,
        score="points" if by_points else "time",
        races=len(games),
        solved=sum(streaks),
        best=(max if by_points else min)(figures, default=None),
        average_of_5=_average(figures, 5),
        average_of_12=_average(figures, 12),
        streak=streaks[-1],
        best_streak=max(streaks),
        pace=round(median(paces)) if paces else None,
        latest=figures[-_CHARTED:],
    )


def _average(figures: Sequence[int], count: int) -> int | None:
    """Of the latest, without the best and the worst of them, as in speedcubing."""
    if len(figures) < count:
        return None
    return round(sum(sorted(figures[-count:])[1:-1]) / (count - 2))
