"""Looking into a server's files, harming them, and asking the server how it is."""

import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.e2e.outside import get

PAGE = 4096


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def after_a_crash(journal):
    """A copy of an open journal, as `kill -9` would leave it. No sync may be under way."""
    folder = Path(tempfile.mkdtemp(dir=journal.parent))
    for path in journal.parent.glob(f"{journal.name}*"):
        shutil.copy(path, folder)
    return folder / journal.name


def zero_page(path, page):
    """By its number from 1, or the first page of a table."""
    if isinstance(page, str):
        ((page,),) = sql(path, "SELECT rootpage FROM sqlite_master WHERE name = ?", page)
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.db")}


async def health(venue):
    """The status and text of /healthz, and the metric."""
    status, text, _ = await get(venue.port)
    _, metrics, _ = await get(venue.server.metrics_port, "/metrics")
    return status, text, int(re.search(r"(?m)^solrace_store_failing (\d)", metrics)[1])
