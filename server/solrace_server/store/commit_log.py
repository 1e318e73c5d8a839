"""The journal's newest commits, in two plain files that are never synced.

Adding one is a single `write` to the system's cache: it survives a crash, and does not wait for
the disk. One file takes new commits while those of the other go into SQLite, and then they swap.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import msgpack


class Commit(NamedTuple):
    id: int
    clock: int
    moves: bytes
    changes: list[tuple[Any, ...]]
    """Each is a key of `journal_schema.CHANGES`, and then its values."""


_HEADER = struct.Struct("<II")
"""Before each commit: its length and its CRC-32."""
_encode, _decode = msgpack.Encoder().encode, msgpack.Decoder(Commit).decode


def log_files(journal: Path) -> list[Path]:
    return [journal.with_name(f"{journal.name}-log{n}") for n in (0, 1)]


def read_log(journal: Path) -> list[Commit]:
    """In order. A power cut can leave gaps."""
    contents = [path.read_bytes() for path in log_files(journal) if path.exists()]
    return sorted((each for data in contents for each in _commits(data)), key=lambda c: c.id)


def _commits(data: bytes) -> Iterator[Commit]:
    """Up to the first that is not whole."""
    at = 0
    while (start := at + _HEADER.size) < len(data):
        size, checksum = _HEADER.unpack_from(data, at)
        at = start + size
        if not size or zlib.crc32(body := data[start:at]) != checksum:
            return
        yield _decode(body)


class CommitLog:
    """Starts empty, so first read and store what the files hold."""

    def __init__(self, journal: Path) -> None:
        self._current, self._other = map(_open_empty, log_files(journal))

    def append(self, commit: Commit) -> None:
        body = _encode(commit)
        record, done = _HEADER.pack(len(body), zlib.crc32(body)) + body, 0
        try:
            while done < len(record):  # On a full disk a write is first cut short, and then fails.
                done += self._current.write(record[done:])
        except OSError:
            self._current.seek(-done, os.SEEK_CUR)
            raise

    def swap(self) -> None:
        self._current, self._other = self._other, self._current

    def empty_other(self) -> None:
        """Safe on another thread, until the next `swap`."""
        self._other.truncate(0)
        self._other.seek(0)

    def close(self) -> None:
        self._current.close()
        self._other.close()


def _open_empty(path: Path) -> FileIO:
    path.touch(mode=0o600)
    file = FileIO(path, "r+")
    if path.stat().st_size:
        file.truncate(0)
        os.fsync(file.fileno())  # Commits from beyond a gap must not come back: ids are reused.
    return file
