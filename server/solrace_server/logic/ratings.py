"""Ratings. One rises only by beating somebody in play, and only so far at any one rival's cost."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from math import sqrt
from typing import TYPE_CHECKING

from msgspec import Struct

from solrace.scoring import COMPLETE, Outcome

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
        return shown_rating(self.mu)

    @property
    def provisional(self) -> bool:
        return self.races < _RACES_TO_RANK or len(self.rivals) < _RIVALS_TO_RANK


class Entrant(Struct, array_like=True, gc=False):
    """One player in a rated race. The archive keeps these, to rate the race again from them."""

    key: str
    place: int
    outcome: Outcome
    progress: int
    moves: int
    too_fast: bool
    made_progress: bool
    got_halfway: bool
    # `rate` fills in the rest. These three are from before the race.
    mu: float = 0
    sigma: float = 0
    newcomer: bool = True
    after: int = 0
    provisional: bool = True


def shown_rating(mu: float) -> int:
    return round(1000 + _POINTS * (mu - 25))


def rate(entrants: Sequence[Entrant], skills: Mapping[str, Skill]) -> None:
    for own in entrants:
        skill = skills[own.key]
        own.mu, own.sigma, own.newcomer = skill.mu, skill.sigma, skill.provisional
    for own in entrants:
        add_race(skill := skills[own.key], own, entrants)
        own.after, own.provisional = skill.rating, skill.provisional


def add_race(skill: Skill, own: Entrant, entrants: Sequence[Entrant]) -> None:
    """One player's part of `rate`. So a skill follows from its owner's races alone.

    A race counts as a duel between each pair with different places.
    """
    if len(entrants) < 2:
        return
    share = 1 / sqrt(len(entrants) - 1)
    for rival in sorted(entrants, key=lambda each: each.place):
        if own.place > rival.place and not rival.too_fast:
            _, lost = _duel(rival.mu, rival.sigma, own.mu, own.sigma)
            _apply(skill, own, rival, share, *lost)
        elif own.place < rival.place and not own.too_fast and _beat_in_play(own, rival):
            won, _ = _duel(own.mu, own.sigma, rival.mu, rival.sigma)
            _apply(skill, own, rival, share, *won)
    # A few moves are no proof that a name is somebody who races.
    if own.got_halfway:
        earnest = (each.key for each in entrants if each.got_halfway and each is not own)
        skill.races += 1
        skill.rivals = [*dict.fromkeys([*skill.rivals, *earnest])][:_RIVALS_TO_RANK]


def _beat_in_play(better: Entrant, worse: Entrant) -> bool:
    """Being placed above somebody who never moved, or who left while ahead, is not enough."""
    if better.outcome in COMPLETE:
        return True
    return better.made_progress and worse.moves > 0 and better.progress >= worse.progress


@lru_cache(maxsize=2048)  # Both sides ask, and the largest race has 2,016 duels.
def _duel(
    mu: float, sigma: float, loser_mu: float, loser_sigma: float
) -> tuple[tuple[float, float], tuple[float, float]]:
    """The new mu and sigma of the winner, and of the loser."""
    model = _model()
    (won,), (lost,) = model.rate([[model.rating(mu, sigma)], [model.rating(loser_mu, loser_sigma)]])
    return (won.mu, won.sigma), (lost.mu, lost.sigma)


def _apply(
    skill: Skill, own: Entrant, rival: Entrant, share: float, mu: float, sigma: float
) -> None:
    key, weight, most = rival.key, share, _MOST_FROM_ONE
    if rival.newcomer:
        key, weight, most = _NEWCOMERS, share * _NEWCOMER_WEIGHT, _MOST_FROM_NEWCOMERS
    taken = skill.taken.pop(key, 0)
    gain = min(weight * (mu - own.mu), most - taken)
    if not rival.newcomer and own.outcome != "left":
        # Or two friends would both sink: one would go on losing what the other cannot gain.
        gain = max(gain, min(0, -most - taken))
    skill.mu, skill.sigma = skill.mu + gain, skill.sigma * (sigma / own.sigma) ** weight
    skill.taken[key] = taken + gain
    if len(skill.taken) > _RIVALS_KEPT:
        del skill.taken[next(each for each in skill.taken if each != _NEWCOMERS)]


@cache
def _model() -> "PlackettLuce":
    from openskill.models import PlackettLuce  # Slow to import, and most races are unrated.

    return PlackettLuce()
