"""One address for several servers, with no stickiness."""

import asyncio
from contextlib import suppress
from itertools import count

from tests.proxy import Proxy


class Balancer(Proxy):
    """Takes its ports in turn, and skips one that fails its health check."""

    def __init__(self, ports):
        super().__init__(None, round_trip=0)
        self.ports, self._turns = ports, count()

    async def connect(self):
        for _ in self.ports:
            port = self.ports[next(self._turns) % len(self.ports)]
            with suppress(OSError):
                if await _is_healthy(port):
                    return await asyncio.open_connection("127.0.0.1", port)
        raise ConnectionRefusedError


async def _is_healthy(port):
    async with asyncio.timeout(0.5):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            writer.write(b"GET /healthz HTTP/1.1\r\nHost: balancer\r\n\r\n")
            return b" 200 " in await reader.readline()
        finally:
            writer.transport.abort()


def balancing(*ports):
    return Balancer(list(ports)).listening()
