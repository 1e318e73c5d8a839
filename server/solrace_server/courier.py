"""The one way out: nothing is sent until all that it tells of is in the journal."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from typing import Protocol

from solrace_server.clock import Clock
from solrace_server.store.database import StoreError
from solrace_server.store.journal import Journal

log = logging.getLogger(__name__)

_WINDOW = 4
"""On a busy server, the moves of this many milliseconds share a commit."""
_BUSY = range(2, 100)
"""The sizes of batch after which it pays to wait: with more, we are not keeping up."""
_TICK, _TICK_SLACK = 90, 4
"""A race's changes go out this long after the first. With a window each side, that is under 100."""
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
        self._committed = self._batch = 0

    def wake(self) -> None:
        if not self.awake:
            self.awake = True
            busy = self._batch in _BUSY and not self.watchers
            self._loop.call_soon(self._gather if busy else self.deliver)

    def _gather(self) -> None:
        """Sleep through the rest of the window, and then read all that came in it at once.

        Nothing could be sent before the commit anyway, and waking for each message, with cold
        caches, costs more than handling it.
        """
        wait = self._committed + _WINDOW - self._clock.now()
        if wait > 0 and len(self._journal.moves) < _BUSY.stop:
            time.sleep(wait / 1000)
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
        if self._ticks and self._ticks[0][0] <= self._clock.now() and not self.awake:
            self.deliver()
        if self._ticks and not self._alarm:
            self._set_alarm()

    def deliver(self) -> None:
        now, ticks, journal = self._clock.now(), self._ticks, self._journal
        while ticks and ticks[0][0] <= now:
            ticks.popleft()[1]()
        self.awake, self._batch = False, len(journal.moves)
        if self.failed or ((journal.moves or journal.rooms) and not self.commit()):
            return
        racers, watchers = self.racers, self.watchers
        while racers:
            racers.popleft().flush()
        for _ in range(min(len(watchers), _WATCHERS_A_TURN)):
            watchers.popleft().flush()
        if watchers or self._batch in _BUSY:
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
