"""The heavy work that users ask for, bots and reviews: in other processes, and bounded."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from solrace.errors import BadInput
from solrace_client.bots.crew import Crew
from solrace_client.tui.plan import MAX_BOTS

_T = TypeVar("_T")


class Workers:
    def __init__(self, bot_races: int) -> None:
        self._most = bot_races
        self.crews = Counter[str]()
        """How many bot processes each address has."""
        self._pool: ProcessPoolExecutor | None = None

    def reserve(self, address: str) -> None:
        """Count a bot process, or raise BadInput. One address can have half of them."""
        if not self._most:
            raise BadInput("This gateway has no bots; host a room for people")
        if self.crews.total() >= self._most or 2 * self.crews[address] >= self._most:
            raise BadInput("The gateway's bots are all busy (--bot-races); try again later")
        self.crews[address] += 1

    def release(self, address: str) -> None:
        self.crews -= Counter([address])

    def search(self, job: Callable[..., _T], *args: Any) -> Future[_T]:
        """One process does everybody's searches, in turn."""
        if self._pool:
            with suppress(BrokenExecutor):  # Something killed it, so it is replaced.
                return self._pool.submit(job, *args)
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_searcher)
        return self._pool.submit(job, *args)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)


class BoundedCrew(Crew):
    def __init__(
        self, workers: Workers, address: str, url: str, headers: Mapping[str, str]
    ) -> None:
        super().__init__(url, headers)
        self._workers, self._address = workers, address
        self._sent = 0

    async def send(self, code: str, levels: Sequence[str]) -> None:
        if not levels:
            return
        if self._sent + len(levels) > MAX_BOTS:
            raise BadInput(f"Over SSH you can add {MAX_BOTS} bots to a room, and no more")
        if not self._sent:
            self._workers.reserve(self._address)
        self._sent += len(levels)
        await super().send(code, levels)
        assert self._process
        _lower_priority(self._process.pid)

    async def __aexit__(self, *error: object) -> None:
        try:
            await super().__aexit__(*error)
        finally:
            if self._sent:
                self._workers.release(self._address)


class Searches(Executor):
    """One user's. A new search replaces one that still waits, so they cannot pile up."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._latest: Future[Any] = Future()

    def submit(self, fn: Callable[..., _T], /, *args: Any, **kwargs: Any) -> Future[_T]:
        self._latest.cancel()
        self._latest = self._workers.search(fn, *args, **kwargs)
        return self._latest

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._latest.cancel()


def _lower_priority(pid: int) -> None:
    """People's screens come first."""
    if sys.platform != "win32":
        with suppress(OSError):  # It has ended, or has a lower one already.
            os.setpriority(os.PRIO_PROCESS, pid, 10)


def _start_searcher() -> None:
    def end_with_the_gateway() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the gateway.
    _lower_priority(os.getpid())
    threading.Thread(target=end_with_the_gateway, daemon=True).start()
