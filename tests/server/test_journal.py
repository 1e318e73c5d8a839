"""How commits reach the disk: what waits for it, and what a crash or a power cut leaves."""

import asyncio
import os
import resource
import sqlite3
import threading
from contextlib import closing

import pytest

from solrace import protocol as p
from solrace_server.store import database, journal_file
from solrace_server.store.archive import Archive
from solrace_server.store.commit_log import log_files
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE, StoreError
from solrace_server.store.journal import Journal
from tests.server.files import after_a_crash
from tests.serving import play, serving
from tests.trials import tools

NAMES = "ann", "bob", "cat", "dan"


def claim(journal, *names):
    for name in names:
        journal.names.claim(name, b"token")
        journal.commit(0)


def owned(path):
    with closing(Journal(path)) as journal:
        return tuple(name for name in NAMES if journal.names.owner(name))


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
        assert (room.race.runs[0].moves, bool(crashed.names.owner("bob"))) == (2, True)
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

    connect = database.connect
    for module in database, journal_file:
        monkeypatch.setattr(module, "connect", traced)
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
    with closing(Archive(path)) as one, closing(Archive(path)) as other:
        with one.lock:
            call = asyncio.ensure_future(other.stats("ann"))
            assert not (await asyncio.wait([call], timeout=0.1))[0]
        await call


def test_syncs_are_full_ones():
    with closing(database.open_database(None, [])) as db:
        settings = [
            db.execute(f"PRAGMA {each}").fetchone() for each in ("fullfsync", "synchronous")
        ]
    assert settings == [(1,), (2,)]


async def test_a_log_cut_anywhere_gives_back_the_first_commits(tmp_path):
    """As a power cut may leave it: shorter, or with zeros at its end."""
    path, seen = tmp_path / JOURNAL_FILE, set()
    with closing(Journal(path)) as journal:
        claim(journal, "ann")
        await journal.sync()
        claim(journal, "bob", "cat", "dan")
        whole = log_files(path)[1].stat().st_size
        for size in *range(0, whole, 13), whole:
            log = log_files(copy := after_a_crash(path))[1]
            os.truncate(log, size)
            os.truncate(log, size if size % 2 else whole)
            seen.add(owned(copy))
    assert seen == {NAMES[:n] for n in (1, 2, 3, 4)}


def test_commits_beyond_a_gap_never_come_back(tmp_path):
    path = tmp_path / JOURNAL_FILE
    with closing(Journal(path)) as journal:
        claim(journal, "ann")
        journal._file._log.swap()
        claim(journal, "bob")
        log_files(copy := after_a_crash(path))[0].write_bytes(b"")
    with closing(Journal(copy)) as journal:
        claim(journal, "cat")
        assert owned(after_a_crash(copy)) == ("cat",)


def test_a_write_that_is_cut_short_does_not_hide_later_commits(tmp_path):
    path, limits = tmp_path / JOURNAL_FILE, resource.getrlimit(resource.RLIMIT_FSIZE)
    with closing(Journal(path)) as journal:
        claim(journal, "ann")
        resource.setrlimit(
            resource.RLIMIT_FSIZE, (log_files(path)[0].stat().st_size + 9, limits[1])
        )
        try:
            with pytest.raises(StoreError, match="too large"):
                claim(journal, "bob")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        claim(journal, "cat")
        assert owned(after_a_crash(path)) == ("ann", "bob", "cat")


async def test_while_syncs_fail_commits_do_and_nothing_is_lost(tmp_path):
    path = tmp_path / JOURNAL_FILE
    with closing(Journal(path)) as journal, closing(sqlite3.connect(path)) as other:
        journal._file._writer.execute("PRAGMA busy_timeout = 0")
        claim(journal, "ann")
        other.execute("BEGIN IMMEDIATE")
        for _ in range(3):
            assert not await journal.sync()
        with pytest.raises(StoreError, match="locked"):
            claim(journal, "bob")
        other.rollback()
        assert owned(after_a_crash(path)) == ("ann",)
        assert await journal.sync()
        claim(journal, "cat")
        assert owned(after_a_crash(path)) == ("ann", "bob", "cat")
    assert owned(path) == ("ann", "bob", "cat")
    assert not any(log.stat().st_size for log in log_files(path))
