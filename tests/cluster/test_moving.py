"""From a data folder into PostgreSQL, and out again."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from solrace import protocol as p
from solrace_client.cli import main
from tests.server.files import sql
from tests.serving import play, reach, serving
from tests.trials import tools

FORMATS = Path(__file__).parents[1] / "formats"

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def solrace(postgres, tmp_path, capsys):
    async def run(*words, status=0):
        where = "--database", postgres.url(tmp_path), "--data", tmp_path / "unfinished"
        assert await asyncio.to_thread(main, [*map(str, (*words, *where))]) == status
        return capsys.readouterr()[status]

    return run


def tables(folder):
    archive = folder / "archive.db"
    names = sql(archive, "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'marks'")
    return {name: set(sql(archive, f"SELECT * FROM {name}")) for (name,) in names}


def rooms(venue):
    return {
        runner.room.code: (
            list(runner.room.members),
            runner.room.race and runner.room.race.record(),
        )
        for runner in venue.server.rooms
    }


async def matches_stored(venue):
    """A recovered room stores its match again, and a stop would cut that short."""
    await tools.eventually(lambda: not any(each._archiver.writing for each in venue.server.rooms))


async def test_the_first_releases_data_goes_in_and_comes_out_whole(solrace, start_server, tmp_path):
    (old := tmp_path / "old").mkdir()
    for name in "journal", "archive":
        with closing(sqlite3.connect(old / f"{name}.db")) as db:
            db.executescript((FORMATS / f"{name}-1-club.sql").read_text(encoding="utf-8"))
    assert "copied it into PostgreSQL" in await solrace("restore", old)
    await solrace("backup", tmp_path / "out")
    moved = rooms(await start_server())
    for folder in old, tmp_path / "out":
        async with serving(folder) as venue:
            assert rooms(venue) == moved and len(moved) > 1
            await matches_stored(venue)
    out, upgraded = tables(tmp_path / "out"), tables(old)
    for table in "server", "devices", "matches":  # Each upgrade makes its own ids, and orders sets.
        assert len(out.pop(table)) == len(upgraded.pop(table)) > 0
    assert out == upgraded


async def test_a_race_goes_on_in_postgres_and_then_in_a_backup(solrace, start_server, tmp_path):
    async def resume(venue, move):
        ann = await venue.connect("ann")
        await ann.enter(p.Join(ann.seats[0]))
        await play(ann, [move])
        return ann

    assert "holds no Solrace data" in await solrace("backup", tmp_path / "none", status=1)
    async with serving(folder := tmp_path / "folder") as venue:
        (bob,), (ann,) = await venue.race("bob"), await venue.race("ann")
        bob.send(p.GiveUp())
        await reach("results", bob)
        await play(ann, ["t1-c"])
        assert "stop it, and then restore" in await solrace("restore", folder, status=1)
    assert "1 race" in await solrace("restore", folder)
    assert "has data; use an empty database" in await solrace("restore", folder, status=1)

    venue = await start_server()
    await resume(venue, "t2-c")
    (cat,) = await venue.race("cat")
    cat.send(p.GiveUp())
    await reach("results", cat)
    assert "stop them all" in await solrace("restore", folder, status=1)
    await solrace("backup", tmp_path / "copy")
    async with serving(tmp_path / "copy") as venue:
        ann = await resume(venue, "t3-c")
        assert ann.hand.confirmed.moves == 3
        for racer in bob, cat:
            await tools.verified_record(ann, racer.race.info.id)


async def test_a_backup_never_upgrades_the_database(solrace, start_server, postgres, tmp_path):
    await start_server()
    postgres.sql("UPDATE formats SET version = version - 1", name=tmp_path)
    assert "from an older Solrace" in await solrace("backup", tmp_path / "copy", status=1)
