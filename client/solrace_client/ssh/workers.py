"""The searches for users' reviews and hints: in other processes, and bounded."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

_T = TypeVar("_T")


class Workers:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def search(self, job: Callable[..., _T], *args: Any) -> Future[_T]:
        """One process does everybody's searches of one kind, in turn."""
        if self._pool:
            with suppress(BrokenExecutor):  # Something killed it, so it is replaced.
                return self._pool.submit(job, *args)
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_searcher)
        return self._pool.submit(job, *args)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)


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


def _start_searcher() -> None:
    def end_with_the_gateway() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the gateway.
    if sys.platform != "win32":
        os.nice(10)  # People's screens come first.
    threading.Thread(target=end_with_the_gateway, daemon=True).start()
