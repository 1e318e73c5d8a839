"""What has changed in the open rooms since the journal's last commit."""

from collections.abc import Callable
from typing import Any, NamedTuple

from solrace_server.logic.race import Race
from solrace_server.logic.room import Room
from solrace_server.store.saved_rooms import Entry, encode, entries

_CARRY_AFTER = 100_000
"""Batches. With this many behind it, a race's moves are written afresh so that those can go."""
_CARRIED_AT_ONCE = 5000


class Saved(NamedTuple):
    room: Room
    race: Race
    first_batch: int
    """The race's moves are in this batch and later ones."""


class JournalBuffer:
    """Changes gather in `moves` and `rooms`, until a subclass commits them all as one batch."""

    def __init__(self, last_batch: int) -> None:
        self.moves: list[Entry] = []
        self.rooms: dict[str, Room | None] = {}
        """Rooms that have changed; None for one that has closed."""
        self.written = 0
        self.on_unwritable: Callable[[str], None] = lambda code: None
        """Told of a room that cannot be encoded, which it must close."""
        self._last_batch = last_batch
        self._saved: dict[str, Saved] = {}

    def adopt(self, room: Room) -> None:
        """For a room that another journal has held until now."""
        self._write_afresh([room])

    async def scrub(self) -> None:
        """Leave no earlier state of any room in the files, if those are ours to rewrite."""

    def carry_forward(self) -> None:
        """Have the next commit repeat the moves of the oldest races.

        Otherwise one long race would keep, and recovery would read, all that was played beside it.
        """
        carried, allowance = [], _CARRIED_AT_ONCE
        for code, (room, race, first) in self._saved.items():
            if allowance > 0 and self._last_batch - first > _CARRY_AFTER and code not in self.rooms:
                carried.append(room)
                allowance -= 100 + sum(len(run.log) for run in race.runs)
        self._write_afresh(carried)

    def _write_afresh(self, rooms: list[Room]) -> None:
        races, waiting = {room.race.id: room.race for room in rooms if room.race}, len(self.moves)
        for room in rooms:
            self._saved.pop(room.code, None)
            self.rooms[room.code] = room
        self.moves[:] = [entry for entry in self.moves if entry[0] not in races]
        for race in races.values():
            self.moves += entries(race)
        self.written -= len(self.moves) - waiting

    def _changes(self) -> list[tuple[Any, ...]]:
        """Each is a key of `journal_schema.CHANGES`, and then its values."""
        return [self._change_to(code, room) for code, room in self.rooms.items()]

    def _change_to(self, code: str, room: Room | None) -> tuple[Any, ...]:
        saved, first = self._saved.pop(code, None), None
        try:
            state = encode(room)
        except Exception:  # It must not hold up every other room's messages.
            self.on_unwritable(code)
            room = None
        if room is None:
            return "close room", code
        if room.race:
            same = saved if saved and saved.race is room.race else None
            first = same.first_batch if same else self._last_batch + 1
            self._saved[code] = Saved(room, room.race, first)
        return "save room", code, state, first

    def _end_batch(self) -> None:
        self._last_batch += 1
        self.written += len(self.moves)
        self.moves.clear()
        self.rooms.clear()
