"""Messages as bytes, as the server reads and writes them."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import msgspec

from solrace.protocol.answers import Answer
from solrace.protocol.base import JSON, MSGPACK
from solrace.protocol.news import (
    Chat,
    Choices,
    Elsewhere,
    Guide,
    Left,
    Lobby,
    Pong,
    Problem,
    RaceNews,
    Welcome,
)
from solrace.protocol.requests import ClientMessage

ServerMessage = (
    Welcome | Elsewhere | Pong | Problem | Lobby | Chat | Left | RaceNews | Guide | Choices | Answer
)


class Codec(NamedTuple):
    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], ClientMessage]
    decode_redirect: Callable[[bytes], Elsewhere]
    text: bool
    """Whether it travels in text frames."""


UNREADABLE = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
"""All that `Codec.decode` raises."""


def _codec(encoding: ModuleType, text: bool) -> Codec:
    requests, redirects = encoding.Decoder(ClientMessage), encoding.Decoder(Elsewhere)
    return Codec(encoding.Encoder().encode, requests.decode, redirects.decode, text)


SERVER_CODECS = {
    MSGPACK: _codec(msgspec.msgpack, text=False),
    JSON: _codec(msgspec.json, text=True),
}
