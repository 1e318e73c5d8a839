"""Seeds become card orders, the same on every machine and in every version."""

import hashlib
import itertools
import re
import struct
from collections.abc import Iterator

from solrace.cards import CLUBS, DIAMONDS, HEARTS, SPADES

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


def microsoft_number(seed: str) -> int | None:
    """N, if the seed is `ms-N` and Microsoft FreeCell has such a deal."""
    match = re.fullmatch(r"ms-([0-9]{1,10})", seed.strip().lower())
    return int(match[1]) if match and 0 < int(match[1]) < 1 << 31 else None


def microsoft_order(number: int) -> bytes:
    """The cards of a Microsoft FreeCell deal, in the order that they are dealt across the table."""
    left = [suit << 4 | rank for rank in range(1, 14) for suit in (CLUBS, DIAMONDS, HEARTS, SPADES)]
    order, state = bytearray(), number
    while left:
        state = (state * 214013 + 2531011) % (1 << 31)
        pick = (state >> 16) % len(left)
        left[pick], left[-1] = left[-1], left[pick]
        order.append(left.pop())
    return bytes(order)
