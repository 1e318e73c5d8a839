"""Rooms as they stand, and the moves made in them."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from solrace_server.logic.race import Race
from solrace_server.logic.room import Room
from solrace_server.store.database import Damaged
from solrace_server.store.journal_file import JournalFile
from solrace_server.store.saved_rooms import (
    Entry,
    decode_batch,
    decode_room,
    encode,
    entries,
    replay,
)
from solrace_server.store.sqlite import store_errors

log = logging.getLogger(__name__)

_CARRY_AFTER = 100_000
"""Batches. With this many behind it, a race's moves are written afresh so that those can go."""
_CARRIED_AT_ONCE = 5000


class _Saved(NamedTuple):
    room: Room
    race: Race
    first_batch: int
    """The race's moves are in this batch and later ones."""


class Journal:
    """Changes gather in `moves` and `rooms` until `commit` writes them all at once."""

    def __init__(self, path: Path | None) -> None:
        self._file = JournalFile(path)
        self.file = self._file.file
        self.clock = self._file.last_clock
        self.moves: list[Entry] = []
        self.rooms: dict[str, Room | None] = {}
        """Rooms that have changed; None for one that has closed."""
        self.written = 0
        self.on_unwritable: Callable[[str], None] = lambda code: None
        """Told of a room that cannot be encoded, which it must close."""
        self._saved: dict[str, _Saved] = {}

    def commit(self, now: int) -> None:
        """Write what has gathered, with the time. A failure leaves it all still to write."""
        changes = [self._change_to(code, room) for code, room in self.rooms.items()]
        self._file.append(now, encode(self.moves), changes)
        self.written += len(self.moves)
        self.moves.clear()
        self.rooms.clear()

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
            first = same.first_batch if same else self._file.last_id + 1
            self._saved[code] = _Saved(room, room.race, first)
        return "save room", code, state, first

    async def sync(self) -> bool:
        """Make what is committed safe from a power cut, and drop the batches that no race needs.

        After a failure, commits fail too, until a sync succeeds.
        """
        await self._file.sync()
        return not self._file.failure

    def carry_forward(self) -> None:
        """Have the next commit repeat the moves of the oldest races.

        Otherwise one long race would keep, and recovery would read, all that was played beside it.
        """
        carried: dict[str, list[Entry]] = {}
        allowance, last = _CARRIED_AT_ONCE, self._file.last_id
        for code, (room, race, first) in list(self._saved.items()):
            if allowance > 0 and last - first > _CARRY_AFTER and code not in self.rooms:
                del self._saved[code]
                self.rooms[code], carried[race.id] = room, list(entries(race))
                allowance -= 100 + len(carried[race.id])
        waiting = len(self.moves)
        self.moves[:] = [entry for entry in self.moves if entry[0] not in carried]
        for moves in carried.values():
            self.moves += moves
        self.written -= len(self.moves) - waiting

    def recover(self) -> list[Room]:
        """The rooms as they were when it was opened, their races replayed move by move."""
        try:
            with store_errors(self._file.path):
                return self._recover()
        except msgspec.DecodeError as error:
            raise Damaged(self._file.path, error) from error

    def _recover(self) -> list[Room]:
        rooms, moves, firsts = {}, dict[str, list[Entry]](), dict[str, int]()
        for code, state, first in self._file.read("SELECT * FROM rooms").fetchall():
            try:
                rooms[code] = room = decode_room(state)
            except Exception:
                log.exception("a saved room is unreadable, and is dropped")
                self.rooms[code] = None
                continue
            if room.race:
                self._saved[code] = _Saved(room, room.race, first)
                moves[room.race.id], firsts[room.race.id] = [], first
        for id, batch in self._file.read("SELECT id, moves FROM batches ORDER BY id"):
            for entry in decode_batch(batch):
                if entry[0] in firsts and id >= firsts[entry[0]]:
                    moves[entry[0]].append(entry)
        for code, room in list(rooms.items()):
            try:
                if room.race:
                    replay(room.race, moves.pop(room.race.id))
            except Exception:
                log.exception("a saved race does not replay, and is dropped")
                self.rooms[code] = None
                del rooms[code]
        return list(rooms.values())

    def close(self) -> None:
        self._file.close()
