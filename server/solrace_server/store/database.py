"""What the stores need of a database. SQLite and PostgreSQL both give it, and take the same SQL.

That SQL marks its values with `?` or `:name`, and keeps to what both understand: `upsert` in
place of `REPLACE`, 0 and 1 for booleans, a name for each subquery, and no reliance on where NULL
sorts. Columns are INTEGER, REAL, TEXT or BLOB, and hold only that type; JSON is a BLOB.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

from solrace.errors import BadInput

JOURNAL_FILE, ARCHIVE_FILE = "journal.db", "archive.db"

Values = Sequence[Any] | Mapping[str, Any]


class StoreError(Exception):
    """A read or write failed. A write has happened in full or not at all."""


class Damaged(StoreError):
    """A file is not as it was written, so trying again will not help."""

    def __init__(self, path: Path | None, how: object) -> None:
        super().__init__(
            f"{path} is damaged ({how}); bring back a backup with 'solrace restore', "
            "or move the .db files out of its folder to start again with no history"
        )
        self.path, self.how = path, how


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...


class Sql(ABC):
    """One connection."""

    @abstractmethod
    def execute(self, sql: str, values: Values = ()) -> Rows: ...

    @abstractmethod
    def executemany(self, sql: str, rows: Iterable[Values]) -> None: ...

    def one(self, sql: str, *values: object) -> Any:
        return self.first(sql, values)

    def first(self, sql: str, values: Values) -> Any:
        return self.execute(sql, values).fetchone()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [value for (value,) in self.execute(sql, values)]

    @abstractmethod
    def create(self, statements: str) -> None:
        """Make tables and indexes."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """Every write is in one. It is on the disk once it ends. Others may wait, so be brief."""

    @abstractmethod
    def lock(self, *names: str, shared: Sequence[str] = ()) -> None:
        """Until the transaction ends, hold back any other that locks one of these names.

        Those that share a name do not hold each other back. Take all locks in one call.
        """

    @abstractmethod
    def in_use(self) -> AbstractContextManager[None]:
        """Goes round each piece of work. Checks the connection, and makes its errors ours."""

    def scrub(self) -> None:  # noqa: B027
        """Remove what is left of deleted rows from the files, if those are ours to rewrite."""

    @abstractmethod
    def close(self) -> None: ...


Migration = Callable[[Sql], None]
"""The step to a format from the one before."""


class Database(Protocol):
    """It can be sent to a worker process, which makes a connection of its own."""

    @property
    def threads(self) -> int:
        """How many connections it pays to use at once, for small reads."""

    def connect(self) -> Sql: ...

    def after_scrubbing(self) -> str:
        """What the operator must do, if anything, for the last traces of deleted rows to go."""


@cache
def upsert(table: str, key: str, others: str) -> str:
    """The statement that adds or replaces a row, given the columns of its key and then the rest."""
    marks = ", ".join("?" for _ in f"{key}, {others}".split(","))
    changes = ", ".join(f"{column} = excluded.{column}" for column in others.split(", "))
    return (
        f"INSERT INTO {table} ({key}, {others}) VALUES ({marks}) "
        f"ON CONFLICT ({key}) DO UPDATE SET {changes}"
    )


def require_driver() -> None:
    if not find_spec("psycopg"):
        raise BadInput("PostgreSQL needs an extra: in Solrace's folder, pip install '.[postgres]'")
