"""What hosts may do about the people in their room. `rights` has checked who is asking."""

from collections.abc import Mapping

from solrace import protocol as p
from solrace.protocol import Rejected, require
from solrace.text import name_key
from solrace_server.logic.admission import Person
from solrace_server.logic.hosts import MOST_COHOSTS, Rank
from solrace_server.logic.rights import rank_of
from solrace_server.logic.room import Room

Moderation = p.Kick | p.Readmit | p.Mute | p.SetEntry | p.Approve | p.Appoint | p.HandOver


def moderate(
    room: Room, key: str, command: Moderation, watchers: Mapping[str, Person], now: int
) -> None:
    admission = room.admission
    present = {**watchers, **{other: member.person for other, member in room.members.items()}}
    waiting = {other: applicant.person for other, applicant in admission.waiting.items()}
    match command:
        case p.Kick():
            _remove(room, key, _find(command.name, waiting | present), present, now)
        case p.Readmit():
            admission.readmit(_find(command.name, admission.removed, "has been removed").key)
        case p.Mute(muted=True):
            person = _find(command.name, present)
            _check_outranks(room, key, person, "mute")
            require(not room.hosts.rank(person), "A co-host cannot be muted")
            admission.mute(person, present.values())
        case p.Mute():
            admission.unmute(_find(command.name, admission.muted | present))
        case p.SetEntry():
            admission.set_rule(command.entry, present.values())
        case p.Approve() if command.name:
            admission.approve(_find(command.name, waiting, "is waiting"))
        case p.Approve():
            for person in waiting.values():
                if not admission.removed_neighbour(person):
                    admission.approve(person)
        case p.Appoint(cohost=True):
            _appoint(room, _find(command.name, present))
        case p.Appoint():
            cohosts = room.hosts.cohosts.items()
            named = {name_key(name): Person(name, token) for token, name in cohosts}
            _dismiss(room, _find(command.name, named, "is a co-host"), now)
        case p.HandOver():
            person = _find(command.name, present)
            _appoint(room, person)
            room.hosts.give_to(person)


def _find(name: str, among: Mapping[str, Person], who: str = "is here") -> Person:
    if not (person := among.get(name_key(name))):
        raise Rejected("not_found", f"Nobody with that name {who}")
    return person


def _check_outranks(room: Room, key: str, person: Person, verb: str) -> None:
    require(person.key != key, f"You cannot {verb} yourself")
    rank = room.hosts.rank(person)
    require(rank != Rank.OWNER, f"Nobody can {verb} the room's owner")
    require(rank < rank_of(room, key), f"Only the room's owner can {verb} a co-host")


def _remove(room: Room, key: str, person: Person, present: Mapping[str, Person], now: int) -> None:
    _check_outranks(room, key, person, "remove")
    member = room.members.get(person.key)
    if not (member and member.level):
        require(rank_of(room, key) >= Rank.COHOST, "A stand-in can remove only built-in bots")
        if room.hosts.rank(person):
            room.hosts.dismiss(person.token)
        room.admission.remove(person, present.values())
    if not room.plays_for_rating(person.key):  # Or a host could win by removing a rival.
        room.remove(person.key, now)


def _appoint(room: Room, person: Person) -> None:
    hosts = room.hosts
    require(bool(person.token) and not person.bot, "A guest or a bot cannot be a host")
    require(hosts.rank(person) != Rank.OWNER, "You own the room already")
    require(not room.has_removed(person), "Undo their removal first")
    if not hosts.rank(person) and len(hosts.cohosts) >= MOST_COHOSTS:
        raise Rejected("limit", f"A room has at most {MOST_COHOSTS} co-hosts")
    hosts.names[person.token] = person.name
    room.admission.unmute(person)


def _dismiss(room: Room, person: Person, now: int) -> None:
    """Only hosts have a place without racing, so an organiser loses theirs."""
    room.hosts.dismiss(person.token)
    for key, member in list(room.members.items()):
        if member.token == person.token and not member.racing:
            room.remove(key, now)
