"""Rooms as they stand, the moves made in them, and who owns which name."""

import asyncio
import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from solrace_server.logic.race import Race, Terms
from solrace_server.logic.room import Room
from solrace_server.store.database import StoreError, open_database

log = logging.getLogger(__name__)

MIGRATIONS = (
    """
    CREATE TABLE batches (id INTEGER PRIMARY KEY, clock INTEGER NOT NULL, moves BLOB NOT NULL);
    CREATE TABLE rooms (code TEXT PRIMARY KEY, state BLOB NOT NULL, first_batch INTEGER);
    CREATE TABLE names (key TEXT PRIMARY KEY, token BLOB NOT NULL) WITHOUT ROWID;
    CREATE TABLE bans (banned TEXT PRIMARY KEY) WITHOUT ROWID
    """,
)

Entry = tuple[str, int, int, str, int]
"""A race's id, a seat, the move's number, the move, and the race's clock."""

_LONG_LOG_PAGES = 8192
_ADD_BATCH = "INSERT INTO batches VALUES (?, ?, ?)"


def _race_from(kind: type, terms: Any) -> Race:
    return Race(msgspec.convert(terms, Terms))


_encode = msgspec.msgpack.Encoder(enc_hook=lambda race: race.terms).encode
_decode_room = msgspec.msgpack.Decoder(Room, dec_hook=_race_from).decode
_decode_batch = msgspec.msgpack.Decoder(list[Entry]).decode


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
        self._first_batches: dict[str, tuple[str, int]] = {}
        """For each room with a race: its id, and the first batch that can hold its moves."""

    def commit(self, now: int) -> None:
        """Write what has gathered, with the time. A failure leaves it all still to write."""
        batch = self._batch + 1, now, _encode(self.moves)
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
        race, first = self._first_batches.pop(code, ("", None))
        if room is None:
            self._db.execute("DELETE FROM rooms WHERE code = ?", (code,))
            return
        if room.race:
            first = first if first and race == room.race.id else self._batch + 1
            self._first_batches[code] = room.race.id, first
        row = code, _encode(room), first if room.race else None
        self._db.execute("REPLACE INTO rooms VALUES (?, ?, ?)", row)

    def recover(self) -> list[Room]:
        """The rooms as they were at the last commit, their races replayed move by move."""
        rooms, moves = {}, dict[str, list[Entry]]()
        for code, state, first in self._db.execute("SELECT * FROM rooms").fetchall():
            try:
                rooms[code] = room = _decode_room(state)
            except ValueError:
                log.exception("a saved room is unreadable, and is dropped")
                self.rooms[code] = None
                continue
            if room.race:
                self._first_batches[code], moves[room.race.id] = (room.race.id, first), []
        for (batch,) in self._db.execute(
            "SELECT moves FROM batches WHERE id >= ?", (self._oldest(),)
        ):
            for entry in _decode_batch(batch):
                if entry[0] in moves:
                    moves[entry[0]].append(entry)
        for code, room in list(rooms.items()):
            try:
                if room.race:
                    _replay(room.race, moves.pop(room.race.id))
            except ValueError:
                log.exception("a saved race does not replay, and is dropped")
                self.rooms[code] = None
                del rooms[code]
        return list(rooms.values())

    def _oldest(self) -> int:
        return min((first for _, first in self._first_batches.values()), default=self._batch)

    async def tidy(self) -> None:
        """Drop batches that no race needs, and fold SQLite's log into the file."""
        try:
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


def _replay(race: Race, entries: list[Entry]) -> None:
    parse = race.rules.notation.parse
    for _, seat, number, move, ms in entries:
        race.replay(seat, parse(move), ms)
        race.seats[seat].last = max(number, race.seats[seat].last)
    race.restore_stops()
