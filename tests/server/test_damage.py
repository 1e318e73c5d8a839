"""Damaged files, files that do not belong together, and backups."""

import asyncio
import io
import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import AsyncExitStack, closing, suppress
from itertools import count
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.cli import main
from solrace_server.app import Server
from solrace_server.config import Config
from solrace_server.store import pairing
from solrace_server.store.backups import back_up, restore
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE
from tests.server.files import PAGE, contents, health, sql, zero_page
from tests.serving import SOLRACE, Venue, play, reach, secret_of, serving
from tests.trials import tools

pytestmark = pytest.mark.sqlite_only

FORMATS = Path(__file__).parents[1] / "formats"
BOTH = pytest.mark.parametrize("name", [JOURNAL_FILE, ARCHIVE_FILE])


async def finish_a_race(venue, name):
    (racer,) = await venue.race(name)
    racer.send(p.GiveUp())
    await reach("results", racer)
    return racer


async def serve_a_race(data, name="ann"):
    async with serving(data) as venue:
        return (await finish_a_race(venue, name)).race.info.id


async def refusal(data):
    before = contents(data)
    with pytest.raises(BadInput, match="solrace restore") as refused:
        async with serving(data):
            pass
    assert contents(data) == before
    return str(refused.value)


def write_format_1(folder, journal=JOURNAL_FILE):
    for sample, name in ("journal", journal), ("archive", ARCHIVE_FILE):
        with closing(sqlite3.connect(folder / name)) as db:
            db.executescript((FORMATS / f"{sample}-1.sql").read_text(encoding="utf-8"))


@pytest.fixture
async def data(tmp_path):
    """A stopped server's folder, in which ann has raced."""
    await serve_a_race(tmp_path / "server")
    return tmp_path / "server"


# Damage.


@BOTH
@pytest.mark.parametrize("released", [False, True])
async def test_one_file_emptied_or_missing_is_refused(data, tmp_path, name, released):
    if released:
        write_format_1(data := tmp_path)
    os.truncate(data / name, 0)
    assert f"{name} is empty" in await refusal(data)
    (data / name).unlink()
    assert f"{name} is missing" in await refusal(data)


async def test_both_files_emptied_are_refused(data):
    for name in JOURNAL_FILE, ARCHIVE_FILE:
        os.truncate(data / name, 0)
    assert "is empty" in await refusal(data)


@BOTH
async def test_a_file_of_another_server_or_time_is_refused(data, tmp_path, name):
    await serve_a_race(tmp_path / "other")
    async with serving(data) as venue:
        back_up(data, tmp_path / "earlier")
        await finish_a_race(venue, "bob")
    for source in "other", "earlier":
        shutil.copy(tmp_path / source / name, data)
        assert "from different servers or different times" in await refusal(data)


@pytest.mark.parametrize("steps", range(3))
@pytest.mark.parametrize("first_start", [False, True])
async def test_a_start_that_is_cut_short_leaves_a_pair(tmp_path, monkeypatch, steps, first_start):
    def cut_short(*args):
        if next(taken) == steps:
            raise InterruptedError
        set_marks(*args)

    if not first_start:
        await serve_a_race(tmp_path)
    taken, set_marks = count(), pairing._set_marks
    monkeypatch.setattr(pairing, "_set_marks", cut_short)
    with pytest.raises(InterruptedError):
        await serve_a_race(tmp_path)
    await serve_a_race(tmp_path, "bob")


@pytest.mark.parametrize("table", ["rooms", "batches", "marks"])
async def test_damage_that_start_up_meets_is_named(data, table):
    zero_page(data / JOURNAL_FILE, table)
    with pytest.raises(BadInput, match=r"journal\.db is damaged .* 'solrace restore'"):
        async with serving(data):
            pass


@pytest.mark.parametrize(("name", "table"), [(ARCHIVE_FILE, "names"), (ARCHIVE_FILE, "races")])
async def test_other_damage_is_found_before_anybody_races(data, caplog, name, table):
    zero_page(data / name, table)
    async with serving(data, metrics_port=0) as venue:
        await tools.eventually(lambda: f"{data / name} is damaged" in caplog.text)
        text = f"The server's {name} is damaged; its log says what to do\n"
        assert await health(venue) == (503, text, 1)
    assert "solrace restore" in caplog.text


async def test_a_player_is_told_of_damage_and_not_left_waiting(tmp_path):
    config = Config(data=str(tmp_path), port=0, countdown=0)
    async with Server(config, secret_of("ann"), journal=None):
        pass
    zero_page(tmp_path / ARCHIVE_FILE, "races")
    async with Server(config, secret_of("ann"), journal=None) as server, AsyncExitStack() as stack:
        (ann,) = await Venue(stack, server.port).race("ann")
        ann.send(p.GiveUp())
        await ann.until(lambda: ann.ended)
        assert ann.ended.startswith(f"Move the damaged {tmp_path}"[:100])


async def test_a_players_journals_share_one_archive(tmp_path):
    write_format_1(tmp_path, journal="journal-7654.db")
    for journal, rooms in ("journal-7000.db", 0), (None, 0), ("journal-7654.db", 1):
        async with Server(Config(data=str(tmp_path), port=0), "owner", journal) as server:
            assert (len(server.rooms), len(await server.archive.history(None, 9))) == (rooms, 1)
    back_up(tmp_path, tmp_path / "copy")
    restore(tmp_path / "copy", tmp_path / "new")
    assert contents(tmp_path / "new").keys() == {"journal-7000.db", "journal-7654.db", ARCHIVE_FILE}


# Backups.


async def test_a_backup_has_all_that_was_told_before_it_while_writes_race_it(tmp_path):
    async def keep_moving():
        while True:
            await play(ann, [tools.any_move(ann.hand.legal_moves(), ann.hand.can_undo, rng)])
            await venue.server.journal.sync()

    async def keep_finishing():
        for n in count():
            racer = await finish_a_race(venue, f"racer {n}")
            finished.append((racer.name, racer.race.info.id))
            await racer.__aexit__()

    data, rng, finished, told = tmp_path / "server", random.Random(1), [], {}
    async with serving(data, tools.NO_RATE_LIMITS | {"races_per_address": 10**6}) as venue:
        (ann,) = await venue.race("ann")
        writers = [asyncio.create_task(job) for job in (keep_moving(), keep_finishing())]
        await tools.eventually(lambda: finished)
        copies = (tmp_path / f"copy {n}" for n in count())
        while len(told) < 4:
            copy, moves, races = next(copies), ann.hand.confirmed.moves, len(finished)
            await asyncio.to_thread(back_up, data, copy)
            if ann.hand.confirmed.moves > moves and len(finished) > races:
                told[copy] = moves, finished[races - 1]
        for writer in writers:
            writer.cancel()
            with suppress(asyncio.CancelledError):
                await writer
        whole_line = venue.room(ann).race.runs[0].log

    for copy, (moves, (name, id)) in told.items():
        async with serving(copy) as restored:
            line = restored.room(ann).race.runs[0].log
            assert len(line) >= moves
            assert line == whole_line[: len(line)]
            assert await restored.server.stores.accounts.owner(name)
            await tools.verified_record(await restored.connect(), id)
            files = [*copy.glob("*.db*"), *data.glob("*.db*")]
            modes = {file.stat().st_mode & 0o777 for file in files if file.suffix != ".lock"}
            assert modes == {0o600}


@BOTH
async def test_no_page_can_be_zeroed_and_pass_for_a_backup(data, tmp_path, name):
    whole, free = (data / name).read_bytes(), sql(data / name, "PRAGMA freelist_count")[0][0]
    passed = 0
    for page in range(1, len(whole) // PAGE + 1):
        (data / name).write_bytes(whole)
        zero_page(data / name, page)
        try:
            back_up(data, copy := tmp_path / f"copy {page}")
            passed += 1
        except BadInput as error:
            assert f"No backup was made: in {data}, {name} is damaged" in str(error)
            assert not any(copy.iterdir())
    assert passed <= free


async def test_a_backup_reads_every_record(data, tmp_path):
    sql(data / ARCHIVE_FILE, "UPDATE races SET record = zeroblob(99)")
    with pytest.raises(BadInput, match="a race's record is unreadable"):
        back_up(data, tmp_path / "copy")


async def test_restore_keeps_what_it_replaces_and_brings_back_no_deals(data, tmp_path, capsys):
    (data / "stock").mkdir(exist_ok=True)
    (data / "stock/played-since").write_text("a deal")
    copy = tmp_path / "copy"
    assert main(["backup", str(copy), "--data", str(data)]) == 0
    assert sorted(path.name for path in copy.iterdir()) == [ARCHIVE_FILE, JOURNAL_FILE]
    (copy / "stock").mkdir()  # As if the backup had been served.
    (data / "stock/played-since").rename(copy / "stock/played-since")

    async with serving(data) as venue:
        later = (await finish_a_race(venue, "bob")).race.info.id
        assert main(["restore", str(copy), "--data", str(data)]) == 1
        assert "stop it, and then restore" in capsys.readouterr().err
    assert main(["restore", str(copy), "--data", str(data)]) == 0
    (kept,) = data.glob("replaced-*")
    assert f"are in {kept}" in capsys.readouterr().out
    assert not (data / "stock/played-since").exists()

    async with serving(data) as venue:
        accounts = venue.server.stores.accounts
        assert await accounts.owner("ann") and not await accounts.owner("bob")
    async with serving(kept) as venue:
        await tools.verified_record(await venue.connect(), later)


async def test_a_bad_backup_replaces_nothing(data, tmp_path):
    back_up(data, tar := io.BytesIO())
    back_up(data, damaged := tmp_path / "damaged")
    zero_page(damaged / ARCHIVE_FILE, "races")
    back_up(data, half := tmp_path / "half")
    (half / JOURNAL_FILE).unlink()
    cuts = (io.BytesIO(tar.getvalue()[:size]) for size in range(0, tar.tell() - 3 * PAGE, 9728))
    before = contents(data)
    for source in damaged, half, tmp_path, *cuts:
        with pytest.raises(BadInput, match="Nothing was restored"):
            restore(source, data)
    assert contents(data) == before
    assert not [*data.glob("replaced-*"), *data.glob("unfinished-*")]


async def test_through_a_pipe_over_a_damaged_folder(data):
    """As the manual has it for Docker."""
    tar = subprocess.check_output([*SOLRACE, "backup", "-", "--data", data])
    os.truncate(data / JOURNAL_FILE, 0)
    subprocess.run([*SOLRACE, "restore", "-", "--data", data], input=tar, check=True)
    async with serving(data) as venue:
        (past,) = (await (await venue.connect("ann")).ask(p.GetHistory(), p.History)).races
        assert past.racers == 1


async def test_a_backup_of_format_1_is_restored(data, tmp_path):
    write_format_1(tmp_path)
    restore(tmp_path, data)
    async with serving(data) as venue:
        assert len((await venue.connect("ann")).seats) == 1


@BOTH
@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
async def test_a_file_lost_under_a_running_server_is_noticed_and_never_papered_over(
    tmp_path, caplog, monkeypatch, name, lose
):
    # The scan at the start could see the loss first, and describe it in other words.
    monkeypatch.setattr("solrace_server.store.data_folder.DataFolder.scan", AsyncMock())
    await serve_a_race(tmp_path)
    async with serving(tmp_path, metrics_port=0) as venue:
        lose(tmp_path / name)
        assert f"{name} is damaged" in str(await health(venue))
        assert "deleted, replaced or emptied" in caplog.text
    assert name in await refusal(tmp_path)


async def test_files_that_have_changed_places_are_named_as_damaged(tmp_path):
    await serve_a_race(tmp_path)
    for old, new in (JOURNAL_FILE, "x"), (ARCHIVE_FILE, JOURNAL_FILE), ("x", ARCHIVE_FILE):
        (tmp_path / old).rename(tmp_path / new)
    assert "is damaged" in await refusal(tmp_path)


async def test_restore_says_what_it_was_given(tmp_path):
    await serve_a_race(tmp_path / "one")
    for source, says in (tmp_path, "not a Solrace backup"), (tmp_path / "one/archive.db", "folder"):
        with pytest.raises(BadInput, match=says):
            restore(source, tmp_path / "new")
    assert restore(tmp_path / "one", tmp_path / "new").holds.startswith("1 race, the latest from")
