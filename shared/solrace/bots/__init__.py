"""How bots think. A mind sees what a person sees, and picks one move at a time."""

import random

from solrace.bots.arranger import Arranger
from solrace.bots.matcher import Matcher
from solrace.bots.mind import LEVELS, Mind
from solrace.bots.planner import Planner
from solrace.bots.sampler import Sampler
from solrace.errors import BadInput, quoted
from solrace.games.memory import Memory
from solrace.games.squares import Squares
from solrace.rules import Rules

__all__ = ["LEVELS", "Mind", "mind_for"]


def mind_for(rules: Rules, level: str, rng: random.Random) -> Mind:
    """A fresh mind for one game."""
    if level not in LEVELS:
        raise BadInput(f"There is no level {quoted(level)}; choose from {', '.join(LEVELS)}")
    if isinstance(rules, Memory):
        return Matcher(rules, level, rng)
    if isinstance(rules, Squares):
        return Arranger(rules, level, rng)
    builds = any(rules.piles[column].takes for column in rules.columns)
    return (Planner if builds else Sampler)(rules, level, rng)
