"""Whether a game was played faster than any person could."""

from collections.abc import Sequence

from solrace.assist import is_automatic
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.view import Board

MOST_A_SECOND = 8
"""Chosen moves, over a whole game."""
_FEWEST_JUDGED = 10
"""A shorter run of moves can be one burst of keys. A won game of Wish needs at least so many."""


def is_too_fast(rules: Rules, deal: Position, log: Sequence[Move], ms: int, players: int) -> bool:
    """For all of a board's moves, undos too, of which the last was made at `ms`."""
    possible = max(_FEWEST_JUDGED - 1, players * MOST_A_SECOND * ms // 1000)
    if len(log) <= possible:
        return False
    board, chosen = Board(rules, deal), 0
    for move in log:
        before = board.now
        exact = move if move.kind == "undo" else rules.check(before, move)
        chosen += not is_automatic(rules, before, board.known(before), exact)
        if chosen > possible:
            return True
        board.advance(move)
        board.reveal(before)
    return False
