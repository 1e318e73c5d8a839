"""Finds winning lines, and proves that there are none."""

import heapq
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from solrace.cards import count_down, rank
from solrace.errors import BadInput
from solrace.moves import Move, Position
from solrace.rules import Rules


class Verdict(NamedTuple):
    result: Literal["won", "impossible", "unknown"]
    moves: list[Move]


def solve(
    rules: Rules,
    position: Position,
    seconds: float,
    *,
    shorten: bool = True,
    on_progress: Callable[[int], None] | None = None,
) -> Verdict:
    """Search for at most `seconds`. `on_progress` is told how many positions have been seen."""
    if not all(map(rank, b"".join(position.piles))):
        raise BadInput("The solver needs to know every card, and this position has a ??")
    deadline = time.monotonic() + seconds
    seen: dict[Position, tuple[Position, Move] | None] = {position: None}
    frontier = [(0, 0, position)]
    while frontier:
        if time.monotonic() > deadline or len(seen) > 500_000:
            return Verdict("unknown", [])
        now = heapq.heappop(frontier)[2]
        if rules.won(now):
            line = []
            while step := seen[now]:
                now = step[0]
                line.append(step[1])
            return Verdict("won", line[::-1])
        for move in rules.moves(now):
            after = rules.apply(now, move)
            if rules.passes is None:
                after = Position(after.piles)
            if after not in seen:
                seen[after] = now, move
                hidden = sum(count_down(after.piles[n]) for n in rules.columns)
                heapq.heappush(frontier, (2 * hidden - rules.progress(after), -len(seen), after))
                if on_progress and not len(seen) % 10_000:
                    on_progress(len(seen))
    return Verdict("impossible", [])


def prove(rules: Rules, seed: str) -> list[Move] | None:
    """One short attempt at a deal: a winning line, or None."""
    return solve(rules, rules.deal(seed), 1).moves or None


def losing_move(rules: Rules, opening: Position, line: list[Move], seconds: float) -> int | None:
    """The index of the move before which the game could be won and after which it could not."""
    deadline = time.monotonic() + seconds
    positions = [opening]
    for move in line:
        positions.append(rules.apply(positions[-1], rules.check(positions[-1], move)))
    for index in reversed(range(len(positions))):
        result = solve(rules, positions[index], deadline - time.monotonic()).result
        if result != "impossible":
            return index if result == "won" and index < len(line) else None
    return None
