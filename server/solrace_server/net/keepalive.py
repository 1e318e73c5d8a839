"""Pings every connection in turn. A timer for each would take a tenth of its memory."""

import asyncio
from collections import deque

from solrace_server.net.websocket import WebSocket


class Keepalive:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._loop = asyncio.get_running_loop()
        self._due: deque[tuple[float, WebSocket]] = deque()

    def start(self, socket: WebSocket) -> None:
        """Ping it now, and again every so many seconds for as long as it is open."""
        if socket.keep_alive():
            self._due.append((self._loop.time() + self._seconds, socket))
            if len(self._due) == 1:
                self._loop.call_later(self._seconds, self._on_timer)

    def _on_timer(self) -> None:
        due, now = self._due, self._loop.time()
        while due and due[0][0] <= now:
            _, socket = due.popleft()
            if socket.keep_alive():
                due.append((now + self._seconds, socket))
        if due:
            self._loop.call_later(max(due[0][0] - now, 0.01), self._on_timer)
