"""The one search: a sweep through bands of positions, the most promising first in each."""

import heapq
import math
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import count, islice
from typing import Literal, NamedTuple

from solrace.moves import Move, Position
from solrace.solver.guides.base import SearchGuide, Sweep

# These two bound the memory of a sweep, whatever its time limit.
MOST_EXPANDED = 1_000_000
MOST_WAITING = 300_000
_REPORT_EVERY = 5_000

_Trail = tuple["_Trail", tuple[Move, ...]] | None
_Entry = tuple[float, int, int, int, Position, _Trail]
"""Priority, age, the staleness charged so far, moves made, the position and the way to it."""


class SearchResult(NamedTuple):
    result: Literal["won", "impossible", "unknown"]
    moves: list[Move]
    """The winning line; empty for the other results."""


class Budget:
    """How long a search may go on: until a time, or until it has looked at so many positions."""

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
    def positions_left(self) -> float:
        return self._positions - self.spent

    @property
    def is_over(self) -> bool:
        return self.spent >= self._positions or time.monotonic() >= self._deadline

    def spend(self, positions: int) -> None:
        self.spent += positions
        if self._on_progress and self.spent % _REPORT_EVERY < positions:
            self._on_progress(self.spent)


def search(guide: SearchGuide, start: Position, sweep: Sweep, budget: Budget) -> SearchResult:
    """Look for a win. "impossible" means that the sweep ended and had left nothing out."""
    rules, estimate = guide.rules, guide.estimate
    if rules.won(start):
        return SearchResult("won", [])
    steps = guide.likely_steps if sweep.likely_only else guide.steps
    bands: dict[int, list[_Entry]] = defaultdict(list, {0: [(0, 0, 0, 0, start, None)]})
    least_used: dict[Hashable, int] = {}
    ages = count(-1, -1)
    complete = not sweep.likely_only
    while bands:
        band = min(bands)
        queue = bands[band]
        for made, position, trail in islice(_choose(guide, sweep, queue, least_used), sweep.width):
            if budget.is_over or len(least_used) > MOST_EXPANDED:
                return SearchResult("unknown", [])
            looked_at = 1
            for moves, after in steps(position):
                looked_at += 1
                length = made + len(moves)
                if length > sweep.most_moves:
                    complete = False
                elif rules.won(after):
                    return SearchResult("won", _unwind((trail, moves)))
                else:
                    priority = estimate(after) + sweep.move_cost * length
                    entry = priority, next(ages), 0, length, after, (trail, moves)
                    heapq.heappush(bands[max(band, sweep.band(rules, after, length))], entry)
            budget.spend(looked_at)
            if not len(least_used) % 256 and sum(map(len, bands.values())) > MOST_WAITING:
                complete = False
                _drop_worse_half(bands.values())
        complete = not bands.pop(band) and complete
    return SearchResult("impossible" if complete else "unknown", [])


def _choose(
    guide: SearchGuide, sweep: Sweep, queue: list[_Entry], least_used: dict[Hashable, int]
) -> Iterator[tuple[int, Position, _Trail]]:
    """A band's new positions, the best first, while more are still being queued.

    A position made only of piles that the band has often seen waits longer, since without that
    a search spends itself on every order of the same few moves.
    """
    sightings: dict[bytes, int] = defaultdict(int)
    while queue:
        priority, age, charged, made, position, trail = heapq.heappop(queue)
        key, used = guide.identify(position)
        if least_used.get(key, math.inf) <= used:
            continue
        if sweep.novelty:
            table = guide.table(position.piles)
            staleness = min(map(sightings.__getitem__, table)).bit_length()
            if staleness > charged:
                priority += sweep.novelty * (staleness - charged)
                heapq.heappush(queue, (priority, age, staleness, made, position, trail))
                continue
            for pile in table:
                sightings[pile] += 1
        least_used[key] = used
        yield made, position, trail


def _drop_worse_half(queues: Iterable[list[_Entry]]) -> None:
    for queue in queues:
        queue.sort()  # A sorted list is a heap.
        del queue[(len(queue) + 1) // 2 :]


def _unwind(trail: _Trail) -> list[Move]:
    steps = []
    while trail:
        trail, moves = trail
        steps.append(moves)
    return [move for moves in reversed(steps) for move in moves]
