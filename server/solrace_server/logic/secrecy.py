"""Who may see the boards, and hear whom. With one deal for all, any board gives away the others."""

from solrace.scoring import COMPLETE
from solrace_server.logic.room import Room


def sees_boards(room: Room, key: str, caster: bool) -> bool:
    race = room.race
    if race is None or room.kind == "daily":
        return False
    if race.terms.over is not None:
        return True
    live = room.settings.watch_mode == "live"
    if key not in race.seat_of:
        return live or caster
    if race.is_playing(key):
        return False
    # Otherwise giving up would be a way to scout a sealed race for a friend.
    return live or race.runs[race.seats[race.seat_of[key]].board].outcome in COMPLETE


def circle(room: Room, key: str, caster: bool) -> int:
    """How much somebody could know. Chat reaches only those whose circle is as high or higher."""
    if room.race is None or room.race.terms.over is not None or room.race.is_playing(key):
        return 0
    return 2 if sees_boards(room, key, caster) else 1
