"""Records and replays, which can be far too large to build or hold on the event loop.

A worker builds each as compressed websocket frames. They are unpacked one at a time, as fast as
the client reads them.
"""

import asyncio
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from msgspec import Raw

from solrace import protocol as p
from solrace.broadcast import Playback, replay, solution_record
from solrace.protocol import Rejected
from solrace.verdict import void_verdict
from solrace_server.net.connection import PACKERS, Connection
from solrace_server.store.archive import Stored
from solrace_server.store.figures import unpack
from solrace_server.workers.pool import WorkerError, WorkerPool

_PART_BYTES = 128 << 10
_SMALL = 8 << 10
"""Compressed bytes. A record up to this size needs no worker, and an answer no turn."""
_KEPT = 4
_SECONDS_TO_READ = 120


class Downloads:
    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._built: dict[object, asyncio.Future[list[bytes]]] = {}
        """A whole audience asks for the same replay at once, so the latest few are shared."""
        # These bound the memory that answers take while their clients read them.
        self._in_parts, self._whole = asyncio.Semaphore(16), asyncio.Semaphore(1)

    async def send_record(self, connection: Connection, stored: Stored) -> None:
        if len(stored.packed) <= _SMALL:
            connection.send(_record(stored))
        else:
            await self._send(connection, _record_frames, stored)

    async def send_replay(self, connection: Connection, stored: Stored, query: p.GetReplay) -> None:
        build = _replay_in_parts if query.parts else _whole_replay
        await self._send(connection, _solution if query.solution else build, stored)

    async def _send(
        self, connection: Connection, build: Callable[[Stored, str], list[bytes]], stored: Stored
    ) -> None:
        encoding = next(name for name, pack in PACKERS.items() if pack is connection.pack)
        # A correction changes what is stored under an id.
        version = zlib.crc32(stored.packed), repr((stored.match, stored.ratings, stored.void))
        key, built = (build, stored.id, encoding, version), self._built
        if key not in built:
            job = self._pool.run(partial(build, stored, encoding), connection.address)
            built[key] = asyncio.ensure_future(job)
            if len(built) > _KEPT:
                del built[next(iter(built))]
        try:
            frames = await asyncio.shield(built[key])
        except WorkerError:
            built.pop(key, None)
            raise Rejected("unavailable", "The server could not build that; try again") from None
        if len(frames) == 1 and len(frames[0]) <= 8 * _SMALL:
            return connection.post(zlib.decompress(frames[0]))
        async with self._whole if len(frames) == 1 else self._in_parts:
            return await _stream(connection, frames)


async def _stream(connection: Connection, frames: list[bytes]) -> None:
    try:
        async with asyncio.timeout(_SECONDS_TO_READ):
            for frame in frames:
                if connection.open:
                    connection.post(await asyncio.to_thread(zlib.decompress, frame))
                while connection.open and _is_writing(connection):
                    await asyncio.sleep(0.005)
    except TimeoutError:
        connection.transport.abort()


def _is_writing(connection: Connection) -> bool:
    return bool(connection.outbox or connection.transport.get_write_buffer_size())


# The workers' jobs.


def _record(stored: Stored) -> p.RecordText:
    return p.RecordText(stored.id, zlib.decompress(stored.packed).decode())


def _record_frames(stored: Stored, encoding: str) -> list[bytes]:
    return [_compressed(_record(stored), encoding)]


def _solution(stored: Stored, encoding: str) -> list[bytes]:
    return [_compressed(replay(solution_record(unpack(stored.packed))), encoding)]


def _replay_in_parts(stored: Stored, encoding: str) -> list[bytes]:
    return _replay(stored, encoding, _PART_BYTES)


def _whole_replay(stored: Stored, encoding: str) -> list[bytes]:
    return _replay(stored, encoding, 1 << 32)


def _replay(stored: Stored, encoding: str, part_bytes: int) -> list[bytes]:
    playback, frames, last = Playback(unpack(stored.packed)), [], None
    for array in _arrays(playback.frames(), encoding, part_bytes):
        if last is not None:
            frames.append(_compressed(p.ReplayPart(last), encoding))
        last = array
    answer = playback.replay(last or [], stored.ratings)
    answer.match = stored.match
    if stored.void is not None:
        answer.results.verdict = void_verdict(stored.void)
    del playback  # The moves of a long race take more memory than its answer.
    return [*frames, _compressed(answer, encoding)]


def _arrays(items: Iterator[object], encoding: str, most_bytes: int) -> Iterator[Any]:
    """The items as encoded arrays. As objects they would take fifty times the memory."""
    codec, body, count = p.SERVER_CODECS[encoding], bytearray(), 0

    def array() -> Raw:
        return Raw(b"[" + body[:-1] + b"]" if codec.text else b"\xdd" + count.to_bytes(4) + body)

    for item in items:
        body += codec.encode(item) + b"," if codec.text else codec.encode(item)
        count += 1
        if len(body) >= most_bytes:
            yield array()
            body, count = bytearray(), 0
    yield array()


def _compressed(message: p.Message, encoding: str) -> bytes:
    return zlib.compress(PACKERS[encoding](message), 1)
