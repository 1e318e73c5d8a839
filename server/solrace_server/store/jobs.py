"""Work that a correction leaves to do. It goes on in a worker process, in short transactions.

A job is a row, which is added in the same transaction as its cause and deleted when it is done.
It can be started again from the top at any time, on any server. Whoever starts it takes the turn,
and anybody who had the turn before can write nothing more.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from solrace_server.store.database import Database, Sql, StoreError, upsert

_REST_SECONDS = 0.008
"""Between transactions. A server that waits for SQLite's lock tries it every 5 ms."""


class _TakenOver(Exception):
    pass


def add_job(db: Sql, name: str) -> None:
    """If it is under way, it must start again, to see what has just changed."""
    db.execute(upsert("jobs", "name", "turn, steps"), (name, 0, 0))


def take_turn(db: Sql, name: str) -> int | None:
    """None if the job is done."""
    number = 1 + secrets.randbits(62)
    taken = db.execute("UPDATE jobs SET turn = ?, steps = steps + 1 WHERE name = ?", (number, name))
    return number if taken.rowcount else None


class Turn:
    def __init__(self, db: Sql, job: str, number: int) -> None:
        self.db, self.job, self._number = db, job, number
        self._last_step = time.monotonic()

    @property
    def is_quiet(self) -> bool:
        """Whether it should take a step soon, to show other servers that it is alive."""
        return time.monotonic() > self._last_step + 1

    @contextmanager
    def step(self, *locks: str) -> Iterator[None]:
        """A transaction."""
        time.sleep(max(0, self._last_step + _REST_SECONDS - time.monotonic()))
        with self.db.transaction():
            self.db.lock(*locks)
            sql = "UPDATE jobs SET steps = steps + 1 WHERE name = ? AND turn = ?"
            if not self.db.execute(sql, (self.job, self._number)).rowcount:
                raise _TakenOver
            yield
        self._last_step = time.monotonic()

    def finish(self) -> None:
        """Call it in the last step."""
        self.db.execute("DELETE FROM jobs WHERE name = ?", (self.job,))


def carry_out(database: Database, job: str, number: int, work: Callable[[Turn], None]) -> str:
    """For a worker process. Gives the database's error, if it had one."""
    try:
        with closing(database.connect()) as db, db.in_use(), suppress(_TakenOver):
            work(Turn(db, job, number))
    except StoreError as error:
        return str(error)
    return ""
