"""Voiding, renaming, erasing and expiry, through the commands that people type."""

import asyncio
import io
import json
import zlib
from contextlib import closing
from datetime import timedelta
from zipfile import ZipFile

import pytest

from solrace import protocol as p
from solrace.record import read_record
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace.verify import verify
from solrace_client import profile
from solrace_client.cli import main
from solrace_client.session import Session
from solrace_server.clock import Clock
from solrace_server.logic.renaming import Renaming
from solrace_server.store.archive_schema import MIGRATIONS
from solrace_server.store.saved_rooms import encode
from solrace_server.store.sqlite import SqliteFile
from tests.server.room_driver import RoomDriver
from tests.serving import play, play_like_a_person, reach, secret_of, serving, start
from tests.trials import tools

ZOE = "Zoë Quixote"
QUICK = {"games": ("wish",), "any_deal": False}


@pytest.fixture
def solrace(capsys):
    async def run(*words, status=0):
        assert await asyncio.to_thread(main, [*map(str, words)]) == status, capsys.readouterr()
        return capsys.readouterr()[status]

    return run


@pytest.fixture
def admin(tmp_path, solrace):
    return lambda *words, **status: solrace(
        "admin", *words, "--data", tmp_path / "server", **status
    )


async def win(venue, winner, *others):
    """The race that is under way."""
    id = winner.race.info.id
    await play_like_a_person(venue, winner, venue.room(winner).race.state.deal.solution)
    for other in others:
        await play(other, other.hand.legal_moves()[:1])
        other.send(p.GiveUp())
    for each in winner, *others:
        await each.until(lambda each=each: each.race.results)
    return id


async def night(venue, *names, **settings):
    """One race, which the first of them wins."""
    racers = await venue.race(*names, **QUICK | settings)
    id = await win(venue, *racers)
    for racer in racers:
        await racer.leave()
    return id


async def daily(venue, name):
    racer = await venue.connect(name)
    await racer.enter(p.Daily("wish"))
    await reach("running", racer)
    id = await win(venue, racer)
    await racer.leave()
    return id


async def top(session, by="rating"):
    return {form.name: form for form in (await session.ask(p.GetTop("wish", by), p.Forms)).forms}


async def stats(session, name):
    return (await session.ask(p.GetStats(name), p.Forms)).forms


async def daily_table(session):
    return [each.label for each in (await session.ask(p.GetDaily("wish"), p.DailyTable)).standings]


async def season(session):
    table = (await session.ask(p.GetSeason("Winter"), p.SeasonTable)).table
    return {row.name: row.points for row in table}


async def stored(venue):
    """Wait until every room has stored its match."""
    await tools.eventually(lambda: not any(r._archiver.writing for r in venue.server.rooms))


async def test_a_void_race_counts_for_nothing_until_it_is_unvoided(venue, admin):
    await admin("season", "add", "Winter")
    guest, terms = await venue.connect(), {"rated": True, "public": True, "season": "Winter"}
    cheated = await night(venue, "ann", "bob", **terms)
    honest = await night(venue, "bob", "cat", **terms)
    await stored(venue)
    before = await top(guest), await top(guest, "time"), await season(guest)
    assert before[2] == {"ann": 1, "bob": 1, "cat": 0}

    assert "Voided" in await admin("void", cheated.lower(), "used", "a", "solver")
    table, replay = await top(guest), await guest.ask(p.GetReplay(honest), p.Replay)
    assert [*table] == ["bob", "cat"] and [*await top(guest, "time")] == ["bob"]
    assert (table["bob"].races, table["bob"].recent) == (1, "F")
    assert replay.results.ratings[0] == p.Rating("bob", 1000, table["bob"].rating, True)
    assert await season(guest) == {"bob": 1, "cat": 0} and not await stats(guest, "ann")
    past = (await guest.ask(p.GetHistory(), p.History)).races[1]
    assert (past.void, past.winners, past.verdict.headline) == (True, [], "Void: used a solver")
    results = (await guest.ask(p.GetReplay(cheated), p.Replay)).results
    assert (results.verdict, results.ratings) == (past.verdict, [])
    await tools.verified_record(guest, cheated)
    assert "void already" in await admin("void", cheated, status=1)

    await admin("unvoid", cheated)
    assert (await top(guest), await top(guest, "time"), await season(guest)) == before
    assert "is not void" in await admin("unvoid", cheated, status=1)
    assert "No race has the id" in await admin("void", "AAAAAAAA-1", status=1)


async def test_a_void_reaches_a_match_once_it_is_over_and_the_daily_table(venue, admin):
    ann, bob = await venue.race("ann", "bob", **QUICK, rounds=2)
    first = await win(venue, ann, bob)
    await stored(venue)
    assert "under way" in await admin("void", first, status=1)
    await start(ann, bob)
    await win(venue, bob, ann)
    await stored(venue)
    assert "several races" in await admin("void", ann.lobby.code, status=1)
    await admin("void", first)
    match = await ann.ask(p.GetMatch(first), p.MatchResult)
    assert (match.verdict.headline, match.voided) == ("bob wins the match with 1 point", [first])

    await admin("void", id := await daily(venue, "cat"))
    cat = await venue.connect("cat")
    assert await daily_table(cat) == []
    with pytest.raises(p.Rejected, match="You have had today's"):
        await cat.enter(p.Daily("wish"))
    await admin("unvoid", id)
    assert await daily_table(cat) == ["cat"]


async def test_a_renamed_player_keeps_everything(venue, admin):
    await admin("season", "add", "Winter")
    await daily(venue, "ann")
    ann, bob = await venue.race("ann", "bob", **QUICK, rated=True, public=True, season="Winter")
    assert "under way" in await admin("rename", "ann", "Anna", status=1)
    id = await win(venue, ann, bob)
    code = (await ann.ask(p.Challenge(id), p.Challenged)).code
    await stored(venue)
    (before,) = await stats(bob, "ann")
    for taken, why in ("BOB", "has an owner"), ("b0b", "looks too much"), ("erased #1", "kept for"):
        assert why in await admin("rename", "ann", taken, status=1)
    assert "Nobody here" in await admin("rename", "cat", "Anna", status=1)

    await admin("rename", "ANN", "Anna B")
    await ann.until(lambda: ann.ended)
    assert "changed your name to Anna B" in ann.ended
    anna, before.name = await venue.connect("ann"), "Anna B"
    assert (anna.name, await stats(bob, "anna b"), await stats(bob, "ann")) == (
        "Anna B",
        [before],
        [],
    )
    results = (await bob.ask(p.GetReplay(id), p.Replay)).results
    assert results.verdict.labels == ["Anna B"] == [results.ratings[0].name]
    assert (await anna.ask(p.GetHistory(), p.History)).races[0].own.place == 1
    assert await season(bob) == {"Anna B": 1, "bob": 0} and await daily_table(bob) == ["Anna B"]
    table = await anna.ask(p.GetChallenge(code), p.ChallengeTable)
    assert (table.sender, table.standings[0].label) == ("Anna B", "Anna B")
    assert venue.room(bob).hosts.owner_name == "Anna B"
    await tools.verified_record(bob, id)

    await admin("rename", "anna b", "ANNA B")
    assert [*await top(bob)] == ["ANNA B", "bob"]
    async with Session(venue.url, "ann", secret_of("a newcomer")) as newcomer:
        assert newcomer.name == "ann" and not await stats(newcomer, "ann")


async def traces(venue, folder, word):
    """The files and tables that hold a word, in any case."""

    def tables(db):
        listing = "SELECT name FROM sqlite_master WHERE type = 'table'"
        if venue.server.config.database:
            # A notice stays for a minute, for the other servers to read.
            listing = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        names = set(db.column(listing)) - {"notices"}
        found = {name: repr(db.execute(f"SELECT * FROM {name}").fetchall()) for name in names}
        return found | {
            "records": repr([*map(zlib.decompress, db.column("SELECT record FROM races"))])
        }

    contents = await venue.server.archive.run(tables)
    # Closing a file would drop this process's SQLite locks on it, so another one reads them.
    grep = await asyncio.create_subprocess_exec("grep", "-rila", word, folder, stdout=-1)
    files = (await grep.communicate())[0].decode().split()
    return files + [name for name, content in contents.items() if word in content.lower()]


@pytest.mark.both_databases
async def test_an_erased_name_is_nowhere_and_others_keep_their_results(
    venue, admin, tmp_path, monkeypatch
):
    await admin("season", "add", "Winter")
    await daily(venue, "Old Quixote")
    await admin("rename", "old quixote", ZOE)
    zoe, bob = await venue.connect("Old Quixote"), await venue.connect("bob")
    at = (venue.server.clock.utc() + timedelta(days=1)).strftime("%Y-%m-%dT%H:%M")
    await zoe.enter(p.Open(Settings(**QUICK), Schedule(at)))
    await zoe.enter(p.Open(Settings(**QUICK, rated=True, public=True, season="Winter")))
    await bob.enter(p.Join(zoe.lobby.code))
    await start(zoe, bob)
    id = await win(venue, zoe, bob)
    await zoe.ask(p.Challenge(id), p.Challenged)
    haunted = await venue.connect("cat")
    await haunted.enter(p.Daily("wish"))
    await admin("void", await night(venue, "dan"), "--reason", "ZOË  QUIXOTE helped")
    await admin("ban", ZOE)
    await venue.server.commits.durable()
    before = await stats(bob, "bob")
    assert await traces(venue, tmp_path / "server", "quixote")

    monkeypatch.setattr("sys.stdin", io.StringIO("yes\n"))
    assert "Nothing was erased" in await admin("erase", ZOE, status=1)
    monkeypatch.setattr("sys.stdin", io.StringIO("zoë quixote\r\n"))
    shown = (await admin("erase", ZOE)).split("'")[1]
    await venue.server.commits.durable()
    assert await traces(venue, tmp_path / "server", "quixote") == []
    assert await stats(bob, "bob") == before and not await stats(bob, shown)
    assert [*await top(bob)] == ["bob"] and await season(bob) == {"bob": 0}
    assert await daily_table(bob) == [] and haunted.lobby
    assert (await tools.verified_record(bob, id)).boards[0].standing.label == shown
    assert not any(runner.room.fixture for runner in venue.server.rooms)
    assert "erased already" in await admin("rename", shown, "Zoe", status=1)
    newest = json.loads(await admin("audit", "--json"))[0]
    assert (newest["action"], newest["details"]) == ("erase", shown)
    assert not await stats(await venue.connect(ZOE), ZOE)


async def test_a_player_downloads_their_data_and_erases_themselves(venue, solrace, admin, tmp_path):
    ids = await night(venue, "ann", "bob"), await daily(venue, "ann")
    await night(venue, "bob", "cat")
    own, path = ("--name", "ann", "--server", venue.url), tmp_path / "mine.zip"
    assert "cannot log in" in await solrace("data", "download", path, *own, status=1)
    profile.adopt_secret(venue.url, "ann", secret_of("ann"))
    assert "1 deal that others can still play" in await solrace("data", "download", path, *own)
    with ZipFile(path) as files:
        data = json.loads(files.read("data.json"))
        assert files.namelist() == [f"records/{ids[0]}.txt", "data.json"]
        verify(read_record(files.read(files.namelist()[0]).decode()))
    assert tuple(race["id"] for race in data["races"]) == ids
    assert (data["stats"][0]["races"], len(data["devices"])) == (2, 1)
    assert "exists" in await solrace("data", "download", path, *own, status=1)

    elsewhere = await venue.connect("ann")
    with pytest.raises(p.Rejected, match="give your name"):
        await elsewhere.ask(p.EraseMe("bob"), p.Erased)
    assert "Erased ann" in await solrace("data", "erase", "--yes", *own)
    await elsewhere.until(lambda: elsewhere.ended)
    assert not profile.has_secret(venue.url, "ann")
    assert not await venue.server.stores.accounts.owner("ann")
    assert json.loads(await admin("audit", "--json"))[0]["by"] == "player"


async def test_private_nights_and_banned_names_stay_out_of_public_view(venue, admin):
    async def races(reader):
        trends = (await reader.ask(p.GetTrends("ann"), p.Trends)).trends
        table = await top(reader)
        counts = [each.races for each in (*await stats(reader, "ann"), *trends)]
        return counts, table["ann"].races if "ann" in table else 0

    await night(venue, "ann", "bob")
    ann, bob, cat, guest = [await venue.connect(name) for name in ("ann", "bob", "cat", "")]
    assert await races(ann) == await races(bob) == ([1, 1], 1) and await top(bob, "time")
    assert await races(guest) == ([], 0) and not await top(guest, "time")
    await night(venue, "ann", "bob", rated=True)
    await night(venue, "ann", "cat", public=True)
    assert await races(cat) == await races(guest) == ([1, 1], 2)
    assert await races(bob) == ([3, 3], 3)

    await daily(venue, "ann")
    await admin("ban", "ann")
    assert await races(bob) == await races(guest) == ([], 0)
    assert not await top(guest, "time") and not await daily_table(guest)
    await admin("unban", "ann")
    assert await races(guest) == ([2, 2], 3) and await daily_table(guest) == ["ann"]


async def test_the_operator_lists_all_history_and_all_that_they_did(venue, admin, monkeypatch):
    monkeypatch.setattr("solrace_server.api.admin.record._MOST_ROWS", 2)
    ids = [await night(venue, *names) for names in (["ann", "bob"], ["bob"], ["cat"])]
    rows = json.loads(await admin("history", "--all", "--json"))
    assert [row["id"] for row in rows] == ids[::-1]
    assert (rows[2]["room"], rows[2]["people"]) == ("private", ["ann", "bob"])
    assert [
        row["id"] for row in json.loads(await admin("history", "BOB", "--count", 1, "--json"))
    ] == ids[1:2]

    await admin("ban", "cat")
    await admin("unban", "dan", status=1)
    await admin("bans")
    link = json.loads(await admin("invite", "for dan", "--json"))[0]["link"]
    await admin("season", "add", "Winter", "--webhook", "http://127.0.0.1:9/a/secret")
    log = json.loads(await admin("audit", "--json"))
    assert [entry["action"] for entry in log] == ["season add", "invite", "ban"]
    assert log[2]["details"] == "cat" and log[1]["details"].endswith("for dan")
    assert "secret" not in str(log) and link[-8:] not in str(log)


async def test_old_races_expire_and_their_figures_stay(tmp_path, admin, monkeypatch):
    async with serving(tmp_path / "server") as venue:
        await admin("season", "add", "Winter")
        old = await night(venue, "ann", "bob", rated=True, public=True)
        kept = await night(venue, "ann", "bob", season="Winter")
        await stored(venue)
        before = await top(await venue.connect())
    later = Clock().utc() + timedelta(days=31)
    monkeypatch.setattr(Clock, "utc", lambda _: later)
    async with serving(tmp_path / "server", keep_days=30) as venue:
        guest = await venue.connect()
        while len(rows := json.loads(await admin("history", "--json"))) > 1:
            pass
        assert rows[0]["id"] == kept and await top(guest) == before
        with pytest.raises(p.Rejected, match="No finished race"):
            await guest.ask(p.GetRecord(old), p.RecordText)


async def test_an_erasure_that_a_crash_cut_short_is_finished_at_the_next_start(tmp_path):
    async with serving(tmp_path / "server") as venue:
        await win(venue, *await venue.race(ZOE, "bob", **QUICK))
        await venue.server.stores.corrections.erase("zoë quixote")
        with pytest.raises(p.Rejected, match="taken"):
            await venue.connect(ZOE)
    async with serving(tmp_path / "server") as venue:
        while await traces(venue, tmp_path / "server", "quixote"):
            await asyncio.sleep(0.05)


def test_a_large_file_loses_its_stray_copies_of_deleted_rows_when_it_is_next_opened(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("solrace_server.store.sqlite._QUICK_TO_REWRITE", 0)
    database = SqliteFile(path := tmp_path / "archive.db", MIGRATIONS)
    with closing(database.connect()) as db:
        db.execute("PRAGMA secure_delete = OFF")  # With it on, such copies are rare.
        with db.transaction():
            db.execute("INSERT INTO bans VALUES ('name:gone for good')")
            db.execute("DELETE FROM bans")
        db.scrub()
    assert b"gone for" in path.read_bytes() and database.after_scrubbing() == "restart the server"
    SqliteFile(path, MIGRATIONS)
    assert b"gone for" not in path.read_bytes() and not database.rewrite_due.exists()


def test_a_renaming_reaches_a_rooms_lists_and_takes_no_row_from_a_bot():
    night = RoomDriver("ann", "troll", "bot", rounds=2).start()
    night.finish_in_order("troll", "ann")
    night.next_round()
    night.finish_in_order("troll", "ann")
    night.do("ann", p.Mute("troll"))
    night.do("ann", p.Kick("troll"))
    night.do("ann", p.HoldRound(name="Troll"))
    room, change = night.room, Renaming("troll", "Bot")
    assert change.is_in(room)
    change.in_room(room, b"", night.now)
    assert b"troll" not in encode(room).lower().replace(b"token of troll", b"")
    assert [tally.player.label for tally in room.match.tallies()] == ["Bot", "ann", "Bot 2 (bot)"]
    assert room.match.verdict.headline == "Bot wins the match with 4 points"
    assert room.has_removed(night.person("troll")) and not change.is_in(room)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("ANN's annex, ann", "X's annex, X"), ("Hannah", "Hannah"), ("by \uff21nn", "by X")],
)
def test_a_name_leaves_a_note_only_where_it_is_a_word(text, expected):
    assert Renaming("ann", "X").in_text(text) == expected
