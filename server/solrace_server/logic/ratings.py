"""Ratings. One rises only by beating somebody in play, and only so far at any one rival's cost."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import sqrt
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from solrace.scoring import COMPLETE, Standing

if TYPE_CHECKING:
    from openskill.models import PlackettLuce

_POINTS = 40
"""Shown points for each unit of μ."""
_RACES_TO_RANK, _RIVALS_TO_RANK = 5, 3
_NEWCOMER_WEIGHT = 0.25
_MOST_FROM_ONE, _MOST_FROM_NEWCOMERS = 60 / _POINTS, 40 / _POINTS
_NEWCOMERS = ""
"""All provisional names count as one rival, since anybody can make more of them."""
_RIVALS_KEPT = 200


class Skill(Struct):
    """One player's, in one game."""

    mu: float = 25
    sigma: float = 5
    races: int = 0
    """Rated races in which they got at least halfway."""
    rivals: list[str] = []
    """The first few rivals who did so too."""
    taken: dict[str, float] = {}
    """Their net gain in μ from each recent rival."""

    @property
    def rating(self) -> int:
        return round(1000 + _POINTS * (self.mu - 25))

    @property
    def provisional(self) -> bool:
        return self.races < _RACES_TO_RANK or len(self.rivals) < _RIVALS_TO_RANK


class Entrant(NamedTuple):
    key: str
    skill: Skill
    standing: Standing
    made_progress: bool
    got_halfway: bool


class _Change(NamedTuple):
    skill: Skill
    rival: str
    mu: float
    sigma: float
    left: bool


def rate(entrants: Sequence[Entrant]) -> None:
    """A race counts as a duel between each pair with different places."""
    changes: list[_Change] = []
    for better, worse in combinations(sorted(entrants, key=lambda e: e.standing.place), 2):
        if better.standing.place < worse.standing.place and not better.standing.too_fast:
            gain, loss = _duel(better, worse, share=1 / sqrt(len(entrants) - 1))
            changes += [gain, loss] if _beat_in_play(better, worse) else [loss]
    for change in changes:
        _apply(change)
    # A few moves are no proof that a name is somebody who races.
    earnest = [entrant for entrant in entrants if entrant.got_halfway]
    for own in earnest:
        met = dict.fromkeys([*own.skill.rivals, *(e.key for e in earnest if e is not own)])
        own.skill.races, own.skill.rivals = own.skill.races + 1, [*met][:_RIVALS_TO_RANK]


def _beat_in_play(better: Entrant, worse: Entrant) -> bool:
    """Being placed above somebody who never moved, or who left while ahead, is not enough."""
    if better.standing.outcome in COMPLETE:
        return True
    ahead = better.standing.progress >= worse.standing.progress
    return better.made_progress and worse.standing.moves > 0 and ahead


def _duel(winner: Entrant, loser: Entrant, share: float) -> tuple[_Change, _Change]:
    model = _model()
    before = [[model.rating(each.skill.mu, each.skill.sigma)] for each in (winner, loser)]
    (won,), (lost,) = model.rate(before)

    def change(entrant: Entrant, rival: Entrant, mu: float, sigma: float) -> _Change:
        own, new = entrant.skill, rival.skill.provisional
        weight = share * _NEWCOMER_WEIGHT if new else share
        key = _NEWCOMERS if new else rival.key
        left = entrant.standing.outcome == "left"
        return _Change(own, key, weight * (mu - own.mu), (sigma / own.sigma) ** weight, left)

    return (
        change(winner, loser, won.mu, won.sigma),
        change(loser, winner, lost.mu, lost.sigma),
    )


def _apply(change: _Change) -> None:
    skill, rival = change.skill, change.rival
    most = _MOST_FROM_NEWCOMERS if rival == _NEWCOMERS else _MOST_FROM_ONE
    taken = skill.taken.pop(rival, 0)
    gain = min(change.mu, most - taken)
    if rival != _NEWCOMERS and not change.left:
        # Or two friends would both sink: one would go on losing what the other cannot gain.
        gain = max(gain, min(0, -most - taken))
    skill.mu, skill.sigma = skill.mu + gain, skill.sigma * change.sigma
    skill.taken[rival] = taken + gain
    if len(skill.taken) > _RIVALS_KEPT:
        del skill.taken[next(key for key in skill.taken if key != _NEWCOMERS)]


@cache
def _model() -> "PlackettLuce":
    from openskill.models import PlackettLuce  # Slow to import, and most races are unrated.

    return PlackettLuce()
