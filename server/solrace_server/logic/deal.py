"""A deal that is waiting to be raced, and what a room asks for when it has none."""

from typing import NamedTuple

from msgspec import Struct

from solrace.protocol import Proof


class Deal(Struct, frozen=True):
    game: str
    seed: str
    proof: Proof = "unproven"
    solution: list[str] = []
    salt: str = ""
    """Random, and new for each race on this deal."""


class DealRequest(NamedTuple):
    game: str
    seed: str
    """The host's own, or empty for a fresh one."""
    proven: bool
