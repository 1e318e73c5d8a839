"""Seasons on the command line and in the terminal, and exports."""

import asyncio
import csv
import io
import json
import re
from zipfile import ZipFile

import pytest

from solrace import protocol as p
from solrace.record import read_record
from solrace.verify import verify
from solrace_client.cli import export, main
from solrace_client.target import site_of
from solrace_server.config import Config
from tests.club import GOLF, operator, play_night, play_round
from tests.serving import serving
from tests.terminal import ENTER


@pytest.fixture
def solrace(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    async def run(*words, status=0):
        assert await asyncio.to_thread(main, [*map(str, words)]) == status
        return "".join(capsys.readouterr())

    return run


async def two_nights(venue):
    """A private race, and then a public match of two rounds. Gives their ids."""
    first = await play_night(venue, "=ann", "bob", "cat", season="Winter Cup")
    bob, ann = await venue.lobby("bob", "=ann", **GOLF, season="Winter Cup", rounds=2, public=True)
    for _ in range(2):
        await play_round(venue, bob, ann)
    return first, f"{bob.lobby.code}-1"


async def test_a_season_is_made_read_and_exported(venue, solrace, tmp_path):
    data, server = ("--data", tmp_path / "server"), ("--server", venue.url)
    assert await solrace("admin", "season", "add", "Winter", "Cup", "--best", 1, *data) == (
        "Added the season Winter Cup: it counts each player's best 1 night; hosts: (anybody).\n"
    )
    assert "no nights yet" in await solrace("season", "winter cup", *server)
    first, second = await two_nights(venue)

    text = await solrace("season", f"http://127.0.0.1:{venue.port}/season/Winter%20Cup")
    assert text.startswith("Winter Cup: best 1 of 2 nights\n")
    assert re.search(r"1 +=ann +2 +2 +1 +2 +\(0\)\n", text) and first not in text and second in text
    table = await solrace("season", "winter", "cup", "--csv", *server)
    assert list(csv.reader(io.StringIO(table))) == [
        ["rank", "name", "points", "nights", "wins", "night_1", "night_2"],
        ["1", "'=ann", "2.0", "2", "1", "2.0", "0.0"],
        ["2", "bob", "1.0", "2", "1", "1.0", "1.0"],
        ["3", "cat", "0.0", "1", "0", "0.0", ""],
    ]
    whole = json.loads(await solrace("season", "winter cup", "--json", *server))
    assert [night["id"] for night in whole["nights"]] == ["", second]
    night = json.loads(await solrace("season", "winter cup", "--night", 2, "--json", *server))
    assert [(row["name"], row["counted"]) for row in night] == [("bob", False), ("=ann", False)]
    assert "has had 2 nights" in await solrace(
        "season", "winter cup", "--night", 3, *server, status=1
    )

    assert "1 of its matches are not yours" in await solrace("export", "winter cup", *server)
    assert "exists" in await solrace("export", "winter cup", *server, status=1)
    assert "No season is called" in await solrace("export", "summer", *server, status=1)
    assert "3 records" in await solrace("admin", "export", "winter cup", "--save", "all.zip", *data)
    with ZipFile("Winter-Cup.zip") as part, ZipFile("all.zip") as full:
        assert part.read("table.csv").decode() == table
        assert set(full.namelist()) - set(part.namelist()) == {
            f"night-1/{name}" for name in ("match.json", "match.csv", f"{first}.txt")
        }
        records = [full.read(name).decode() for name in full.namelist() if name.endswith(".txt")]
        assert [len(verify(read_record(text))) for text in records] == [3, 2, 2]


async def test_a_past_match_shows_which_round_its_host_voided(venue, solrace):
    ann, bob = await venue.lobby("ann", "bob", **GOLF, rounds=2)
    await play_round(venue, ann, bob)
    ann.send(p.VoidRound(1))
    await ann.until(lambda: ann.lobby.voided)
    await play_round(venue, bob, ann)
    words = "history", ann.lobby.code, "--match", "--server", venue.url
    assert re.search(r"1 +Void: the host .*\n.* 1 +bob wins", await solrace(*words))
    rounds = json.loads(await solrace(*words, "--json"))["rounds"]
    assert [each["winners"] for each in rounds] == [[], ["bob"]]


async def test_an_export_waits_out_the_limit_on_look_ups(tmp_path, solrace, monkeypatch):
    monkeypatch.setattr(export, "PAUSE", 0.01)
    async with serving(tmp_path / "server", {"queries_per_minute": 3000}) as venue:
        ann, bob = await venue.lobby("ann", "bob", **GOLF, rounds=2)
        for _ in range(2):
            await play_round(venue, ann, bob)
        with pytest.raises(p.Rejected):
            while True:
                venue.server.api.limits.queries.spend("127.0.0.1")
        said = await solrace("export", ann.lobby.code, "--server", venue.url)
    assert said == f"Saved {ann.lobby.code}-1.zip, with 2 records.\n"


async def test_the_terminal_hosts_for_a_season_shows_it_and_hears_the_operator(venue, client):
    await operator(venue, "season add", "Winter Cup")
    await two_nights(venue)
    cat = await client("cat", "host", "--season", "winter", "cup", "golf", "--any-deal")
    await cat.sees("Golf", "Season: Winter Cup")
    cat.press("e")
    await cat.finds(r"1 +=ann +2 +2 +1 +2 +0")
    await operator(venue, "say", "Restart at nine")
    await cat.sees("The operator says: Restart at nine")
    cat.press("n", "\x1b[B", ENTER)
    await cat.sees("Night 1", "=ann wins at 3 of 35")
    cat.press(ENTER)
    await cat.sees("The match")

    dan = await client("dan", has_secret=lambda *_: True)
    await dan.sees("The operator says: Restart at nine")
    dan.press("t")
    await dan.sees("s seasons")
    dan.press("s")
    await dan.sees("Season · Winter Cup")


@pytest.mark.parametrize(
    ("typed", "site"),
    [
        (" Far.Example.com ", "http://far.example.com:7654"),
        ("https://far.example.com/", "https://far.example.com"),
        ("far.example.com:80", "http://far.example.com"),
        ("[2001:db8::1]:9000", "http://[2001:db8::1]:9000"),
        ("wss://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_a_public_address_is_taken_as_people_type_it(typed, site):
    assert Config(public_url=site_of(typed)).public_url == site
