"""News that can wait a moment goes out together, on a tick. One timer serves every room."""

import asyncio
from collections import deque
from collections.abc import Callable

from solrace_server.clock import Clock

_TICK, _SLACK = 90, 4
"""A tick comes this long after it is asked for: under 100 ms, with a commit window each side."""


class Ticker:
    def __init__(self, clock: Clock, on_due: Callable[[], None]) -> None:
        """`on_due` sees that `run` is called, if nothing else has called it within the slack."""
        self._clock, self._on_due = clock, on_due
        self._ticks: deque[tuple[int, Callable[[], None]]] = deque()
        self._timer: asyncio.TimerHandle | None = None

    def add(self, tick: Callable[[], None], now: int) -> None:
        self._ticks.append((now + _TICK, tick))
        if not self._timer:
            self._set_timer()

    def run(self) -> None:
        now, ticks = self._clock.now(), self._ticks
        while ticks and ticks[0][0] <= now:
            ticks.popleft()[1]()

    def clear(self) -> None:
        self._ticks.clear()

    def _set_timer(self) -> None:
        wait = self._ticks[0][0] + _SLACK - self._clock.now()
        self._timer = asyncio.get_running_loop().call_later(max(wait, 1) / 1000, self._on_timer)

    def _on_timer(self) -> None:
        self._timer = None
        if self._ticks and self._ticks[0][0] <= self._clock.now():
            self._on_due()
        if self._ticks and not self._timer:
            self._set_timer()
