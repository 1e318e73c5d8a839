"""A few worker processes, started when there is work, and the jobs that wait for them."""

import asyncio
import pickle
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from solrace_server.workers import process

_T = TypeVar("_T")

_STUCK_SECONDS = 120
_QUIET_SECONDS = 0.25
_IDLE_SECONDS = 300
"""A process with nothing to do for this long ends, and gives its memory back."""


class WorkerError(Exception):
    """The job raised an exception, or its process died or hung."""


class _Job(NamedTuple):
    call: Callable[[], Any]
    address: str
    result: asyncio.Future[Any]


class WorkerPool:
    def __init__(
        self,
        size: int,
        niceness: int,
        yields_to: "WorkerPool | None" = None,
        stuck_after: float | None = _STUCK_SECONDS,
    ) -> None:
        """It starts no job while the pool that it `yields_to` is busy.

        Niceness is not enough for that: two busy threads of one core slow each other down.
        """
        self.size, self._niceness, self._yields_to = size, niceness, yields_to
        self._stuck_after, self._last_busy = stuck_after, 0.0
        self._jobs: list[_Job] = []
        self._spent = Counter[str]()
        """Recent milliseconds of work for each address."""
        self._workers: set[asyncio.Task[None]] = set()
        self._idle = 0
        self._arrived = asyncio.Event()

    async def run(self, call: Callable[[], _T], address: str = "") -> _T:
        """`call` must pickle. Work that no address is waiting for goes last."""
        job = _Job(call, address, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        self._arrived.set()
        if len(self._jobs) > self._idle and len(self._workers) < self.size:
            self._workers.add(asyncio.create_task(self._work()))
        try:
            result: _T = await job.result
        finally:
            with suppress(ValueError):
                self._jobs.remove(job)
        return result

    @property
    def is_busy(self) -> bool:
        working = self._idle < len(self._workers)
        return working or time.monotonic() < self._last_busy + _QUIET_SECONDS

    async def close(self) -> None:
        self.size = 0
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)

    async def _work(self) -> None:
        worker = _Worker(self._niceness)
        try:
            while job := await self._next_job(worker):
                began = time.monotonic()
                try:
                    result = await worker.call(job.call, self._stuck_after)
                except WorkerError as error:
                    if not job.result.done():
                        job.result.set_exception(error)
                else:
                    if not job.result.done():
                        job.result.set_result(result)
                self._last_busy = time.monotonic()
                self._spent = +Counter({key: ms * 15 // 16 for key, ms in self._spent.items()})
                self._spent[job.address] += 1 + int(1000 * (time.monotonic() - began))
        finally:
            await worker.stop()

    async def _next_job(self, worker: "_Worker") -> _Job:
        """The address that has had least work lately goes first, so a flood waits for itself."""
        await asyncio.sleep(0)  # Whoever got the last result may have more to ask.
        while not self._jobs or (self._yields_to and self._yields_to.is_busy):
            if self._jobs:
                await asyncio.sleep(_QUIET_SECONDS)
                continue
            self._arrived.clear()
            self._idle += 1
            try:
                async with asyncio.timeout(_IDLE_SECONDS):
                    await self._arrived.wait()
            except TimeoutError:
                await worker.stop()
            finally:
                self._idle -= 1
        job = min(self._jobs, key=lambda job: (not job.address, self._spent[job.address]))
        self._jobs.remove(job)
        return job


class _Worker:
    def __init__(self, niceness: int) -> None:
        # By its path, so that it does not spend 50 ms on importing this package and asyncio.
        self._command = sys.executable, "-P", process.__file__, str(niceness)
        self._process: asyncio.subprocess.Process | None = None

    async def call(self, call: Callable[[], Any], stuck_after: float | None) -> Any:
        try:
            self._process = self._process or await asyncio.create_subprocess_exec(
                *self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # It may share a terminal with a player.
            )
            stdin, stdout = self._process.stdin, self._process.stdout
            assert stdin and stdout
            job = pickle.dumps(call)
            stdin.writelines([len(job).to_bytes(process.SIZE_BYTES), job])
            async with asyncio.timeout(stuck_after):
                size = int.from_bytes(await stdout.readexactly(process.SIZE_BYTES))
                result, failure = pickle.loads(await stdout.readexactly(size))
        except (OSError, RuntimeError, EOFError) as error:
            await self.stop()
            raise WorkerError(type(error).__name__) from None
        if failure:
            raise WorkerError(failure)
        return result

    async def stop(self) -> None:
        running, self._process = self._process, None
        if running:
            with suppress(ProcessLookupError):
                running.kill()
            await running.communicate()
