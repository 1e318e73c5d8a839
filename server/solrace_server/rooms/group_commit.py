"""Nothing is sent until all that it tells of is in the journal. Many moves share one commit."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Awaitable, Callable
from typing import ClassVar

from solrace_server.clock import Clock
from solrace_server.net.connection import Connection
from solrace_server.rooms.ticker import Ticker
from solrace_server.store.database import StoreError
from solrace_server.store.journal_buffer import JournalBuffer

log = logging.getLogger(__name__)

BULK_A_TURN = 100
"""A crowd of watchers is served in slices, and racers' moves are handled in between."""
_MOVES_A_MS = 25
"""With more than this in a batch we are not keeping up, and it does not pay to wait."""


class GroupCommit(ABC):
    window: ClassVar[int]
    """On a busy server, the moves of this many milliseconds share a commit."""
    failure: ClassVar[str]
    """What people are told while commits fail."""

    def __init__(self, journal: JournalBuffer, clock: Clock, may_sleep: bool) -> None:
        """`may_sleep` is for an event loop that serves nothing else, such as a terminal."""
        self.urgent: deque[Connection] = deque()
        self.bulk: deque[Connection] = deque()
        self.awake = False
        """Whether a delivery is already scheduled."""
        self.failed = False
        self.on_failure: Callable[[int], None] = lambda since: None
        """Told when the commit that failed was begun."""
        self.ticker = Ticker(clock, self._deliver_if_idle)
        self._journal, self._clock, self._most = journal, clock, _MOVES_A_MS * self.window
        self._busy = range(2, self._most) if may_sleep else ()
        self._loop = asyncio.get_running_loop()
        self._committed = self._batch = 0

    @abstractmethod
    def deliver(self) -> None:
        """Commit what has changed, and then send what is waiting."""

    @abstractmethod
    def durable(self) -> Awaitable[None]:
        """Waits until all that has happened so far is committed."""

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
        wait = self._committed + self.window - self._clock.now()
        if wait > 0 and len(self._journal.moves) < self._most:
            time.sleep(wait / 1000)
        self._loop.call_soon(self.deliver)

    def _deliver_if_idle(self) -> None:
        if not self.awake:
            self.deliver()

    def _fail(self, error: StoreError) -> None:
        """The clock stands and nobody is served, until a commit succeeds again."""
        if not self.failed:
            log.error("races are held, since the server cannot write the journal: %s", error)
            self.failed = True
            self._clock.stop()
            self.on_failure(self._committed)
            self.urgent.clear()
            self.bulk.clear()

    def _resume(self) -> None:
        log.warning("the journal can be written again; races resume")
        self.failed = False
        self._clock.start()
