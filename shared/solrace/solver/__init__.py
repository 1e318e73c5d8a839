"""Finds winning lines, proves that there are none, and finds the move that lost a game."""

from solrace.solver.review import losing_move
from solrace.solver.search import SearchResult
from solrace.solver.solving import prove, solve

Verdict = SearchResult
"""Its other public name."""

__all__ = ["SearchResult", "Verdict", "losing_move", "prove", "solve"]
