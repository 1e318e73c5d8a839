"""The bytes of a websocket client, for clients that no library would let misbehave."""

import asyncio
from contextlib import asynccontextmanager, closing

from websockets.frames import Frame, Opcode

from solrace import protocol as p
from tests.serving import secret_of


def handshake(encoding=p.MSGPACK):
    return (
        "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nOrigin: http://127.0.0.1\r\n"
        "Upgrade: websocket\r\nConnection: Upgrade\r\nX-Forwarded-For: 127.0.0.9\r\n"
        "Sec-WebSocket-Key: c29scmFjZSB0cmlhbHMgIQ==\r\nSec-WebSocket-Version: 13\r\n"
        f"Sec-WebSocket-Protocol: {encoding}\r\n\r\n"
    ).encode()


def frame(payload, opcode=Opcode.BINARY, fin=True):
    """Masked with zeros, so that damage to the frame is the same damage to its payload."""
    plain = Frame(opcode, payload, fin).serialize(mask=False)
    header = plain[: len(plain) - len(payload)]
    return bytes([header[0], header[1] | 0x80]) + header[2:] + bytes(4) + payload


def frames(*messages):
    return b"".join(frame(p.SERVER_CODECS[p.MSGPACK].encode(message)) for message in messages)


def hello(name=""):
    return p.Hello(p.VERSION, name, secret_of(name))


@asynccontextmanager
async def line(port, address="127.0.0.1"):
    """A TCP connection to our server on loopback, from another loopback address."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, local_addr=(address, 0))
    with closing(writer):
        try:
            yield reader, writer
        finally:
            writer.transport.abort()
