"""Looks for damage in the background, so that start-up does not have to read all of history."""

import asyncio
from contextlib import closing
from pathlib import Path
from threading import Event

from solrace_server.store.database import check_pages, connect, store_errors


async def scan(path: Path) -> None:
    """Raises `Damaged`. It only reads, so it holds up no write."""
    cancelled = Event()

    def read_all() -> None:
        with store_errors(path), closing(connect(path)) as db:
            db.execute("PRAGMA cache_size = -512")
            db.set_progress_handler(cancelled.is_set, 100_000)
            check_pages(db, path, indexes=False)

    try:
        await asyncio.to_thread(read_all)
    finally:
        cancelled.set()
