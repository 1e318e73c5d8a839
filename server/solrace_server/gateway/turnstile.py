"""Large reads wait their turn, so that a flood takes only the time that racers leave over."""

import asyncio
import logging
import time
from collections import deque

from solrace_server.gateway.link import Link

log = logging.getLogger(__name__)

SMALL_READ = 256
"""Bytes: a dozen moves or so. A read up to this size never waits."""
_SECONDS_A_TURN = 0.001


class Turnstile:
    """Addresses take turns, and then the connections of each, a small read at a time."""

    def __init__(self) -> None:
        self._lanes: dict[str, deque[tuple[Link, memoryview]]] = {}

    def add(self, link: Link, data: bytes) -> None:
        """Feed `data` back to the link in small reads. Until that is done it reads no more."""
        if not self._lanes:
            asyncio.get_running_loop().call_soon(self._serve)
        link.transport.pause_reading()
        self._lanes.setdefault(link.address, deque()).append((link, memoryview(data)))

    def _serve(self) -> None:
        lanes, until = self._lanes, time.perf_counter() + _SECONDS_A_TURN
        while lanes and time.perf_counter() < until:
            address = next(iter(lanes))
            lane = lanes.pop(address)
            link, data = lane.popleft()
            if rest := _feed(link, data):
                lane.append((link, rest))
            if lane:
                lanes[address] = lane
        if lanes:
            asyncio.get_running_loop().call_soon(self._serve)


def _feed(link: Link, data: memoryview) -> memoryview | None:
    """Hand over one small read, and return what is still to come."""
    transport = link.transport
    try:
        if not transport.is_closing():
            link.data_received(bytes(data[:SMALL_READ]))
    except Exception:  # What the event loop would do, had it made the call.
        log.exception("a connection from %s is closed after an error", link.address)
        transport.abort()
    if transport.is_closing():
        return None
    if len(data) <= SMALL_READ:
        transport.resume_reading()
    return data[SMALL_READ:]
