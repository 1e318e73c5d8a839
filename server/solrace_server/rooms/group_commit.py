"""Nothing is sent until all that it tells of is in the journal. Many moves share one commit."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable

from solrace_server.clock import Clock
from solrace_server.net.connection import Connection
from solrace_server.rooms.ticker import Ticker
from solrace_server.store.database import StoreError
from solrace_server.store.journal import Journal

log = logging.getLogger(__name__)

CANNOT_WRITE = "The server cannot write to its disk; races are held until it can"

_WINDOW = 4
"""On a busy server, the moves of this many milliseconds share a commit."""
_BUSY = range(2, 100)
"""The sizes of batch after which it pays to wait: with more, we are not keeping up."""
_BULK_A_TURN = 100
"""A crowd of watchers is served in slices, and racers' moves are handled in between."""


class GroupCommit:
    def __init__(
        self, journal: Journal, clock: Clock, may_sleep: bool, on_failure: Callable[[], None]
    ) -> None:
        """`may_sleep` is for an event loop that serves nothing else, such as a terminal."""
        self.urgent: deque[Connection] = deque()
        self.bulk: deque[Connection] = deque()
        self.awake = False
        """Whether a delivery is already scheduled."""
        self.failed = False
        self.ticker = Ticker(clock, self._deliver_if_idle)
        self._journal, self._clock, self._on_failure = journal, clock, on_failure
        self._busy = _BUSY if may_sleep else ()
        self._loop = asyncio.get_running_loop()
        self._committed = self._batch = 0

    def wake(self) -> None:
        if not self.awake:
            self.awake = True
            busy = self._batch in self._busy and not self.bulk
            self._loop.call_soon(self._sleep_through_window if busy else self.deliver)

    def _sleep_through_window(self) -> None:
        """Block the loop for the rest of the window, and then read all that came in it at once.

        Nothing could be sent before the commit anyway, and waking for each message, with cold
        caches, costs more than handling it: 70 µs a move against 48.
        """
        wait = self._committed + _WINDOW - self._clock.now()
        if wait > 0 and len(self._journal.moves) < _BUSY.stop:
            time.sleep(wait / 1000)
        self._loop.call_soon(self.deliver)

    def _deliver_if_idle(self) -> None:
        if not self.awake:
            self.deliver()

    def deliver(self) -> None:
        journal, urgent, bulk = self._journal, self.urgent, self.bulk
        self.ticker.run()
        self.awake, self._batch = False, len(journal.moves)
        unwritten = journal.moves or journal.rooms
        if self.failed or (unwritten and not self.commit()):
            return
        while urgent:
            urgent.popleft().flush()
        for _ in range(min(len(bulk), _BULK_A_TURN)):
            bulk.popleft().flush()
        if bulk or self._batch in self._busy:
            self.wake()

    def commit(self) -> bool:
        """After a failure the clock stands and nobody is served, until a commit succeeds again."""
        self._committed = self._clock.now()
        try:
            self._journal.commit(self._committed)
        except StoreError as error:
            if not self.failed:
                log.error("races are held, since the server cannot write the journal: %s", error)
                self.failed = True
                self._clock.stop()
                self._on_failure()
                self.urgent.clear()
                self.bulk.clear()
            return False
        if self.failed:
            log.warning("the journal can be written again; races resume")
            self.failed = False
            self._clock.start()
        return True

    def close(self) -> None:
        """Deliver all that is left, and nothing after that."""
        self.urgent += self.bulk
        self.bulk.clear()
        self.deliver()
        self.commit()
        self.failed = True
        self.ticker.clear()
