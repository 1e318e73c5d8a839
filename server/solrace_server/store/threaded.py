"""A database whose every call runs on a thread of its own, away from the event loop."""

import asyncio
import sqlite3
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from solrace_server.store.database import Migration, StoreError, open_database

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Store = TypeVar("_Store", bound="ThreadedDatabase")


class ThreadedDatabase:
    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self._db = open_database(path, migrations, sync="FULL")
        self.thread = ThreadPoolExecutor(1, path.stem)

    def close(self) -> None:
        self.thread.shutdown()
        self._db.close()


def on_thread(
    method: Callable[Concatenate[_Store, _P], _T],
) -> Callable[Concatenate[_Store, _P], Coroutine[Any, Any, _T]]:
    @wraps(method)
    async def call(store: _Store, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return await asyncio.wrap_future(store.thread.submit(method, store, *args, **kwargs))
        except sqlite3.Error as error:
            raise StoreError(error) from error

    return call
