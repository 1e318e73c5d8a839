"""A client that knows no better than the wire: it sends anything, and keeps all that it gets."""

import msgpack
from websockets.asyncio.client import connect

from solrace.protocol import MSGPACK, VERSION
from tests.serving import secret_of


class Raw:
    """Uses the `msgpack` library, and none of our codecs."""

    @classmethod
    async def connect(cls, venue, name="", hello=True, thin=False):
        raw = cls()
        raw.stream = []
        raw.socket = await venue.stack.enter_async_context(
            connect(venue.url, subprotocols=[MSGPACK], proxy=None, close_timeout=1)
        )
        if hello:
            await raw.say("hello", version=VERSION, name=name, secret=secret_of(name), thin=thin)
        return raw

    async def send(self, message):
        await self.socket.send(msgpack.packb(message))

    async def receive(self):
        self.stream.append(msgpack.unpackb(await self.socket.recv()))
        return self.stream[-1]

    async def sync(self):
        """All that the server has had to say until now."""
        await self.send({"type": "get_races"})
        start = len(self.stream)
        while kind(await self.receive()) != "races":
            pass
        self.stream.pop()
        return self.stream[start:]

    async def say(self, type, **fields):
        await self.send({"type": type, **fields})
        return await self.sync()

    async def step(self, *step):
        await self.send(step)
        return await self.sync()

    async def expect(self, wanted):
        while kind(message := await self.receive()) != wanted:
            pass
        return message


def kind(message):
    return message["type"] if isinstance(message, dict) else "update"


def only(messages, wanted):
    return [message for message in messages if kind(message) == wanted]
