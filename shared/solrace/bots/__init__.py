"""How bots play. A strategy sees what a person sees, and picks one move at a time."""

from solrace.bots.play import play_game, strategy_for
from solrace.bots.skills import SKILLS
from solrace.bots.strategy import Strategy

LEVELS = tuple(SKILLS)

mind_for = strategy_for

__all__ = ["LEVELS", "Strategy", "mind_for", "play_game", "strategy_for"]
