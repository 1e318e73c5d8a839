"""Large reads wait their turn, so that a flood takes only the time that racers leave over."""

import asyncio
import logging
import time
from collections import deque

from solrace_server.net.connection import Connection

log = logging.getLogger(__name__)

SMALL_READ = 256
"""Bytes: a dozen moves or so. A read up to this size never waits."""
_SECONDS_A_TURN = 0.001


class FairReads:
    """Addresses take turns, and then the connections of each, a small read at a time."""

    def __init__(self) -> None:
        self._queues: dict[str, deque[tuple[Connection, memoryview]]] = {}

    def add(self, connection: Connection, data: bytes) -> None:
        """Feed `data` back in small reads. Until that is done the connection reads no more."""
        if not self._queues:
            asyncio.get_running_loop().call_soon(self._serve)
        connection.transport.pause_reading()
        self._queues.setdefault(connection.address, deque()).append((connection, memoryview(data)))

    def _serve(self) -> None:
        queues, until = self._queues, time.perf_counter() + _SECONDS_A_TURN
        while queues and time.perf_counter() < until:
            address = next(iter(queues))
            queue = queues.pop(address)
            connection, data = queue.popleft()
            if rest := _feed(connection, data):
                queue.append((connection, rest))
            if queue:
                queues[address] = queue
        if queues:
            asyncio.get_running_loop().call_soon(self._serve)


def _feed(connection: Connection, data: memoryview) -> memoryview | None:
    """Hand over one small read, and return what is still to come."""
    transport = connection.transport
    try:
        if not transport.is_closing():
            connection.data_received(bytes(data[:SMALL_READ]))
    except Exception:  # What the event loop would do, had it made the call.
        log.exception("a connection from %s is closed after an error", connection.address)
        transport.abort()
    if transport.is_closing():
        return None
    if len(data) <= SMALL_READ:
        transport.resume_reading()
    return data[SMALL_READ:]
