"""Whose a room is. People are known by token, so a role outlasts their place and their name."""

from enum import IntEnum

from msgspec import Struct

from solrace_server.logic.admission import Person

MOST_COHOSTS = 10


class Rank(IntEnum):
    NONE = 0
    STAND_IN = 1
    """The host for now, because neither the owner nor a co-host is there."""
    SUCCESSOR = 2
    """A stand-in in a room whose owner has chosen to leave it."""
    COHOST = 3
    OWNER = 4


class Hosts(Struct, omit_defaults=True):
    owner: bytes = b""
    """Empty until a person has entered."""
    names: dict[bytes, str] = {}
    """Of the owner and each co-host."""
    organisers: set[bytes] = set()
    """Those of them who do not race."""
    owner_left: bool = False

    @property
    def owner_name(self) -> str:
        return self.names.get(self.owner, "")

    @property
    def cohosts(self) -> dict[bytes, str]:
        return {token: name for token, name in self.names.items() if token != self.owner}

    def rank(self, person: Person) -> Rank:
        if person.bot or person.token not in self.names:
            return Rank.NONE
        return Rank.OWNER if person.token == self.owner else Rank.COHOST

    def give_to(self, person: Person) -> None:
        """The old owner becomes a co-host."""
        self.owner, self.owner_left = person.token, False
        self.names[person.token] = person.name

    def dismiss(self, token: bytes) -> None:
        self.names.pop(token, None)
        self.organisers.discard(token)

    def note_arrival(self, person: Person) -> None:
        if rank := self.rank(person):
            self.names[person.token] = person.name
            self.owner_left &= rank != Rank.OWNER
