"""How commits reach the disk: what waits for it, and what a crash or a power cut leaves."""

import asyncio
import os
import resource
import sqlite3
import threading
from contextlib import closing

import pytest
from filelock import FileLock

from solrace import protocol as p
from solrace.settings import Settings
from solrace_server.logic.policies import Hosted
from solrace_server.logic.policies.base import Timing
from solrace_server.logic.room import Room
from solrace_server.store import archive_schema, sqlite
from solrace_server.store.accounts import Accounts
from solrace_server.store.commit_log import log_files
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE, StoreError
from solrace_server.store.journal import Journal
from tests.server.files import after_a_crash
from tests.serving import play, serving
from tests.trials import tools

pytestmark = pytest.mark.sqlite_only

NAMES = "ann", "bob", "cat", "dan"


def open_rooms(journal, *codes):
    for code in codes:
        journal.rooms[code] = Room(code, Hosted(), Settings(), Timing(), 0)
        journal.commit(0)


def saved(path):
    with closing(Journal(path)) as journal:
        return tuple(sorted(room.code for room in journal.recover()))


async def test_moves_and_names_are_answered_while_a_sync_hangs(venue, monkeypatch):
    file, began, may_end = venue.server.journal._file, threading.Event(), threading.Event()
    store = file._store

    def slow_store(commits):
        began.set()
        may_end.wait()
        store(commits)

    monkeypatch.setattr(file, "_store", slow_store)
    venue.stack.callback(may_end.set)
    (ann,) = await venue.race("ann")
    syncing = asyncio.create_task(venue.server.journal.sync())
    await tools.eventually(began.is_set)
    await play(ann, ["t1-c", "t2-c"])
    await venue.connect("bob")
    with pytest.raises(p.Rejected, match="looks too much like bob"):
        await venue.connect("b0b")

    with closing(Journal(after_a_crash(file.path))) as crashed:
        (room,) = crashed.recover()
        assert room.race.runs[0].moves == 2
    may_end.set()
    assert await syncing


async def test_one_connection_writes_and_never_on_the_event_loop(tmp_path, monkeypatch):
    writers = set()

    def traced(path):
        def note(statement):
            if not statement.lstrip().startswith("SELECT"):
                writers.add((id(db), threading.current_thread()))

        db = connect(path)
        if path.name == JOURNAL_FILE:
            db.set_trace_callback(note)
        return db

    connect = sqlite.connect
    monkeypatch.setattr(sqlite, "connect", traced)
    async with serving(tmp_path) as venue:
        writers.clear()
        (ann,) = await venue.race("ann")
        for move in "t1-c", "t2-c":
            await play(ann, [move])
            await venue.server.journal.sync()
        ((_, thread),) = writers
        assert thread is not threading.current_thread()


async def test_processes_that_share_an_archive_take_turns(tmp_path):
    path = tmp_path / ARCHIVE_FILE
    with closing(Accounts(sqlite.SqliteFile(path, archive_schema.MIGRATIONS))) as accounts:
        with FileLock(f"{path}.lock"):
            call = asyncio.ensure_future(accounts.ban("name:ann"))
            assert not (await asyncio.wait([call], timeout=0.1))[0]
        await call


def test_syncs_are_full_ones():
    with closing(sqlite.open_database(None, [])) as db:
        settings = [
            db.execute(f"PRAGMA {each}").fetchone() for each in ("fullfsync", "synchronous")
        ]
    assert settings == [(1,), (2,)]


async def test_a_log_cut_anywhere_gives_back_the_first_commits(tmp_path):
    """As a power cut may leave it: shorter, or with zeros at its end."""
    path, seen = tmp_path / JOURNAL_FILE, set()
    with closing(Journal(path)) as journal:
        open_rooms(journal, "ann")
        await journal.sync()
        open_rooms(journal, "bob", "cat", "dan")
        whole = log_files(path)[1].stat().st_size
        for size in *range(0, whole, 131), whole:
            log = log_files(copy := after_a_crash(path))[1]
            os.truncate(log, size)
            os.truncate(log, size if size % 2 else whole)
            seen.add(saved(copy))
    assert seen == {NAMES[:n] for n in (1, 2, 3, 4)}


def test_commits_beyond_a_gap_never_come_back(tmp_path):
    path = tmp_path / JOURNAL_FILE
    with closing(Journal(path)) as journal:
        open_rooms(journal, "ann")
        journal._file._log.swap()
        open_rooms(journal, "bob")
        log_files(copy := after_a_crash(path))[0].write_bytes(b"")
    with closing(Journal(copy)) as journal:
        open_rooms(journal, "cat")
        assert saved(after_a_crash(copy)) == ("cat",)


def test_a_write_that_is_cut_short_does_not_hide_later_commits(tmp_path):
    path, limits = tmp_path / JOURNAL_FILE, resource.getrlimit(resource.RLIMIT_FSIZE)
    with closing(Journal(path)) as journal:
        open_rooms(journal, "ann")
        resource.setrlimit(
            resource.RLIMIT_FSIZE, (log_files(path)[0].stat().st_size + 9, limits[1])
        )
        try:
            with pytest.raises(StoreError, match="too large"):
                open_rooms(journal, "bob")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        open_rooms(journal, "cat")
        assert saved(after_a_crash(path)) == ("ann", "bob", "cat")


async def test_while_syncs_fail_commits_do_and_nothing_is_lost(tmp_path):
    path = tmp_path / JOURNAL_FILE
    with closing(Journal(path)) as journal, closing(sqlite3.connect(path)) as other:
        journal._file._writer.execute("PRAGMA busy_timeout = 0")
        open_rooms(journal, "ann")
        other.execute("BEGIN IMMEDIATE")
        for _ in range(3):
            assert not await journal.sync()
        with pytest.raises(StoreError, match="locked"):
            open_rooms(journal, "bob")
        other.rollback()
        assert saved(after_a_crash(path)) == ("ann",)
        assert await journal.sync()
        open_rooms(journal, "cat")
        assert saved(after_a_crash(path)) == ("ann", "bob", "cat")
    assert saved(path) == ("ann", "bob", "cat")
    assert not any(log.stat().st_size for log in log_files(path))
