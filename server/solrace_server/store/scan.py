"""Looks for damage in the background, so that start-up does not have to read all of history."""

import asyncio
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from solrace_server.store.sqlite import check_pages, connect, store_errors


async def scan(path: Path) -> None:
    """Raises `Damaged`. It only reads, so it holds up no write."""
    with store_errors(path):
        db = connect(path)
        db.execute("PRAGMA cache_size = -512")

    def read_all() -> None:
        with closing(db):
            check_pages(db, path, indexes=False)

    try:
        await asyncio.to_thread(read_all)
    except asyncio.CancelledError:
        with suppress(sqlite3.ProgrammingError):  # It has just finished.
            db.interrupt()
        raise
