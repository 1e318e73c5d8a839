"""Brings saved rooms from each released format of the journal to the next.

A saved `Room` is part of the format: a new field needs a default, and any other change a step here.
"""

import secrets
import sqlite3
from contextlib import suppress
from typing import Any

from msgspec import msgpack


def rooms_to_format_2(db: sqlite3.Connection) -> None:
    for code, state in db.execute("SELECT code, state FROM rooms").fetchall():
        with suppress(ValueError, LookupError, TypeError):  # Recovery reports a damaged room.
            room = _room_in_format_2(msgpack.decode(state))
            db.execute("UPDATE rooms SET state = ? WHERE code = ?", (msgpack.encode(room), code))


def _room_in_format_2(room: dict[str, Any]) -> dict[str, Any]:
    """Decoding ignores the fields that a class does not have, so none need be removed."""
    race = room["race"]
    room["policy"] = {"type": room["kind"]}
    if room["day"]:
        deal = room["deal"] or race["deal"]
        room["policy"] |= {key: room[key] for key in ("day", "ghosts")}
        room["policy"] |= {"player": room["attempt"], "deal": deal}
    if room["deal"]:
        room["deal"]["salt"] = secrets.token_hex(16)
    if race:
        room["race"] = [race | race["deal"]] * 2  # As its terms, and as its state.
    return room
