"""Brings saved rooms from each released format of the journal to the next.

A saved `Room` is part of the format: a new field needs a default, and any other change a step here.
"""

import secrets
from contextlib import suppress
from typing import Any

from msgspec import msgpack

from solrace.text import new_code
from solrace_server.store.accounts import next_token
from solrace_server.store.database import Sql


def rooms_to_format_2(db: Sql) -> None:
    first_names = dict(db.execute("SELECT token, min(key) FROM names GROUP BY token").fetchall())
    for code, state in db.execute("SELECT code, state FROM rooms").fetchall():
        with suppress(ValueError, LookupError, TypeError):  # Recovery reports a damaged room.
            room = _room_in_format_2(msgpack.decode(state))
            # Names that shared a secret shared a token, which now stays with the first of them.
            for key, member in room["members"].items():
                if first_names.get(member["token"], key) != key:
                    member["token"] = next_token(member["token"], key)
            db.execute("UPDATE rooms SET state = ? WHERE code = ?", (msgpack.encode(room), code))


def _room_in_format_2(room: dict[str, Any]) -> dict[str, Any]:
    """Decoding ignores the fields that a class does not have, so none need be removed."""
    race, deal, settings = room["race"], room["deal"], room["settings"]
    room["policy"] = {"type": room["kind"]}
    if room["day"]:
        room["policy"] |= {"key": room["day"], "ghosts": room["ghosts"], "player": room["attempt"]}
        room["policy"]["deal"] = deal or race["deal"]
    if deal:
        deal["salt"] = secrets.token_hex(16)
    if race:
        race["deal"]["salt"] = race["salt"]
        room["race"] = race, race | {"clock": race}
    if room["phase"] == "results" and room["match"]["champions"]:
        settings["seed"], room["deal"] = "", None
    elif deal and room["match"]["played"] and settings["seed"] and room["phase"] != "countdown":
        room["deal"] = None  # It followed from the first round's seed.
    host = room["members"].get(room["host"])
    room["seed_key"] = host["token"] if host else secrets.token_bytes()
    room["admission"] = {"removed": {key: {"name": key} for key in room["barred"]}}
    room["watch_key"], room["start_wanted"] = new_code(), room["starting"]
    room["match"], room["unscored_rounds"] = {}, room["match"]["played"]
    return room
