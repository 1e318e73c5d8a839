"""Frames of under 126 bytes, read and written without websockets' general code.

Nearly every message is one, and nearly every read is one whole message. In
`tests.bench.load` (medians of three), a move takes 62 µs paced and 12 µs flat-out, and a connection
6.1 KiB. Reading with the general code makes that 75 µs, 26 µs and 10.7 KiB; writing with it, 81 µs
and 21 µs.
"""

from collections.abc import Callable
from typing import Any

from websockets.frames import Frame, Opcode, apply_mask  # type: ignore[attr-defined]

_FINAL = _MASKED = 0x80
_BINARY, _TEXT, PONG = _FINAL | Opcode.BINARY, _FINAL | Opcode.TEXT, _FINAL | Opcode.PONG
"""The first byte of a frame of each kind that is not a fragment."""
_ANY_BYTES = _BINARY, PONG
_SHORT = 126
_HEADER = 6
"""The length of a client's short header, the last four bytes of which are its mask."""


def unframe(data: bytes) -> bytes | None:
    """The payload, if `data` is exactly one short frame from a client: a whole message or a pong.

    Text that is not ASCII is left to the general code, which checks that it is UTF-8.
    """
    size = len(data) - _HEADER
    if 0 <= size < _SHORT and data[1] == _MASKED | size:
        kind, payload = data[0], apply_mask(data[_HEADER:], data[2:_HEADER])
        if kind in _ANY_BYTES or (kind == _TEXT and payload.isascii()):
            return payload
    return None


def size_on_wire(frame: Frame) -> int:
    """Of a client's frame. Too small if the client wrote its length in more bytes than needed."""
    size = len(frame.data)
    if size < _SHORT:
        return _HEADER + size
    return _HEADER + size + (2 if size < 1 << 16 else 8)


def framer(encode: Callable[[Any], bytes], text: bool) -> Callable[[Any], bytes]:
    """Makes whole frames of messages. A server's frames are unmasked, so one serves everybody."""
    opcode = Opcode.TEXT if text else Opcode.BINARY
    headers = [bytes([_FINAL | opcode, size]) for size in range(_SHORT)]

    def pack(message: Any) -> bytes:
        payload = encode(message)
        if len(payload) < _SHORT:
            return headers[len(payload)] + payload
        return Frame(opcode, payload).serialize(mask=False)

    return pack
