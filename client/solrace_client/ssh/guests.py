"""Telling apart guests who have no key, the same login and the same address."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager, suppress
from itertools import count

from solrace_client.ssh.peer import Peer

PATIENCE = 5
"""Seconds for a guest's `ssh` to show that it is still there."""


class Guests:
    def __init__(self, remembered: int) -> None:
        self.named = deque[str](maxlen=remembered)
        """Those who have logged in under their names, and so may hold a seat."""
        self._present: dict[tuple[Hashable, int], Peer] = {}
        self._cut_off = deque[tuple[Hashable, int]](maxlen=remembered)

    @asynccontextmanager
    async def number(self, who: Hashable, peer: Peer) -> AsyncIterator[int]:
        """One that no namesake has now; if possible, that of the last one who was cut off."""
        namesakes = [(key, other) for key, other in self._present.items() if key[0] == who]
        await asyncio.gather(*(self._check(*each) for each in namesakes))
        key = next((each for each in reversed(self._cut_off) if each[0] == who), None)
        if key:
            self._cut_off.remove(key)
        else:
            key = next((who, n) for n in count() if (who, n) not in self._present)
        self._present[key] = peer
        try:
            yield key[1]
        except (asyncio.CancelledError, OSError):
            self._release(key, peer, cut_off=True)
            raise
        finally:
            self._release(key, peer, cut_off=False)

    async def _check(self, key: tuple[Hashable, int], peer: Peer) -> None:
        """A guest may be back before we have noticed that their old connection is dead."""
        with suppress(TimeoutError):
            return await asyncio.wait_for(peer.round_trip(), PATIENCE)
        self._release(key, peer, cut_off=True)
        return peer.connection.abort()

    def _release(self, key: tuple[Hashable, int], peer: Peer, cut_off: bool) -> None:
        if self._present.get(key) is peer:
            del self._present[key]
            if cut_off:
                self._cut_off.append(key)
