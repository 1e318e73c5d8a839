"""How bots think. A mind sees what a person sees, and picks one move at a time."""

import random

from solrace.rules import Rules
from solrace_client.bots.minds.mind import LEVELS, Mind

__all__ = ["LEVELS", "Mind", "mind_for"]


def mind_for(rules: Rules, level: str, rng: random.Random) -> Mind:
    """A fresh mind for one game."""
    return Mind(rules, level, rng)
