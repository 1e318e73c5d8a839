"""Seeds become card orders, the same on every machine and in every version."""

import hashlib
import itertools
import struct
from collections.abc import Iterator

_WORDS = 1 << 32


def shuffled(pack: bytes, seed: str) -> bytes:
    """Fisher–Yates over a SHA-256 stream of the seed."""
    cards, words = bytearray(pack), _stream(seed)
    for size in range(len(cards), 1, -1):
        # Words past the last whole multiple of `size` would favour the low places.
        pick = next(word for word in words if word < _WORDS - _WORDS % size) % size
        cards[size - 1], cards[pick] = cards[pick], cards[size - 1]
    return bytes(cards)


def _stream(seed: str) -> Iterator[int]:
    key = b"solrace shuffle\0" + seed.encode(errors="surrogatepass")
    for block in itertools.count():
        yield from struct.unpack(">8I", hashlib.sha256(block.to_bytes(4) + key).digest())
