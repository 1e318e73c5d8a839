"""The one search: a sweep through bands of positions, the most promising first in each."""

import heapq
import math
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import count
from typing import Literal, NamedTuple

from solrace.moves import Move, Position
from solrace.solver.guides.base import Guide, Sweep

# These two bound the memory of a sweep, whatever its time limit.
MOST_EXPANDED = 1_000_000
MOST_WAITING = 300_000

_Trail = tuple["_Trail", tuple[Move, ...]] | None
_Entry = tuple[float, int, int, Position, _Trail]
"""Priority, age, moves made, the position and the way to it."""


class Verdict(NamedTuple):
    result: Literal["won", "impossible", "unknown"]
    moves: list[Move]
    """The winning line; empty for the other results."""


class Budget:
    """How long a search may go on: until a time, or for a number of positions."""

    def __init__(
        self,
        seconds: float = math.inf,
        positions: float = math.inf,
        on_progress: Callable[[int], None] | None = None,
    ) -> None:
        self.spent = 0
        self._deadline = time.monotonic() + seconds
        self._positions, self._on_progress = positions, on_progress

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def is_over(self) -> bool:
        return self.spent >= self._positions or time.monotonic() >= self._deadline

    def spend(self) -> None:
        self.spent += 1
        if self._on_progress and not self.spent % 1000:
            self._on_progress(self.spent)


def search(guide: Guide, start: Position, sweep: Sweep, budget: Budget) -> Verdict:
    """Look for a win. "impossible" means that the sweep ended and had left nothing out."""
    won, estimate, band_of, thrift = guide.rules.won, guide.estimate, sweep.band, sweep.thrift
    if won(start):
        return Verdict("won", [])
    steps = guide.likely_steps if sweep.hasty else guide.steps
    bands: dict[int, list[_Entry]] = defaultdict(list, {0: [(0, 0, 0, start, None)]})
    least_wear: dict[Hashable, int] = {}
    ages = count(-1, -1)
    complete, waiting = not sweep.hasty, 1
    while bands:
        band = min(bands)
        queue, room = bands[band], sweep.width
        while queue and room:
            _, _, made, position, trail = heapq.heappop(queue)
            waiting -= 1
            key, wear = guide.identify(position)
            if least_wear.get(key, math.inf) <= wear:
                continue
            if budget.is_over or len(least_wear) >= MOST_EXPANDED:
                return Verdict("unknown", [])
            budget.spend()
            least_wear[key] = wear
            room -= 1
            for moves, after in steps(position):
                length = made + len(moves)
                if length > sweep.longest:
                    complete = False
                elif won(after):
                    return Verdict("won", _unwind((trail, moves)))
                else:
                    priority = estimate(after) + thrift * length
                    entry = priority, next(ages), length, after, (trail, moves)
                    later = band_of(guide.rules, after, length)
                    heapq.heappush(bands[later] if later > band else queue, entry)
                    waiting += 1
            if waiting > MOST_WAITING:
                complete, waiting = False, sum(map(_halve, bands.values()))
        complete = complete and not queue
        waiting -= len(bands.pop(band))
    return Verdict("impossible" if complete else "unknown", [])


def _halve(queue: list[_Entry]) -> int:
    queue.sort()  # A sorted list is a heap.
    del queue[(len(queue) + 1) // 2 :]
    return len(queue)


def _unwind(trail: _Trail) -> list[Move]:
    steps = []
    while trail:
        trail, moves = trail
        steps.append(moves)
    return [move for moves in reversed(steps) for move in moves]
