"""Finds winning lines, proves that there are none, and finds the move that lost a game."""

from solrace.solver.review import losing_move
from solrace.solver.search import Verdict
from solrace.solver.verdicts import prove, solve

__all__ = ["Verdict", "losing_move", "prove", "solve"]
