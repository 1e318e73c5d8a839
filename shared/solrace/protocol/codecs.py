"""Messages as bytes, as the server reads and writes them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from solrace.protocol.answers import Answer
from solrace.protocol.base import JSON, MSGPACK
from solrace.protocol.news import (
    Chat,
    Choices,
    Guide,
    Left,
    Lobby,
    Pong,
    Problem,
    RaceNews,
    Welcome,
)
from solrace.protocol.requests import ClientMessage

ServerMessage = Welcome | Pong | Problem | Lobby | Chat | Left | RaceNews | Guide | Choices | Answer


class Codec(NamedTuple):
    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], ClientMessage]
    text: bool
    """Whether it travels in text frames."""


UNREADABLE = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
"""All that `Codec.decode` raises."""

_PACK = msgspec.msgpack.Encoder().encode
SERVER_CODECS: dict[str, Codec] = {
    MSGPACK: Codec(_PACK, msgspec.msgpack.Decoder(ClientMessage).decode, text=False),
    JSON: Codec(msgspec.json.encode, msgspec.json.Decoder(ClientMessage).decode, text=True),
}
