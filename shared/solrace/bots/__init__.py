"""How bots think. A strategy sees what a person sees, and picks one move at a time."""

import random

from solrace.bots.lookahead import LookaheadStrategy
from solrace.bots.memory import MemoryStrategy
from solrace.bots.monte_carlo import MonteCarloStrategy
from solrace.bots.squares import SquaresStrategy
from solrace.bots.strategy import LEVELS, Strategy
from solrace.errors import BadInput, quoted
from solrace.games.memory import Memory
from solrace.games.squares import Squares
from solrace.rules import Rules

__all__ = ["LEVELS", "Strategy", "mind_for"]


def mind_for(rules: Rules, level: str, rng: random.Random) -> Strategy:
    """A fresh strategy for one game."""
    if level not in LEVELS:
        raise BadInput(f"There is no level {quoted(level)}; choose from {', '.join(LEVELS)}")
    if isinstance(rules, Memory):
        return MemoryStrategy(rules, level, rng)
    if isinstance(rules, Squares):
        return SquaresStrategy(rules, level, rng)
    builds = any(rules.piles[column].takes for column in rules.columns)
    return (LookaheadStrategy if builds else MonteCarloStrategy)(rules, level, rng)
