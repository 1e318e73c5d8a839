"""Everybody whom a room's hosts can do something about."""

from collections.abc import Collection, Reversible
from itertools import islice

from solrace import protocol as p
from solrace_server.logic.admission import Person
from solrace_server.logic.room import Room
from solrace_server.net.connection import Connection

MOST_WATCHERS = 100


def person_of(connection: Connection) -> Person:
    player = connection.player
    return Person(player.name, connection.token, connection.address, player.bot)


def everybody(room: Room, watchers: Collection[Connection]) -> list[tuple[str, Person]]:
    """Each person after their status, as in `Attendee`."""
    admission = room.admission
    people = [("waiting", applicant.person) for applicant in admission.waiting.values()]
    people += [
        ("racing" if member.racing else "organising", member.person)
        for key, member in room.members.items()
        if key not in admission.removed
    ]
    watching = {each.key: each for each in watchers if each.key not in room.members}
    people += [("watching", person_of(each)) for each in watching.values()]
    hosts = (Person(name, token) for token, name in room.hosts.names.items())
    listed = {person.key for _, person in people} | admission.removed.keys()
    people += [("absent", e) for e in (*hosts, *admission.muted.values()) if e.key not in listed]
    return people + [("removed", person) for person in reversed(admission.removed.values())]


def attendees(room: Room, watchers: Reversible[Connection]) -> list[p.Attendee]:
    """Of a crowd of watchers, only those who came or spoke last."""
    rows = []
    for status, person in everybody(room, list(islice(reversed(watchers), MOST_WATCHERS))):
        muted = status != "removed" and room.has_muted(person)
        rows.append(p.Attendee(person.name, person.bot, status, not person.token, muted))
        if status == "waiting" and (removed := room.admission.removed_neighbour(person)):
            rows[-1].same_address_as = removed.name
    return rows
