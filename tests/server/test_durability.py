"""What outlasts a restart, a failing disk and a fault in one race."""

import asyncio
import gc
import random
import resource
import subprocess
import weakref
from contextlib import AsyncExitStack, closing

import pytest

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.session import Unreachable
from solrace_server.store import journal_buffer
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE, StoreError
from solrace_server.store.journal import Journal
from solrace_server.store.sqlite import open_database
from tests.server.files import after_a_crash, health, sql
from tests.serving import SOLRACE, Venue, play, reach, serving, start
from tests.trials import tools
from tests.trials.state import room_state


async def finish(*racers):
    for racer in racers:
        racer.send(p.GiveUp())
    await reach("results", *racers)


async def resume(venue, old):
    session = await venue.connect(old.name)
    assert session.seats == [old.lobby.code]
    await session.enter(p.Join(old.lobby.code))
    return session


@pytest.mark.both_databases
async def test_every_phase_comes_back_after_a_restart(tmp_path):
    async with serving(tmp_path) as venue:
        (running,) = await venue.race("running", games=("klondike",))
        await play(running, ["d", "d", "u"])
        (done,) = await venue.race("done")
        await finish(done)
    async with serving(tmp_path, countdown=600) as venue:
        waiting, _ = await venue.lobby("waiting", "friend", score="moves")
        waiting.send(p.Ready())
        await waiting.until(lambda: waiting.lobby.racers[0].ready)
        (counting,) = await venue.lobby("counting")
        counting.send(p.Start())
        await reach("countdown", counting)

    async with serving(tmp_path) as venue:
        lobby = (await resume(venue, waiting)).lobby
        assert (lobby.phase, lobby.host, lobby.settings.score) == ("lobby", "waiting", "moves")
        assert [(r.name, r.ready) for r in lobby.racers] == [("waiting", True), ("friend", False)]
        lobby = (await resume(venue, counting)).lobby
        assert lobby.phase == "countdown" and 500_000 < lobby.due <= counting.lobby.due
        again = await resume(venue, running)
        assert (again.hand.position, again.hand.moves) == (running.hand.position, 3)
        await play(again, ["u"])
        assert again.hand.confirmed.moves == 4
        again = await resume(venue, done)
        assert again.race.results == done.race.results
        await start(again)


@tools.linux_only
@pytest.mark.both_databases
async def test_sigterm_is_graceful_and_clients_resume_by_themselves(tmp_path):
    async with AsyncExitStack() as stack:
        port = stack.enter_context(tools.reserved_port())
        server = stack.enter_context(tools.serve(tmp_path, port))
        (ann,) = await Venue(stack, port).race("ann")
        await play(ann, ["t1-c"])
        server.process.terminate()
        assert await asyncio.to_thread(server.wait) == 0
        tools.check_log(server)
        assert "stopped" in server.log[-1] and not (tmp_path / "admin.key").exists()

        await ann.until(lambda: not ann.connected)
        ann.hand.play("t2-c")
        stack.enter_context(tools.serve(tmp_path, port))
        await ann.until(lambda: ann.hand.settled)
        assert ann.hand.confirmed.moves == 2


@tools.linux_only
@pytest.mark.parametrize("killed", [False, True], ids=["it clears", "the server dies first"])
@pytest.mark.sqlite_only
async def test_a_failed_write_is_never_acknowledged(tmp_path, killed):
    def allow_files_of(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    async with AsyncExitStack() as stack:
        port = stack.enter_context(tools.reserved_port())
        server, venue = stack.enter_context(tools.serve(tmp_path, port)), Venue(stack, port)
        (ann,) = await venue.race("ann")
        await play(ann, ["t1-c"])
        allow_files_of(0)
        ann.hand.play("t2-c")
        await ann.until(lambda: not ann.connected)
        assert not ann.hand.settled
        with pytest.raises(Unreachable, match="cannot write to its disk"):
            await venue.connect("bob")
        await tools.eventually(lambda: "cannot write the journal" in "".join(server.log))

        if killed:
            server.kill()
            stack.enter_context(tools.serve(tmp_path, port))
        else:
            allow_files_of(resource.RLIM_INFINITY)
        await play(ann, ["t3-c"])
        await finish(ann)
        record = await tools.verified_record(ann, ann.race.info.id)
        assert [timed.move for timed in record.boards[0].moves] == ["t1-c", "t2-c", "t3-c"]


@pytest.mark.sqlite_only
async def test_results_are_not_told_until_they_are_stored(tmp_path, caplog):
    async with serving(tmp_path / "server", metrics_port=0) as venue:
        archive = tmp_path / "server" / ARCHIVE_FILE
        (ann,) = await venue.race("ann")
        sql(
            archive,
            "CREATE TRIGGER no BEFORE INSERT ON races BEGIN SELECT raise(FAIL, 'full'); END",
        )
        ann.send(p.GiveUp())
        await tools.eventually(lambda: "cannot store the result" in caplog.text)
        assert (await ann.ask(p.GetStats("ann"), p.Forms)).forms == []
        assert not ann.race.results
        assert await health(venue) == (
            503,
            "The server cannot store results; its log says why\n",
            1,
        )

        sql(archive, "DROP TRIGGER no")
        await reach("results", ann)
        assert (await ann.ask(p.GetStats("ann"), p.Forms)).forms[0].races == 1
        assert await health(venue) == (200, "ok\n", 0)


@pytest.mark.sqlite_only
async def test_a_stored_race_is_not_reopened_by_a_journal_that_lost_its_end(tmp_path):
    """As after a power cut, which the archive outlasts and the journal may not."""
    async with serving(tmp_path) as venue:
        (ann,) = await venue.race("ann")
        await venue.server.journal.sync()
        (running,) = sql(tmp_path / JOURNAL_FILE, "SELECT state FROM rooms")
        await finish(ann)
    sql(tmp_path / JOURNAL_FILE, "UPDATE rooms SET state = ?", *running)
    async with serving(tmp_path) as venue:
        again = await venue.connect("ann")
        assert again.seats == []
        await tools.verified_record(again, ann.race.info.id)


@pytest.mark.sqlite_only
async def test_a_second_server_on_the_folder_is_refused(venue, tmp_path):
    command = [*SOLRACE, "serve", "--port", "0", "--data", tmp_path / "server"]
    second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1
    assert second.stderr.startswith("Another server is using") and second.stderr.count("\n") == 1
    await venue.race("ann")


@pytest.mark.parametrize("name", [JOURNAL_FILE, ARCHIVE_FILE])
@pytest.mark.sqlite_only
async def test_a_newer_or_foreign_database_is_refused_and_left_alone(tmp_path, name):
    async with serving(tmp_path):
        pass
    sql(tmp_path / name, "PRAGMA user_version = 99")
    for content, why in (
        ((tmp_path / name).read_bytes(), "newer Solrace"),
        (b"?" * 999, "is damaged"),
    ):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(BadInput, match=f"{name}.* {why}"):
            async with serving(tmp_path):
                pass
        assert (tmp_path / name).read_bytes() == content


def test_migrations_run_once_each_and_all_or_not_at_all(tmp_path):
    def step(statements):
        return lambda db: db.create(statements)

    path, steps = tmp_path / "test.db", [step("CREATE TABLE t (a); INSERT INTO t VALUES (1)")]
    open_database(path, steps).close()
    steps.append(step("ALTER TABLE t ADD b DEFAULT 2"))
    with pytest.raises(StoreError, match="no such table"):
        open_database(path, [*steps, step("DROP TABLE missing")])
    assert (sql(path, "SELECT * FROM t"), sql(path, "PRAGMA user_version")) == ([(1,)], [(1,)])
    for _ in range(2):
        open_database(path, steps).close()
        assert sql(path, "SELECT * FROM t") == [(1, 2)]


@pytest.mark.sqlite_only
async def test_finished_races_leave_memory_and_the_journal(venue, tmp_path):
    server, racers = venue.server, await venue.race("ann", "bob")
    watcher = await venue.watcher(racers[0])
    race = weakref.ref(venue.room(watcher).race)
    await play(racers[0], ["t1-c"])
    await finish(*racers)
    for racer in racers:
        await racer.leave()
    await watcher.until(lambda: not watcher.lobby)
    await server.journal.sync()
    await tools.eventually(lambda: gc.collect() >= 0 and race() is None)
    index = server.rooms._index
    assert not (index.by_code or index.by_connection or index.by_member or index.opened)
    counts = "SELECT (SELECT count(*) FROM rooms), (SELECT count(*) FROM batches)"
    assert sql(tmp_path / "server" / JOURNAL_FILE, counts) == [(0, 1)]


async def test_a_long_race_does_not_keep_the_journal_from_shrinking(tmp_path, monkeypatch):
    def recovered():
        with closing(Journal(after_a_crash(path))) as reopened:
            (again,) = reopened.recover()
            return room_state(again)

    monkeypatch.setattr(journal_buffer, "_CARRY_AFTER", 10)
    path = tmp_path / JOURNAL_FILE
    with closing(Journal(path)) as journal:
        room = tools.played_room(random.Random(1), racers=2, moves=30, journal=journal)
        before = room_state(room)
        move = room.race.runs[0].legal_moves()[0]  # Not yet written when the rest are carried.
        room.race.play(0, move, None, 31, 99)
        journal.moves.append((room.race.id, 0, 31, move.text, 31))
        journal.carry_forward()
        await journal.sync()
        assert recovered() == before
        journal.commit(31)
        assert recovered() == room_state(room)
        await journal.sync()
        assert recovered() == room_state(room)
        assert (sql(path, "SELECT count(*) FROM batches"), journal.written) == ([(1,)], 61)


@pytest.mark.parametrize("fault", ["move", "tick", "command", "journal", "record"])
@pytest.mark.both_databases
async def test_an_error_in_one_race_stays_in_that_race(venue, caplog, fault):
    def broken(*_):
        raise RuntimeError("a planted fault")

    (ann,), (bob,) = await venue.race("ann"), await venue.race("bob")
    room = venue.room(ann)
    if fault == "journal":
        room.address = broken
    elif fault == "tick":
        await venue.watcher(ann)
        venue.server.rooms.with_code(room.code).audience._lobby = broken
    else:
        setattr(room.race, {"move": "play", "command": "withdraw"}.get(fault, fault), broken)
    ann.hand.play("t1-c")
    ann.send(p.GiveUp())
    await ann.until(lambda: not ann.lobby)
    assert "closed after an error" in caplog.text

    await play(bob, ["t1-c"])
    await finish(bob)
    await ann.enter(p.Join(bob.lobby.code))


@pytest.mark.sqlite_only
async def test_a_damaged_room_does_not_keep_the_others_from_coming_back(tmp_path):
    async with serving(tmp_path) as venue:
        (ann,), (bob,) = await venue.race("ann"), await venue.race("bob")
    sql(tmp_path / JOURNAL_FILE, "UPDATE rooms SET state = x'c1' WHERE code = ?", ann.lobby.code)
    async with serving(tmp_path) as venue:
        assert (await venue.connect("ann")).seats == []
        await play(await resume(venue, bob), ["t1-c"])
