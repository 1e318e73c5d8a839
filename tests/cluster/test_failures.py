"""A server that stops, dies or pauses, and a database that goes away."""

import asyncio
import random
from contextlib import closing

import pytest

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.session import Unreachable
from solrace_server.api import admin
from solrace_server.api.attempts import RaceChallenged
from solrace_server.api.corrections import NameChanged
from solrace_server.logic.renaming import Renaming
from solrace_server.store import journal_buffer, shared_journal
from solrace_server.store.database import StoreError
from solrace_server.store.nodes import read_rooms
from solrace_server.store.postgres import Postgres
from solrace_server.store.shared_journal import Fenced, SharedJournal
from solrace_server.store.shared_tables import open_tables
from tests.balancer import balancing
from tests.e2e.outside import get
from tests.proxy import bad_line
from tests.serving import Venue, play, reach, serving
from tests.trials import tools
from tests.trials.state import room_state


async def moves_recorded(racer):
    racer.send(p.GiveUp())
    await reach("results", racer)
    record = await tools.verified_record(racer, racer.race.info.id)
    return record.boards[0].moves


async def test_a_server_that_stops_hands_over_with_no_countdown(start_server, monkeypatch):
    monkeypatch.setattr("solrace_server.logic.race_clock._BRIEF", 60_000)
    monkeypatch.setattr("solrace_server.store.nodes._HANDOVER_SECONDS", 60)
    one = await start_server()
    async with balancing(one.port) as front:
        (ann,) = await Venue(one.stack, front.own_port).race("ann")
        await play(ann, ["t1-c"])
        one.room(ann).timing = one.room(ann).timing._replace(countdown=600_000)
        one.server.rooms.with_code(ann.lobby.code).act()
        two = await start_server()
        two.server.clock._offset += 10**9  # Their clocks have nothing in common.
        front.ports.append(two.port)
        await one.stop()
        await play(ann, ["t2-c"])
        first, second = await moves_recorded(ann)
    assert (first.move, second.move) == ("t1-c", "t2-c") and first.ms <= second.ms < 60_000


async def test_a_race_that_waited_long_for_a_server_has_a_countdown(start_server, monkeypatch):
    monkeypatch.setattr("solrace_server.logic.race_clock._BRIEF", 60_000)
    monkeypatch.setattr("solrace_server.store.nodes._HANDOVER_SECONDS", 0)
    one = await start_server()
    (ann,) = await one.race("ann")
    one.room(ann).timing = one.room(ann).timing._replace(countdown=600_000)
    one.server.rooms.with_code(ann.lobby.code).act()
    await one.stop()
    two = await start_server()
    await (await two.connect("ann")).enter(p.Join(ann.lobby.code))
    clock = two.room(ann).race.clock
    assert clock.held and clock.resumes


async def test_lost_commits_are_an_outage_and_not_a_handover(start_server, postgres, tmp_path):
    venue = await start_server()
    await venue.race("ann")
    postgres.sql("UPDATE nodes SET last_batch = 0", name=tmp_path)
    await venue.server.cluster.commits.fenced.wait()
    await venue.stop()
    assert postgres.sql("SELECT handed_over FROM nodes", name=tmp_path) == [(False,)]


async def test_a_server_that_was_cut_off_changes_nothing_when_it_is_back(start_server, postgres):
    async with bad_line(postgres.port, round_trip=0) as line:
        one, two = await start_server(line, lease_seconds=1), await start_server(lease_seconds=1)
        (stranded,) = await one.race("ann")
        await play(stranded, ["t1-c"])
        line.flowing.clear()
        stranded.hand.play("t2-c")
        stranded.send(p.GiveUp())
        await stranded.until(lambda: not stranded.connected)
        await stranded.__aexit__()

        ann = await two.connect("ann")
        await ann.enter(p.Join(ann.seats[0]))
        await play(ann, ["t3-c"])
        line.flowing.set()
        await one.server.cluster.commits.fenced.wait()
        with pytest.raises(StoreError, match="lease has run out"):
            await one.server.stores.accounts.ban("name:ann")
        assert [each.move for each in await moves_recorded(ann)] == ["t1-c", "t3-c"]
        assert not stranded.hand.settled


async def test_races_are_held_while_the_database_is_silent(start_server, postgres):
    async with bad_line(postgres.port, round_trip=0) as line:
        venue = await start_server(line, lease_seconds=1)
        (ann,) = await venue.race("ann")
        await play(ann, ["t1-c"])
        line.flowing.clear()
        ann.hand.play("t2-c")
        await ann.until(lambda: not ann.connected)
        race = venue.room(ann).race
        # The half second that it took to notice is on nobody's clock.
        assert race.clock.held and race.clock.read(0) - race.runs[0].times[-1] < 100
        assert (await get(venue.port))[0] == 503
        with pytest.raises(Unreachable, match="cannot reach its database"):
            await venue.connect("bob")

        line.flowing.set()  # The commit that was given up on arrives after all.
        await play(ann, ["t3-c"])
        line.cut()
        await play(ann, ["t4-c"])
        assert [each.move for each in await moves_recorded(ann)] == [f"t{n}-c" for n in range(1, 5)]


async def test_rooms_act_on_what_was_posted_while_their_server_was_silent(
    start_server, postgres, tmp_path
):
    async def operator(*words):
        return await asyncio.to_thread(admin.request, tmp_path, *words)

    async with bad_line(postgres.port, round_trip=0) as line:
        one, two = await start_server(line, lease_seconds=600), await start_server()
        ann, bob = await one.race("ann", "bob", public=True)
        for racer in ann, bob:
            racer.send(p.GiveUp())
        await reach("results", ann, bob)
        (troll,) = await one.lobby("troll")
        shown, ended = ann.lobby.code, troll.lobby.code
        (tmp_path / f"admin.key-{one.port}").unlink()
        line.flowing.clear()
        await two.server._notices.post(RaceChallenged(ann.race.info.id))
        await two.server._notices.post(NameChanged(Renaming("bob", "Robert"), b""))
        await operator("end", ended)
        postgres.sql("UPDATE notices SET posted = posted - interval '1 hour'", name=tmp_path)
        await two.server.cluster.store.tidy()

        postgres.sql("UPDATE nodes SET fenced = true WHERE url = %s", one.url, name=tmp_path)
        await tools.eventually(lambda: two.server.rooms.with_code(shown))
        late = await two.connect("eve")
        await late.enter(p.Watch(shown))
        await late.until(lambda: late.race and late.race.results)
        assert not (late.race.boards or late.race.results.opened)
        assert {each.label for each in late.race.results.standings} == {"ann", "Robert"}
        assert [each["code"] for each in await operator("races")] == [shown]
        line.flowing.set()
        await one.stop()


async def test_a_racer_keeps_their_seat_if_the_look_up_fails_as_they_return(pair, monkeypatch):
    one, two = pair
    store = two.server.cluster.store
    with_code = store.with_code

    async def fail_once(code):
        monkeypatch.setattr(store, "with_code", with_code)
        raise StoreError("The database is restarting")

    async with balancing(one.port) as front:
        (ann,) = await Venue(one.stack, front.own_port).race("ann")
        monkeypatch.setattr(store, "with_code", fail_once)
        front.ports[:] = [two.port]
        for connection in list(one.server.connections):
            connection.transport.abort()
        await ann.until(lambda: store.with_code == with_code and ann.connected)
        await play(ann, ["t1-c"])


async def test_a_room_that_cannot_be_opened_does_not_strand_the_others(pair, monkeypatch):
    one, two = pair
    codes = {(await one.lobby(name))[0].lobby.code for name in ("ann", "bob")}
    reopen = two.server.rooms.reopen

    async def fail_once(room, *_):
        monkeypatch.setattr(two.server.rooms, "reopen", reopen)
        codes.remove(room.code)
        raise KeyError

    monkeypatch.setattr(two.server.rooms, "reopen", fail_once)
    await one.stop()
    await tools.eventually(lambda: {each.room.code for each in two.server.rooms} == codes)


@pytest.fixture
async def journal(postgres, tmp_path):
    open_tables(database := Postgres(postgres.url(tmp_path)))
    with closing(SharedJournal(database, lease=60)) as journal, closing(database.connect()) as db:
        await journal.register("ws://one")
        with db.in_use():
            journal.db = db
            yield journal


async def test_a_commit_is_made_once_and_never_after_a_fence(journal):
    room = tools.played_room(random.Random(1), racers=2, moves=5)
    journal.adopt(room)
    first = journal.seal(5)
    for batch in first, first, journal.seal(6), first:
        journal.write(batch).result()
    ((_, recovered, clock, *_),) = read_rooms(journal.db)
    assert (room_state(recovered), clock) == (room_state(room), 6)

    journal.db.execute("UPDATE nodes SET fenced = true")
    journal.rooms[room.code] = None
    with pytest.raises(Fenced):
        journal.write(journal.seal(7)).result()
    assert len(read_rooms(journal.db)) == 1


async def test_no_commit_succeeds_once_the_database_has_lost_an_earlier_one(journal):
    journal.write(journal.seal(1)).result()
    journal.db.execute("UPDATE nodes SET last_batch = 0")  # A standby that was behind.
    with pytest.raises(Fenced, match="lost recent commits"):
        journal.write(journal.seal(2)).result()


async def test_old_batches_go_and_a_long_race_still_recovers(journal, monkeypatch):
    monkeypatch.setattr(journal_buffer, "_CARRY_AFTER", 5)
    monkeypatch.setattr(shared_journal, "_DROP_EVERY", 2)
    room = tools.played_room(random.Random(1), racers=1, moves=0)
    journal.adopt(room)
    race, rng = room.race, random.Random(1)
    for number in range(1, 31):
        board = race.runs[0]
        move = tools.any_move(board.legal_moves(), board.undoable and board.line, rng)
        race.play(0, move, None, number, 99)
        race.seats[0].last = number
        journal.moves.append((race.id, 0, number, move.text, number))
        journal.carry_forward()
        journal.write(journal.seal(number)).result()
        assert room_state(read_rooms(journal.db)[0].room) == room_state(room)
    assert journal.db.one("SELECT count(*) FROM batches")[0] < 10


async def test_servers_that_start_at_once_migrate_once(postgres, tmp_path):
    url = postgres.url(tmp_path)
    await asyncio.gather(*(asyncio.to_thread(open_tables, Postgres(url)) for _ in range(4)))
    assert postgres.sql("SELECT count(*) FROM relay_key", name=tmp_path) == [(1,)]
    postgres.sql("UPDATE formats SET version = 99", name=tmp_path)
    with pytest.raises(BadInput, match="newer Solrace"):
        open_tables(Postgres(url))


@pytest.mark.parametrize(
    "address",
    [
        "solrace:hunter2@127.0.0.1:{port}/no-such-database",
        "nobody:hunter2@127.0.0.1:{port}/postgres",
        "solrace@127.0.0.1:{port}/no-such-database?password=hunter2",
        "solrace:hunter2%zz@127.0.0.1:{port}/postgres",
        "solrace:x@hunter2@127.0.0.1:{port}/postgres",
        "solrace:hunter2/x@127.0.0.1:{port}/postgres",
    ],
)
async def test_no_error_shows_the_password(postgres, tmp_path, address):
    with pytest.raises(BadInput) as refusal:
        async with serving(tmp_path, database=f"postgresql://{address.format(port=postgres.port)}"):
            pass
    assert "hunter2" not in str(refusal.value)


async def test_an_error_gives_the_cause_and_quotes_no_row(journal):
    with pytest.raises(StoreError, match=r"violates not-null constraint$"), journal.db.in_use():
        journal.db.execute("INSERT INTO notices (body) VALUES ('a secret')")


def test_a_database_that_cannot_hold_every_name_is_refused(postgres):
    postgres.sql("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    with pytest.raises(BadInput, match="encoding LATIN1"):
        open_tables(Postgres(f"postgresql://solrace@127.0.0.1:{postgres.port}/latin"))


async def test_taking_over_many_rooms_asks_the_archive_once(pair, monkeypatch):
    """On a busy server, each wait for the store lasts a whole commit window."""
    one, two = pair
    for n in range(4):
        await one.race(f"racer {n}")
    calls, run = [], two.server.archive.run
    monkeypatch.setattr(two.server.archive, "run", lambda work: calls.append(work) or run(work))
    await one.stop()
    await tools.eventually(lambda: len(two.server.rooms) == 4)
    assert len(calls) == 1
