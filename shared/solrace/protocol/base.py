"""What all messages have in common."""

import re
from typing import Literal

from msgspec import Struct

from solrace.errors import BadInput

VERSION = 1
DEFAULT_PORT = 7654
MSGPACK, JSON = "solrace.msgpack", "solrace.json"

SERVER_ID_HEADER = "X-Solrace-Server"
"""In the handshake's answer. A server gives the same value at each of its addresses."""

FINAL_CLOSE = 4000
"""The websocket close code that means "do not reconnect"; the reason says why."""

Kind = Literal["race", "quick", "daily"]
Phase = Literal["lobby", "countdown", "running", "results"]
Proof = Literal["searching", "slow", "proven", "unproven", "needless"]
"""`slow`: still searching, and the host may start on an unproven deal."""
EntryRule = Literal["open", "approval", "locked"]
ProblemCode = Literal[
    "version", "name", "banned", "not_found", "not_allowed", "limit", "bad_request", "unavailable"
]


class Message(Struct, tag=lambda name: re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()):
    @classmethod
    def tag(cls) -> str:
        return str(cls.__struct_config__.tag)


class Rejected(BadInput):
    """A request that the server turns down; it travels as a `Problem`."""

    def __init__(self, code: ProblemCode, text: str, retry: int | None = None) -> None:
        super().__init__(text)
        self.code, self.retry = code, retry


def require(allowed: bool, otherwise: str) -> None:
    if not allowed:
        raise Rejected("not_allowed", otherwise)
