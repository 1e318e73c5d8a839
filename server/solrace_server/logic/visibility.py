"""Who may see the boards, and hear whom. With one deal for all, any board gives away the others."""

from typing import Literal

from solrace.scoring import COMPLETE
from solrace_server.logic.room import Room

Access = Literal["public", "code", "racers"]
"""Who may read a record: anybody, whoever has its room's code, or its racers."""


def sees_boards(room: Room, key: str, caster: bool) -> bool:
    race = room.race
    if race is None or room.policy.embargoed:
        return False
    if race.is_over:
        return True
    live = room.settings.watch_mode == "live"
    if key not in race.seat_of:
        return live or caster
    if race.is_playing(key):
        return False
    # Otherwise giving up would be a way to scout a sealed race for a friend.
    return live or race.runs[race.seats[race.seat_of[key]].board].outcome in COMPLETE


def knowledge(room: Room, key: str, caster: bool) -> int:
    """How much somebody could know, from 0 to 2. Chat reaches only those who know as much."""
    if room.race is None or room.race.is_over or room.race.is_playing(key):
        return 0
    return 2 if sees_boards(room, key, caster) else 1


def may_watch(room: Room, key: str) -> bool:
    return key not in room.barred and room.settings.watch_mode != "off"


def record_access(room: Room) -> Access:
    if room.settings.watch_mode == "off":
        return "racers"
    return "public" if room.settings.public else "code"
