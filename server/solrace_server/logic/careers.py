"""What a finished race does to its racers' figures."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from solrace.protocol import Rating
from solrace.record import Record
from solrace.scoring import COMPLETE, Standing

if TYPE_CHECKING:
    from openskill.models import PlackettLuce


class Career(Struct):
    """One player in one game: a `Form`, and what its rating is made from."""

    name: str
    game: str
    rating: int | None = None
    races: int = 0
    wins: int = 0
    firsts: int = 0
    best_ms: int | None = None
    fewest_moves: int | None = None
    best_points: int | None = None
    recent: str = ""
    mu: float = 25
    sigma: float = 25 / 3

    def add(self, standing: Standing, last_place: int, sets_records: bool) -> None:
        won, first = standing.outcome == "won", standing.place == 1 < last_place
        self.races += 1
        self.wins += won
        self.firsts += first
        self.recent = self.recent[-9:] + ("F" if first else "W" if won else "L")
        if sets_records and won:
            self.best_ms = min(standing.ms, self.best_ms or standing.ms)
            self.fewest_moves = min(standing.moves, self.fewest_moves or standing.moves)
        if sets_records and standing.outcome in COMPLETE and standing.points:
            self.best_points = max(standing.points, self.best_points or 0)

    def shown_rating(self) -> int:
        """A cautious estimate of skill, on a scale where a newcomer has 1000."""
        return round(1000 + 40 * (self.mu - 3 * self.sigma))


def count_race(record: Record, careers: Mapping[str, Career], paused: bool) -> list[Rating]:
    """Add a race to its people's careers, given by name. Gives the changes to their ratings."""
    counted, places = [], []
    last_place = max(board.standing.place for board in record.boards)
    for standing, _ in record.boards:
        fair = not (record.chosen or paused or len(standing.players) > 1)
        for player in standing.players:
            if not player.bot:
                careers[player.name].add(standing, last_place, sets_records=fair)
                counted.append(careers[player.name])
                places.append(standing.place)
    if not record.rated:
        return []
    before = [career.shown_rating() for career in counted]
    _rate(counted, places)
    changes = zip(counted, before, strict=True)
    return [Rating(career.name, old, career.shown_rating()) for career, old in changes]


def _rate(careers: Sequence[Career], places: Sequence[int]) -> None:
    teams = [[_model().rating(career.mu, career.sigma)] for career in careers]
    for career, (after,) in zip(careers, _model().rate(teams, ranks=[*places]), strict=True):
        career.mu, career.sigma = after.mu, after.sigma
        career.rating = career.shown_rating()


@cache
def _model() -> "PlackettLuce":
    from openskill.models import PlackettLuce  # Slow to import, and most races are unrated.

    return PlackettLuce()
