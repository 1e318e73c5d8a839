"""Where a game was lost."""

from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver.search import Budget
from solrace.solver.shorten import positions_along
from solrace.solver.solving import solve

_FIRST_LOOK = 0.05


def losing_move(rules: Rules, opening: Position, line: list[Move], seconds: float) -> int | None:
    """The index of the move before which the game could be won and after which it could not.

    None unless both halves are proved within `seconds`.
    """
    winnable, lost = loss_range(rules, opening, line, seconds)
    return winnable if winnable is not None and lost == winnable + 1 else None


def loss_range(
    rules: Rules, opening: Position, line: list[Move], seconds: float
) -> tuple[int | None, int | None]:
    """The most moves after which a win is proved, and the fewest after which there is none.

    Either is None if `seconds` were not enough to prove it of any point in the line.
    """
    positions, budget = positions_along(rules, opening, line), Budget(seconds)
    # A line is winnable up to a point and never again, so bisect, with ever longer looks.
    winnable, lost, look = -1, len(positions), _FIRST_LOOK
    while lost - winnable > 1 and not budget.is_over:
        undecided = winnable
        while lost - undecided > 1:
            at = (undecided + lost) // 2
            found = solve(rules, positions[at], min(look, budget.seconds_left), shorten=False)
            if found.result == "impossible":
                lost = at
            else:
                undecided = at
            if found.result == "won":
                winnable = at
        look *= 3
    return winnable if winnable >= 0 else None, lost if lost < len(positions) else None
