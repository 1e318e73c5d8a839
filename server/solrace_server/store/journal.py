"""Rooms as they stand, the moves made in them, and who owns which name."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec

from solrace_server.logic.race import Race
from solrace_server.logic.room import Room
from solrace_server.store.database import StoreError, open_database
from solrace_server.store.journal_schema import MIGRATIONS
from solrace_server.store.saved_rooms import (
    Entry,
    decode_batch,
    decode_room,
    encode,
    entries,
    replay,
)

log = logging.getLogger(__name__)

_LONG_LOG_PAGES = 8192
_CARRY_AFTER = 100_000
"""Batches. With this many behind it, a race's moves are written afresh so that those can go."""
_CARRIED_AT_ONCE = 5000
_ADD_BATCH = "INSERT INTO batches VALUES (?, ?, ?)"


class _Saved(NamedTuple):
    room: Room
    race: Race
    first_batch: int
    """The race's moves are in this batch and later ones."""


class Journal:
    """Changes gather in `moves` and `rooms` until `commit` writes them all at once."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._db = open_database(path, MIGRATIONS, sync="NORMAL")
        self._db.execute("PRAGMA wal_autocheckpoint = 0")  # It would wait for the disk; see `tidy`.
        self._db.execute("PRAGMA cache_size = -512")
        last = self._db.execute("SELECT id, clock FROM batches ORDER BY id DESC LIMIT 1").fetchone()
        self._batch: int = last[0] if last else 0
        self.clock: int = last[1] if last else 0
        self.moves: list[Entry] = []
        self.rooms: dict[str, Room | None] = {}
        """Rooms that have changed; None for one that has closed."""
        self.written = 0
        self.on_unwritable: Callable[[str], None] = lambda code: None
        """Told of a room that cannot be encoded, which it must close."""
        self._saved: dict[str, _Saved] = {}

    def commit(self, now: int) -> None:
        """Write what has gathered, with the time. A failure leaves it all still to write."""
        batch = self._batch + 1, now, encode(self.moves)
        try:
            if self.rooms:
                with self._db:
                    self._db.execute("BEGIN")
                    self._db.execute(_ADD_BATCH, batch)
                    for code, room in self.rooms.items():
                        self._write_room(code, room)
                self.rooms.clear()
            else:
                self._db.execute(_ADD_BATCH, batch)
        except sqlite3.Error as error:
            raise StoreError(error) from error
        self._batch += 1
        self.written += len(self.moves)
        self.moves.clear()

    def _write_room(self, code: str, room: Room | None) -> None:
        saved, first = self._saved.pop(code, None), None
        try:
            state = encode(room)
        except Exception:  # It must not hold up every other room's messages.
            self.on_unwritable(code)
            room = None
        if room is None:
            self._db.execute("DELETE FROM rooms WHERE code = ?", (code,))
            return
        if room.race:
            first = saved.first_batch if saved and saved.race is room.race else self._batch + 1
            self._saved[code] = _Saved(room, room.race, first)
        self._db.execute("REPLACE INTO rooms VALUES (?, ?, ?)", (code, state, first))

    def carry_forward(self) -> None:
        """Have the next commit repeat the moves of the oldest races.

        Otherwise one long race would keep, and recovery would read, all that was played beside it.
        """
        carried: dict[str, list[Entry]] = {}
        allowance = _CARRIED_AT_ONCE
        for code, (room, race, first) in list(self._saved.items()):
            if allowance > 0 and self._batch - first > _CARRY_AFTER and code not in self.rooms:
                del self._saved[code]
                self.rooms[code], carried[race.id] = room, list(entries(race))
                allowance -= 100 + len(carried[race.id])
        waiting = len(self.moves)
        self.moves[:] = [entry for entry in self.moves if entry[0] not in carried]
        for moves in carried.values():
            self.moves += moves
        self.written -= len(self.moves) - waiting

    def recover(self) -> list[Room]:
        """The rooms as they were at the last commit, their races replayed move by move."""
        try:
            return self._recover()
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise StoreError(error) from error

    def _recover(self) -> list[Room]:
        rooms, moves, firsts = {}, dict[str, list[Entry]](), dict[str, int]()
        for code, state, first in self._db.execute("SELECT * FROM rooms").fetchall():
            try:
                rooms[code] = room = decode_room(state)
            except Exception:
                log.exception("a saved room is unreadable, and is dropped")
                self.rooms[code] = None
                continue
            if room.race:
                self._saved[code] = _Saved(room, room.race, first)
                moves[room.race.id], firsts[room.race.id] = [], first
        batches = "SELECT id, moves FROM batches WHERE id >= ?"
        for id, batch in self._db.execute(batches, (self._oldest(),)):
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

    def _oldest(self) -> int:
        return min((saved.first_batch for saved in self._saved.values()), default=self._batch)

    async def tidy(self) -> None:
        """Drop batches that no race needs, and fold SQLite's log into the file."""
        try:
            if not self.rooms:  # Until they are written, the file may need more than we think.
                # A bounded bite, since this holds up the event loop.
                self._db.execute(
                    "DELETE FROM batches WHERE id < min(?, 2000 + (SELECT min(id) FROM batches))",
                    (min(self._oldest(), self._batch),),
                )
            if self._path and await asyncio.to_thread(self._checkpoint) > _LONG_LOG_PAGES:
                # The log starts over only if it is folded with no write in between.
                await asyncio.to_thread(self._checkpoint)
                self._db.execute("PRAGMA wal_checkpoint")
        except sqlite3.Error as error:
            raise StoreError(error) from error

    def _checkpoint(self) -> int:
        assert self._path
        with closing(sqlite3.connect(self._path)) as db:
            return int(db.execute("PRAGMA wal_checkpoint").fetchone()[1])

    def close(self) -> None:
        self._db.close()

    # Names and bans. Each change is written at once.

    def owner(self, key: str) -> bytes | None:
        rows = self._run("SELECT token FROM names WHERE key = ?", key).fetchone()
        return bytes(rows[0]) if rows else None

    def claim(self, key: str, token: bytes) -> None:
        self._run("INSERT INTO names VALUES (?, ?)", key, token)

    def free(self, key: str) -> bool:
        return self._run("DELETE FROM names WHERE key = ?", key).rowcount > 0

    def bans(self) -> set[str]:
        return {banned for (banned,) in self._run("SELECT banned FROM bans")}

    def ban(self, banned: str) -> None:
        self._run("REPLACE INTO bans VALUES (?)", banned)

    def unban(self, banned: str) -> None:
        self._run("DELETE FROM bans WHERE banned = ?", banned)

    def _run(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(sql, values)
        except sqlite3.Error as error:
            raise StoreError(error) from error
