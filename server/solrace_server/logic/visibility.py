"""Who may see the boards, and hear whom. With one deal for all, any board gives away the others."""

from typing import Literal, NamedTuple

from solrace_server.logic.admission import Person
from solrace_server.logic.room import Room

Access = Literal["public", "code", "racers"]
"""Who may read a record: anybody, whoever has its room's code, or its racers."""


class Viewer(NamedTuple):
    key: str
    caster: bool = False
    invited: bool = False


def may_watch(room: Room, person: Person) -> bool:
    return room.settings.watch_mode != "off" and not room.has_removed(person)


def follows(room: Room, key: str) -> bool:
    """Whether somebody in the room is told of its race at all."""
    raced = key in room.match.table or (room.race is not None and key in room.race.seat_of)
    organises = key in room.members and not room.members[key].racing
    return raced or organises or room.settings.watch_mode != "off"


def is_embargoed_for(room: Room, key: str) -> bool:
    """Whether they could still play the room's deal, as the daily deal or as a challenge."""
    race = room.race
    if race and race.state.challenged and room.settings.public:
        return key not in race.seat_of
    return room.policy.embargoed


def sees_boards(room: Room, viewer: Viewer) -> bool:
    race = room.race
    if race is None or is_embargoed_for(room, viewer.key) or not follows(room, viewer.key):
        return False
    if race.is_over or race.has_completed(viewer.key):
        return True
    if race.is_playing(viewer.key):
        return False
    # Where only bots are left, nobody has anything to gain.
    return is_shown_live(room, viewer) or (room.settings.by_invitation and not race.people_playing)


def is_shown_live(room: Room, viewer: Viewer) -> bool:
    """Whether they get the boards of people who are playing, without having finished their own."""
    race, settings = room.race, room.settings
    if race and (race.is_playing(viewer.key) or race.has_completed(viewer.key)):
        return False
    casting = viewer.caster and not (race and viewer.key in race.seat_of)
    allowed = (
        settings.watch_mode == "live" or casting or (settings.by_invitation and viewer.invited)
    )
    return allowed and not room.policy.embargoed


def spoils_records(room: Room, viewer: Viewer) -> bool:
    """They could be a racer's second window. The operator vouches for casters."""
    return is_shown_live(room, viewer) and not viewer.caster


def knowledge(room: Room, viewer: Viewer) -> int:
    """How much somebody could know, from 0 to 2. Chat reaches only those who know as much."""
    if room.race is None or room.race.is_over or room.race.is_playing(viewer.key):
        return 0
    return 2 if sees_boards(room, viewer) else 1


def record_access(room: Room) -> Access:
    if room.settings.watch_mode == "off":
        return "racers"
    return "public" if room.settings.public else "code"
