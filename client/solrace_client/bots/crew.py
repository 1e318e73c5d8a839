"""Bots in a process of their own, so that their thinking never stalls the screen."""

import asyncio
import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self


class Crew:
    """Use it with `async with`. Its bots leave when it closes, or if this process dies."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        self._url, self._headers = url, dict(headers or {})
        self._process: asyncio.subprocess.Process | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            try:
                await asyncio.wait_for(self._process.wait(), 1)
            except TimeoutError:
                with suppress(ProcessLookupError):
                    self._process.kill()
                await self._process.wait()

    async def send(self, code: str, levels: Sequence[str]) -> None:
        """Send one bot of each of these levels to a race. They show in its lobby shortly."""
        if not self._process:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.DEVNULL,
                stderr=asyncio.subprocess.DEVNULL,
                start_new_session=True,  # So that they live to say goodbye if the terminal closes.
            )
        assert self._process.stdin
        for level in levels:
            order = json.dumps([self._url, code, level, self._headers])
            self._process.stdin.write(f"{order}\n".encode())


async def _take_orders() -> None:
    from solrace_client.bots.racer import race_as_bot

    stop, bots = asyncio.Event(), []
    while order := await asyncio.to_thread(sys.stdin.readline):
        url, code, level, headers = json.loads(order)
        bots.append(asyncio.create_task(race_as_bot(url, code, level, headers, stop)))
    stop.set()
    await asyncio.gather(*bots, return_exceptions=True)
    os._exit(0)  # A thread may be deep in thought, and nobody needs its answer.


if __name__ == "__main__":
    asyncio.run(_take_orders())
