"""The journal in a data folder: rooms as they stand, and the moves made in them."""

from pathlib import Path

import msgspec

from solrace_server.logic.room import Room
from solrace_server.store.database import Damaged
from solrace_server.store.journal_buffer import JournalBuffer, Saved
from solrace_server.store.journal_file import JournalFile
from solrace_server.store.saved_rooms import encode, recover
from solrace_server.store.sqlite import store_errors


class Journal(JournalBuffer):
    def __init__(self, path: Path | None) -> None:
        self._file = JournalFile(path)
        super().__init__(self._file.last_id)
        self.file, self.clock = self._file.file, self._file.last_clock

    def commit(self, now: int) -> None:
        """Write what has gathered, with the time. A failure leaves it all still to write."""
        self._file.append(now, encode(self.moves), self._changes() if self.rooms else [])
        self._end_batch()

    async def sync(self) -> bool:
        """Make what is committed safe from a power cut, and drop the batches that no race needs.

        After a failure, commits fail too, until a sync succeeds.
        """
        await self._file.sync()
        return not self._file.failure

    async def scrub(self) -> None:
        await self._file.scrub()

    def recover(self) -> list[Room]:
        """The rooms as they were when it was opened."""
        try:
            with store_errors(self._file.path):
                rows = self._file.read("SELECT code, state, first_batch FROM rooms").fetchall()
                rooms = recover(rows, self._file.read("SELECT id, moves FROM batches ORDER BY id"))
        except msgspec.DecodeError as error:
            raise Damaged(self._file.path, error) from error
        for code, _, first in rows:
            if not (room := rooms.get(code)):
                self.rooms[code] = None
            elif room.race:
                self._saved[code] = Saved(room, room.race, first)
        return list(rooms.values())

    def close(self) -> None:
        self._file.close()
