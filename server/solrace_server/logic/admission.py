"""Who may enter a room, and who may speak in it.

A name costs nothing, and friends share addresses. So a removal or a mute holds for the person, and
also for strangers from their address, until a host says otherwise. It never holds for those whom
the room already knew.
"""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec import Struct

from solrace.protocol import EntryRule, Rejected, require
from solrace.text import name_key

WAIT_LASTS = 120_000
"""How long somebody stays on the waiting list after they last asked."""
_RETRY, _RETRY_UNLISTED = 1000, 5000
_MOST_WAITING, _MOST_WAITING_AT_AN_ADDRESS = 64, 20
_MOST_LISTED, _MOST_KNOWN = 200, 2000

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Person(Struct, frozen=True):
    name: str
    token: bytes = b""
    """Empty for a guest."""
    address: str = ""
    bot: bool = False

    @property
    def key(self) -> str:
        return name_key(self.name)

    @property
    def identity(self) -> bytes:
        return self.token or self.name.encode()


class Applicant(Struct):
    person: Person
    asked: int


class Admission(Struct, omit_defaults=True):
    """People are listed by `name_key`, the earliest first."""

    rule: EntryRule = "open"
    known: dict[bytes, None] = {}
    """Those who were approved, or were there when a host shut others out; by their identity."""
    waiting: dict[str, Applicant] = {}
    removed: dict[str, Person] = {}
    muted: dict[str, Person] = {}

    # How things stand.

    def has_removed(self, person: Person) -> bool:
        return _lists(self.removed, person)

    def has_muted(self, person: Person) -> bool:
        listed = _lists(self.muted, person) or self.has_removed(person)
        return listed or self._neighbour(self.muted, person) is not None

    def removed_neighbour(self, person: Person) -> Person | None:
        """Somebody who was removed, and whom this stranger could be."""
        return self._neighbour(self.removed, person)

    def _neighbour(self, listed: Mapping[str, Person], person: Person) -> Person | None:
        if not (listed and person.address) or person.identity in self.known:
            return None
        return next((each for each in listed.values() if each.address == person.address), None)

    # Entering.

    def check(self, person: Person, expected: bool, now: int, applies: bool) -> None:
        """Raise `Rejected` unless they may enter. One who `applies` is listed for approval.

        Somebody who is `expected` gets past the rule, but not past a removal.
        """
        require(not self.has_removed(person), "The host removed you from this room")
        welcome = expected or self.rule == "open" or person.identity in self.known
        if welcome and not self.removed_neighbour(person):
            self.waiting.pop(person.key, None)
            return
        shut_out = self.rule == "locked" and not (welcome or person.key in self.waiting)
        require(not shut_out, "The host has locked this room")
        if not applies:
            raise Rejected("not_allowed", "The host must approve you", _RETRY)
        self._list(person, now)
        text = "The host has been asked to let you in; try again in a moment"
        raise Rejected(
            "not_allowed", text, _RETRY if person.key in self.waiting else _RETRY_UNLISTED
        )

    def _list(self, person: Person, now: int) -> None:
        """Those for whom the list has no space get on it when they ask again."""
        if applicant := self.waiting.get(person.key):
            if applicant.person.identity == person.identity:
                applicant.asked = now
            return
        neighbours = sum(each.person.address == person.address for each in self.waiting.values())
        if len(self.waiting) < _MOST_WAITING and neighbours < _MOST_WAITING_AT_AN_ADDRESS:
            self.waiting[person.key] = Applicant(person, now)

    def expire(self, now: int) -> None:
        for key in [key for key, each in self.waiting.items() if now >= each.asked + WAIT_LASTS]:
            del self.waiting[key]

    # What hosts do. `present` is everybody in the room.

    def set_rule(self, rule: EntryRule, present: Iterable[Person]) -> None:
        if rule != "open":
            self._recognise(present)
        self.rule = rule
        self.waiting.clear()  # Those who must still wait will ask again.

    def approve(self, person: Person) -> None:
        self.waiting.pop(person.key, None)
        _add(self.known, person.identity, None, _MOST_KNOWN)

    def remove(self, person: Person, present: Iterable[Person]) -> None:
        self._recognise(each for each in present if each.address == person.address)
        self.known.pop(person.identity, None)
        self.waiting.pop(person.key, None)
        _add(self.removed, person.key, person, _MOST_LISTED)

    def readmit(self, key: str) -> None:
        self.approve(self.removed.pop(key))

    def mute(self, person: Person, present: Iterable[Person]) -> None:
        self._recognise(each for each in present if each.address == person.address)
        _add(self.muted, person.key, person, _MOST_LISTED)

    def unmute(self, person: Person) -> None:
        self.muted = {key: each for key, each in self.muted.items() if not _same(each, person)}
        self.approve(person)

    def _recognise(self, people: Iterable[Person]) -> None:
        for person in people:
            if not self._neighbour(self.muted, person):  # It would lift their mute.
                self.approve(person)


def _same(one: Person, other: Person) -> bool:
    return one.identity == other.identity or one.key == other.key


def _lists(listed: Mapping[str, Person], person: Person) -> bool:
    if not listed:
        return False
    return person.key in listed or any(e.identity == person.identity for e in listed.values())


def _add(entries: dict[_Key, _Value], key: _Key, value: _Value, most: int) -> None:
    """A full list forgets its oldest entry."""
    entries.pop(key, None)
    entries[key] = value
    if len(entries) > most:
        del entries[next(iter(entries))]
