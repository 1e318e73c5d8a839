"""Solving a position, and proving a fresh deal."""

from collections.abc import Callable
from itertools import count

from solrace.cards import rank
from solrace.errors import BadInput
from solrace.game import Game
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver.guides import SearchGuide, guide_for
from solrace.solver.search import Budget, SearchResult, search
from solrace.solver.shorten import shortened

THOROUGH = 5
"""Times the usual effort, for a deal that cannot simply be swapped for another."""
_TIME_TO_SPARE = 20
"""With so many seconds left, the caller would rather have a shorter line than a quicker one."""


def solve(
    rules: Rules,
    position: Position,
    seconds: float,
    *,
    shorten: bool = True,
    on_progress: Callable[[int], None] | None = None,
) -> SearchResult:
    """Search for at most `seconds`, telling `on_progress` how many positions have been tried."""
    if not all(map(rank, b"".join(position.piles))):
        raise BadInput("The solver needs to know every card, and this position has a '??'")
    guide, budget = guide_for(rules), Budget(seconds, on_progress=on_progress)
    result, line = decide(guide, position, budget)
    if result != "won":
        return SearchResult(result, [])
    if shorten:
        line = shortened(guide, position, line, budget)
        if budget.seconds_left > _TIME_TO_SPARE:
            line = shortened(guide, position, line, budget, widening=4)
    return SearchResult("won", replayed(rules, position, line))


def prove(rules: Rules, seed: str) -> list[Move] | None:
    """A short winning line for a deal, or None if one brief attempt finds none.

    The attempt is counted in positions, so a busy machine changes neither the deals that pass
    nor their par.
    """
    deal = rules.deal(seed)
    line = find_win(rules, deal, THOROUGH)
    return line and par_line(rules, deal, line)


def find_win(rules: Rules, position: Position, times: int = 1) -> list[Move] | None:
    """The first winning line found within so many `times` the guide's effort."""
    guide = guide_for(rules)
    result, line = decide(guide, position, Budget(positions=guide.effort * times))
    return replayed(rules, position, line) if result == "won" else None


def par_line(rules: Rules, position: Position, line: list[Move]) -> list[Move]:
    """A winning line at least as short as this one."""
    return replayed(rules, position, shortened(guide_for(rules), position, line, Budget()))


def decide(guide: SearchGuide, position: Position, budget: Budget) -> SearchResult:
    """Run the guide's sweeps, ever wider, until one has an answer or the budget is over."""
    widenings = (3**n for n in count())
    sweeps = (sweep.widened(times) for times in widenings for sweep in guide.sweeps)
    while True:
        found = search(guide, position, next(sweeps), budget)
        if found.result != "unknown" or budget.is_over:
            return found


def replayed(rules: Rules, position: Position, line: list[Move]) -> list[Move]:
    """The line, once it has won from its text alone, as it would for a player."""
    game = Game(rules, position)
    for move in line:
        game.play(move)
    if game.status != "won":
        raise AssertionError(f"The line does not win {rules.spec}")
    return game.line
