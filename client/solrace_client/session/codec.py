"""Messages as MessagePack. `msgpack` reads and writes the bytes, and `msgspec` checks the types.

The server does both with `msgspec`, so every race checks one library against the other.
"""

import gc
from typing import get_args

import msgpack
import msgspec

from solrace import protocol as p

_TYPES: dict[str, type[p.ServerMessage]] = {
    kind.tag(): kind for kind in get_args(p.ServerMessage) if issubclass(kind, p.Message)
}


class Unreadable(ValueError):
    """Bytes that are not a message, or a known message with a field of the wrong type."""


def encode(message: p.ClientMessage) -> bytes:
    data: bytes = msgpack.packb(msgspec.to_builtins(message))
    return data


def decode(data: bytes) -> p.ServerMessage | None:
    """None for a type of message that we do not know."""
    # A large replay has no cycles, and collecting while it is built would double the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        raw = msgpack.unpackb(data, use_list=False)
        if not isinstance(raw, dict):
            return msgspec.convert(raw, p.Update)
        if not isinstance(tag := raw.get("type"), str):
            raise ValueError("a message has no type")
        # One known type converts several times faster than the union of them all.
        return msgspec.convert(raw, _TYPES[tag]) if tag in _TYPES else None
    except (ValueError, msgspec.ValidationError) as error:
        raise Unreadable(str(error)) from None
    finally:
        if collecting:
            gc.enable()
