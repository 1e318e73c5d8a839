"""Putting one name in place of another, in all that holds names. An erasure is a renaming too."""

import re
from collections.abc import Mapping
from itertools import count
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from solrace.protocol import Results
from solrace.scoring import Player, Standing
from solrace.text import NAME_LENGTH, name_key
from solrace.verdict import RaceVerdict, race_verdict
from solrace_server.logic.admission import Person
from solrace_server.logic.match import Match
from solrace_server.logic.race import Race
from solrace_server.logic.room import Room

_Value = TypeVar("_Value")
_Named = TypeVar("_Named", Player, Person)


class Renaming(Struct, frozen=True):
    old: str
    """A key."""
    new: str
    erases: bool = False

    @property
    def new_key(self) -> str:
        return name_key(self.new)

    def name(self, name: str) -> str:
        return self.new if name_key(name) == self.old else name

    def in_text(self, text: str) -> str:
        """Where it stands as a word, however it is written."""
        word = re.compile(rf"(?<!\w){re.escape(self.old)}(?!\w)", re.IGNORECASE)
        if not word.search(name_key(text)):
            return text
        parts = word.split(text)
        if any(word.search(name_key(part)) for part in parts):
            parts = word.split(name_key(text))
        return self.new.join(parts)

    def is_in(self, room: Room) -> bool:
        admission, attempt = room.admission, room.attempt
        lists = (
            room.members,
            room.match.table,
            admission.waiting,
            admission.removed,
            admission.muted,
        )
        names = [room.held_for or "", *room.hosts.names.values()]
        if attempt:
            names += [attempt.player, *(ghost.label for ghost in attempt.ghosts)]
        seated = room.race is not None and self.old in room.race.seat_of
        return seated or any(self.old in each for each in lists) or self.old in map(name_key, names)

    def in_standing(self, standing: Standing) -> None:
        standing.players = [*map(self._person, standing.players)]

    def in_match(self, match: Match, of_one_race: RaceVerdict | None) -> None:
        """A match of one race has the verdict of that race, which must have the new name."""
        if self.old != self.new_key and {self.old, self.new_key} <= match.table.keys():
            # A bot had that name, which nobody owned. A table has one row for each name.
            names = (f"{self.new[: NAME_LENGTH - 3]} {n}" for n in count(2))
            free = next(name for name in names if name_key(name) not in match.table)
            Renaming(self.new_key, free).in_match(match, of_one_race)
        for placing in (placing for each in match.rounds for placing in each.placings):
            placing.players = [*map(self._person, placing.players)]
        for tally in match.table.values():
            tally.player = self._person(tally.player)
        match.table = self._keys(match.table)
        match.scorers = {*map(self._key, match.scorers)}
        if match.verdict and of_one_race:
            match.verdict = of_one_race
        elif match.verdict and match.verdict.players:
            match.decide()

    def in_room(self, room: Room, token: bytes, now: int) -> None:
        """The person loses their place in it. If they are erased, they lose their role too."""
        room.remove(self.old, now)
        room.host = self._key(room.host)
        room.held_for = room.held_for and self.name(room.held_for)
        admission, hosts = room.admission, room.hosts
        admission.waiting.pop(self.old, None)
        # These keep the token and the address, or erasing oneself would undo a removal.
        admission.removed = self._people(admission.removed)
        admission.muted = self._people(admission.muted)
        hosts.names = {each: self.name(name) for each, name in hosts.names.items()}
        if self.erases:
            self._take_role(room, token)
        if attempt := room.attempt:
            room.policy = replace(room.policy, player=self._key(attempt.player))
            for ghost in attempt.ghosts:
                self.in_standing(ghost)
        results = room.results
        if room.race and self.old in room.race.seat_of:
            self._in_race(room.race)
            if results:
                self._in_results(results, room.race)
        if self.old in room.match.table:
            single = None if room.settings.is_match else results
            self.in_match(room.match, single.verdict if single else None)

    def _take_role(self, room: Room, token: bytes) -> None:
        hosts = room.hosts
        hosts.dismiss(token)
        if token and hosts.owner == token:
            hosts.owner, hosts.owner_left = next(iter(hosts.names), b""), False
            if not hosts.owner:  # With no co-host to take it on, a fixture has no later dates.
                room.fixture = None

    def _in_race(self, race: Race) -> None:
        for seat in race.seats:
            seat.player = self._person(seat.player)
        for run in race.runs:
            run.players = [*map(self._person, run.players)]
        race.seat_of = self._keys(race.seat_of)

    def _in_results(self, results: Results, race: Race) -> None:
        for standing in results.standings:
            self.in_standing(standing)
        for rating in results.ratings:
            rating.name = self.name(rating.name)
        for improvement in results.improvements:
            improvement.name = self.name(improvement.name)
        results.verdict = race_verdict(race.record())

    def _key(self, key: str) -> str:
        return self.new_key if key == self.old else key

    def _keys(self, entries: Mapping[str, _Value]) -> dict[str, _Value]:
        return {self._key(key): value for key, value in entries.items()}

    def _person(self, person: _Named) -> _Named:
        return replace(person, name=self.name(person.name))

    def _people(self, people: Mapping[str, Person]) -> dict[str, Person]:
        return {self._key(key): self._person(person) for key, person in people.items()}
