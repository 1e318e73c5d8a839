"""One POST, which can be cancelled at any moment, as `urllib` on a thread cannot."""

import asyncio
import ssl
from email.message import Message
from email.parser import BytesHeaderParser
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit


class NoReply(Exception):
    """Its text never has the URL's path, which may be a secret."""


class Reply(NamedTuple):
    status: int
    headers: Message


async def post_json(url: str, body: bytes, seconds: float) -> Reply:
    """It follows no redirect, and reads only the head of the reply."""
    try:
        async with asyncio.timeout(seconds):
            status, _, headers = (await _exchange(url, body)).partition(b"\r\n")
        return Reply(int(status.split()[1]), BytesHeaderParser().parsebytes(headers))
    except TimeoutError:
        raise NoReply(f"it did not answer in {seconds:g} seconds") from None
    except OSError as error:
        raise NoReply(f"it cannot be reached: {error.strerror or 'no connection'}") from None
    except (EOFError, asyncio.LimitOverrunError, IndexError, ValueError):
        raise NoReply("its answer was not HTTP") from None


async def _exchange(url: str, body: bytes) -> bytes:
    parts = urlsplit(url)
    tls = await asyncio.to_thread(_tls) if parts.scheme == "https" else None
    port = parts.port or (443 if tls else 80)
    reader, writer = await asyncio.open_connection(parts.hostname, port, ssl=tls)
    try:
        target = parts._replace(scheme="", netloc="", fragment="", path=parts.path or "/").geturl()
        head = (
            f"POST {target} HTTP/1.1\r\nHost: {parts.netloc}\r\nUser-Agent: Solrace\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
            "Connection: close\r\n\r\n"
        )
        writer.write(head.encode() + body)
        return await reader.readuntil(b"\r\n\r\n")
    finally:
        writer.transport.abort()


@cache
def _tls() -> ssl.SSLContext:
    """Reading the system's certificates takes too long for the event loop."""
    return ssl.create_default_context()
