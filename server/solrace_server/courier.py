"""The one way out: nothing is sent until all that it tells of is in the journal."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from typing import Protocol

from solrace_server.clock import Clock
from solrace_server.store.database import StoreError
from solrace_server.store.journal import Journal

log = logging.getLogger(__name__)

_WINDOW = 2
"""The least milliseconds between commits. Whatever arrives within them shares one."""
_TICK, _TICK_SLACK = 90, 5
"""A race's changes go out this long after the first of them, and so are never 100 ms old."""
_WATCHERS_A_TURN = 100
"""A crowd is served in slices, and racers' moves are handled in between."""


class Recipient(Protocol):
    def flush(self) -> None: ...


class Courier:
    def __init__(self, journal: Journal, clock: Clock, on_failure: Callable[[], None]) -> None:
        self.racers: deque[Recipient] = deque()
        self.watchers: deque[Recipient] = deque()
        self.awake = False
        """Whether a round is already scheduled."""
        self.failed = False
        self._journal, self._clock, self._on_failure = journal, clock, on_failure
        self._loop = asyncio.get_running_loop()
        self._ticks: deque[tuple[int, Callable[[], None]]] = deque()
        self._alarm: asyncio.TimerHandle | None = None
        self._committed = -_WINDOW

    def wake(self) -> None:
        if not self.awake:
            self.awake = True
            wait = self._committed + _WINDOW - self._clock.now()
            if wait > 0 and not self.watchers:
                self._loop.call_later(wait / 1000, self.deliver)
            else:
                self._loop.call_soon(self.deliver)

    def tick_later(self, tick: Callable[[], None], now: int) -> None:
        """One timer serves every race, since ticks fall due in the order of asking."""
        self._ticks.append((now + _TICK, tick))
        if not self._alarm:
            self._set_alarm()

    def _set_alarm(self) -> None:
        wait = self._ticks[0][0] + _TICK_SLACK - self._clock.now()
        self._alarm = self._loop.call_later(max(wait, 1) / 1000, self._ring)

    def _ring(self) -> None:
        self._alarm = None
        if self._ticks:
            if self._ticks[0][0] <= self._clock.now():
                self.wake()
            self._set_alarm()

    def deliver(self) -> None:
        now, ticks, journal = self._clock.now(), self._ticks, self._journal
        while ticks and ticks[0][0] <= now:
            ticks.popleft()[1]()
        self.awake = False
        if self.failed or ((journal.moves or journal.rooms) and not self.commit()):
            return
        racers, watchers = self.racers, self.watchers
        while racers:
            racers.popleft().flush()
        for _ in range(min(len(watchers), _WATCHERS_A_TURN)):
            watchers.popleft().flush()
        if watchers:
            self.wake()

    def commit(self) -> bool:
        """After a failure the clock stands and nobody is served, until a commit succeeds again."""
        self._committed = self._clock.now()
        try:
            self._journal.commit(self._committed)
        except StoreError as error:
            if not self.failed:
                log.error("cannot write the journal (%s); races are held until it can be", error)
                self.failed = True
                self._clock.stop()
                self._on_failure()
                self.racers.clear()
                self.watchers.clear()
            return False
        if self.failed:
            log.warning("the journal can be written again; races resume")
            self.failed = False
            self._clock.start()
        return True

    def close(self) -> None:
        """Deliver all that is left, and nothing after that."""
        self.racers += self.watchers
        self.watchers.clear()
        self.deliver()
        self.commit()
        self.failed = True
        self._ticks.clear()
