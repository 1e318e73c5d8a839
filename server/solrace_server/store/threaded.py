"""A database whose every call runs on a thread of its own, away from the event loop."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from filelock import FileLock

from solrace_server.store.database import (
    Damaged,
    Migration,
    OpenFile,
    StoreError,
    open_database,
    store_errors,
)

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Store = TypeVar("_Store", bound="ThreadedDatabase")


class ThreadedDatabase:
    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self.path = path
        # A player's `play` and `host` share one file. Before SQLite 3.51.3, a checkpoint in one
        # process that overlaps a write in another can lose that write, so their calls take turns.
        self.lock = FileLock(f"{path}.lock", timeout=30)
        with store_errors(path), self.lock:
            self._db = open_database(path, migrations)
            self.file = OpenFile(path)
        self.thread = ThreadPoolExecutor(1, path.stem)
        self.failing: set[object] = set()
        """The methods whose last call failed."""
        self.damage: Damaged | None = None

    def close(self) -> None:
        self.thread.shutdown()
        self._db.close()


def on_thread(
    method: Callable[Concatenate[_Store, _P], _T],
) -> Callable[Concatenate[_Store, _P], Coroutine[Any, Any, _T]]:
    def in_turn(store: _Store, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        with store_errors(store.path), store.lock:
            store.file.check()
            return method(store, *args, **kwargs)

    @wraps(method)
    async def call(store: _Store, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            result = await asyncio.wrap_future(store.thread.submit(in_turn, store, *args, **kwargs))
        except StoreError as error:
            store.failing.add(call)
            if isinstance(error, Damaged):
                store.damage = error
            raise
        store.failing.discard(call)
        return result

    return call
