"""How bots play. A strategy sees what a person sees, and picks one move at a time."""

from solrace.bots.play import play_game, strategy_for
from solrace.bots.skills import SKILLS
from solrace.bots.strategy import Strategy

LEVELS = tuple(SKILLS)

__all__ = ["LEVELS", "Strategy", "play_game", "strategy_for"]
