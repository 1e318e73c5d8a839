"""A slow and unreliable connection between a client and a loopback server."""

import asyncio
import random
from contextlib import asynccontextmanager, suppress


class Proxy:
    def __init__(self, port, round_trip, jitter=0):
        """Each way, every read is delayed by up to `jitter` seconds more or less."""
        self.port, self.delay, self.jitter = port, round_trip / 2, jitter
        self._rng = random.Random(1)
        self.down = False
        """While set, new connections are dropped at once."""
        self.flowing = asyncio.Event()
        """While it is clear the line is silent, and all that was sent arrives afterwards."""
        self.flowing.set()
        self._writers = set()

    @asynccontextmanager
    async def listening(self):
        server = await asyncio.start_server(self.serve, "127.0.0.1", 0)
        self.own_port = server.sockets[0].getsockname()[1]
        self.url = f"ws://127.0.0.1:{self.own_port}"
        try:
            yield self
        finally:
            server.close()
            self.cut()
            self.flowing.set()

    async def connect(self):
        return await asyncio.open_connection("127.0.0.1", self.port)

    def cut(self):
        """Drop every connection, with all that is on its way."""
        for writer in self._writers:
            writer.transport.abort()
        self._writers.clear()

    async def serve(self, reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            if not self.down:
                far_reader, far_writer = await self.connect()
                self._writers |= {writer, far_writer}
                await asyncio.gather(self._pipe(reader, far_writer), self._pipe(far_reader, writer))
        writer.close()

    async def _pipe(self, reader, writer):
        on_the_way = []

        def arrive():
            if (data := on_the_way.pop(0)) and not writer.is_closing():
                writer.write(data)
            elif not data:
                writer.close()

        while True:
            data = b""
            with suppress(OSError):
                data = await reader.read(65536)
            await self.flowing.wait()
            on_the_way.append(data)
            asyncio.get_running_loop().call_later(
                self.delay + self._rng.uniform(-self.jitter, self.jitter), arrive
            )
            if not data:
                return


def bad_line(port, round_trip=0.2, jitter=0):
    return Proxy(port, round_trip, jitter).listening()
