"""A store's queries run on threads of its own, away from the event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from solrace_server.store.database import Damaged, Database, Sql, StoreError

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Store = TypeVar("_Store", bound="Store")


class Store:
    """With one thread, calls are carried out in the order in which they were made."""

    def __init__(self, database: Database, threads: int = 1) -> None:
        self.database = database
        self.failing: set[object] = set()
        """The methods whose last call failed."""
        self.damage: Damaged | None = None
        self._threads = ThreadPoolExecutor(threads, type(self).__name__.lower())
        self._connections: dict[int, Sql] = {}

    def submit(self, work: Callable[[Sql], _T]) -> Future[_T]:
        return self._threads.submit(self._run, work)

    async def run(self, work: Callable[[Sql], _T]) -> _T:
        try:
            return await asyncio.wrap_future(self.submit(work))
        except Damaged as damage:
            self.damage = damage
            raise

    def _run(self, work: Callable[[Sql], _T]) -> _T:
        if not (db := self._connections.get(thread := threading.get_ident())):
            db = self._connections[thread] = self.database.connect()
        with db.in_use():
            return work(db)

    def close(self) -> None:
        self._threads.shutdown()
        for db in self._connections.values():
            db.close()


def reads(
    method: Callable[Concatenate[_Store, Sql, _P], _T],
) -> Callable[Concatenate[_Store, _P], Coroutine[Any, Any, _T]]:
    """Runs a method on its store's thread, and gives it the connection."""

    @wraps(method)
    async def call(store: _Store, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            result = await store.run(lambda db: method(store, db, *args, **kwargs))
        except StoreError:
            store.failing.add(call)
            raise
        store.failing.discard(call)
        return result

    return call


def writes(
    method: Callable[Concatenate[_Store, Sql, _P], _T],
) -> Callable[Concatenate[_Store, _P], Coroutine[Any, Any, _T]]:
    """Like `reads`, in one transaction."""

    @wraps(method)
    def in_transaction(store: _Store, db: Sql, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        with db.transaction():
            return method(store, db, *args, **kwargs)

    return reads(in_transaction)
