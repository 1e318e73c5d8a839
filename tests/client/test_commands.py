"""The commands that print: history, verify, top, stats and identity."""

import asyncio
import csv
import io
import json
import logging
import re
import stat

import pytest

from solrace import BadInput
from solrace import protocol as p
from solrace.settings import Settings
from solrace_client import profile
from solrace_client.cli import main
from solrace_client.cli.held_logs import held_logs
from solrace_client.cli.local import local_server
from solrace_client.session import Session
from solrace_client.target import Target, parse_target
from tests.lines import winning_line
from tests.proxy import bad_line
from tests.serving import play, play_like_a_person, reach, secret_of, start


@pytest.fixture
def solrace(capsys):
    async def run(*words):
        status = await asyncio.to_thread(main, [*map(str, words)])
        return status, *capsys.readouterr()

    return run


async def finished(venue, **settings):
    ann, bob = await venue.race("=ann", "böb", seed="ms-1", **settings)
    await play(ann, winning_line())
    await play(bob, winning_line()[:9])
    bob.send(p.GiveUp())
    await reach("results", ann)
    return ann.race.info.id


@pytest.fixture
async def record(venue, solrace, tmp_path):
    path = tmp_path / "race.txt"
    id = await finished(venue)
    assert (await solrace("history", id.lower(), "--save", path, "--server", venue.url))[0] == 0
    return path


async def test_history_lists_public_races_and_a_private_one_needs_its_code(venue, solrace):
    private, public = await finished(venue), await finished(venue, public=True)
    _, out, _ = await solrace("history", "--json", "--server", venue.url)
    assert [(race["id"], race["winners"]) for race in json.loads(out)] == [(public, ["=ann"])]
    _, out, _ = await solrace("history", private.partition("-")[0], "--server", venue.url)
    assert f"id: {private}\n" in out
    status, _, err = await solrace("history", "AAAAAAAA-1", "--server", venue.url)
    assert (status, err) == (1, "No finished race has that id; 'solrace history' lists them.\n")


async def test_one_race_prints_as_csv(venue, solrace):
    _, out, _ = await solrace("history", await finished(venue), "--csv", "--server", venue.url)
    rows = [
        (row["place"], row["racer"], row["outcome"]) for row in csv.DictReader(io.StringIO(out))
    ]
    assert rows == [("1", "'=ann", "won"), ("2", "böb", "gave up")]


async def test_saving_the_latest_race_fails_when_there_is_none(venue, solrace, tmp_path):
    status, _, err = await solrace("history", "--save", tmp_path / "none", "--server", venue.url)
    assert (status, err) == (1, "There is no record to save: no races have finished here yet.\n")


async def test_a_record_verifies_as_saved_and_as_mangled_by_an_editor(record, solrace):
    status, out, _ = await solrace("verify", record)
    assert status == 0
    assert re.search(rf"1  =ann +solved +0:\d\d\.\d+ +{len(winning_line())} +52 +too fast\n", out)
    text = record.read_text(encoding="utf-8").replace("outcome: won", "Outcome :  WON")
    record.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", " \r\n\r\n").encode())
    assert await solrace("verify", record) == (0, out, "")


async def test_verify_names_the_first_thing_that_is_wrong(record, solrace):
    text = record.read_text(encoding="utf-8")
    for old, new, says in [
        ("solrace record 1", "solrace record 9", "in format 9; upgrade Solrace"),
        ("seed: ms-1", "seed: ms-2", "The deal is not the one that the seed gives"),
        ("(id: .*)", r"\1 # checked", "Line 2: .* put a comment on a line of its own"),
        ("salt: ", "salt: 0", "The hash is not that of the salt and the deal"),
        (r"(?m)^(\d+\.\d+) \S+$", r"\1 t1-f", r"=ann, move 1 at \S+: 6♠ goes home after 5♠"),
        (r"(?m)^\d+\.\d+ ", "99.000 ", "move 2 at .*timed before the move that it follows"),
        ("place: 2", "place: 1", "böb: the record says 'place: 1', but the replay gives 2"),
        ("outcome: gave up", "outcome: won", "böb: the moves do not end as 'won'"),
        ("moves: 9\n", "moves: 8\n", "'moves: 8', but the replay gives 9"),
        (r"time: \S+", "time: 0", "the record says 'won' at 0.000"),
        ("t8: 5H", "t8: 5X", r"Line \d+: '5X' is not a card"),
    ]:
        record.write_text(re.sub(old, new, text, count=1), encoding="utf-8")
        status, out, err = await solrace("verify", record)
        assert (status, out) == (1, "")
        assert re.search(says, err)


async def test_tables_as_text_json_and_csv(venue, solrace):
    await finished(venue, public=True)
    _, out, _ = await solrace("top", "FreeCell", "--csv", "--server", venue.url)
    assert [row["name"] for row in csv.DictReader(io.StringIO(out))] == ["'=ann", "böb"]
    _, out, _ = await solrace("stats", "BÖB", "--json", "--server", venue.url)
    (row,) = json.loads(out)
    assert (row["game"], row["races"], row["win_rate"], row["recent"]) == ("freecell", 1, 0, "L")
    _, out, _ = await solrace("stats", "=ann", "--server", venue.url)
    assert out.splitlines()[1].split() == ["freecell", "1", "1", "1", "100%", "F"]
    assert await solrace("top", "golf") == (0, "Nobody is in this table for golf yet.\n", "")


async def test_every_format_gives_the_servers_verdict(venue, solrace, tmp_path):
    async def printed(*words):
        return (await solrace(*words))[1]

    id, server, path = await finished(venue, public=True), ("--server", venue.url), tmp_path / "r"
    [race] = json.loads(await printed("history", "--json", *server))
    headline = race["verdict"]
    assert headline.startswith("=ann (too fast for a person) wins in 0:")
    assert [*race][:6] == ["id", "started", "game", "score", "racers", "winners"]
    await solrace("history", id, "--save", path, *server)
    for words in ("history", *server), ("verify", path):
        assert headline in await printed(*words)
    for words in ("history", id, *server), ("verify", path):
        assert json.loads(await printed(*words, "--json"))["verdict"] == headline
    for words in ("history", *server), ("history", id, *server), ("verify", path):
        rows = csv.DictReader(io.StringIO(await printed(*words, "--csv")))
        assert {row["verdict"] for row in rows} == {f"'{headline}"}


async def test_a_match_is_printed_after_its_room_has_closed(venue, solrace):
    ann, bob = await venue.race("ann", "bob", rounds=2, public=True)
    for last in False, True:
        for each in ann, bob:
            each.send(p.GiveUp())
        await reach("results", ann, bob)
        if not last:
            await start(ann, bob)
    code, headline = ann.lobby.code, ann.lobby.verdict.headline
    for each in ann, bob:
        await each.leave()
    assert re.search(f"all +{headline}", (await solrace("history", "--server", venue.url))[1])
    match = "history", code, "--match", "--server", venue.url
    assert re.match(rf"(?s){headline}\n.*ann +1\n.*{code}-1.*{code}-2", (await solrace(*match))[1])
    whole = json.loads((await solrace(*match, "--json"))[1])
    assert (whole["verdict"], len(whole["table"]), len(whole["rounds"])) == (headline, 2, 2)


async def test_verify_shows_the_allowance_for_lag(venue, solrace, tmp_path):
    async with bad_line(venue.port, 0.02) as line:
        ann = await venue.connect("ann", url=line.url)
        await ann.enter(p.Open(Settings(("poker-squares",))))
        await ann.until(lambda: ann.lobby.racers[0].ping)
        await start(ann)
        await ann.ask(p.GetRaces(), p.Races)  # The deal's pong is back before the clock jumps.
        await play_like_a_person(venue, ann, [f"s-p{n}" for n in range(1, 26)])
        await reach("results", ann)
    allowance, path = ann.race.standings[0].allowance, tmp_path / "race.txt"
    await solrace("history", ann.race.info.id, "--save", path, "--server", venue.url)
    assert allowance > 0
    assert f"{allowance / 1000:.2f} s" in (await solrace("verify", path))[1]
    [row] = json.loads((await solrace("verify", path, "--json"))[1])["ranking"]
    assert row["allowance"] == allowance


async def test_best_times_are_kept_apart_by_difficulty(venue, solrace):
    (ann,) = await venue.race("ann", any_deal=False, difficulty="easy", public=True)
    await play_like_a_person(venue, ann, venue.room(ann).race.state.deal.solution)
    await reach("results", ann)
    ms, top = ann.race.standings[0].ms, ("top", "freecell", "--by", "time", "--json")
    assert json.loads((await solrace(*top, "--server", venue.url))[1]) == []
    [row] = json.loads((await solrace(*top, "--difficulty", "Easy", "--server", venue.url))[1])
    assert (row["rank"], row["best_ms"]) == (1, ms)
    [row] = json.loads((await solrace("stats", "ann", "--json", "--server", venue.url))[1])
    assert (row["best_ms"], row["easy_ms"], row["recent"]) == (None, ms, "W")
    _, out, _ = await solrace("stats", "ann", "--server", venue.url)
    assert re.search(r"(?s)solved +first +solve rate +easy time.* S\n.*S solved", out)
    assert await solrace("top", "golf", "--difficulty", "hard") == (
        1,
        "",
        "golf has no hard level.\n",
    )


async def test_an_identity_moves_to_another_computer(venue, solrace, tmp_path, monkeypatch):
    async with Session(venue.url, "ann", profile.secret(venue.url, "ann")):
        pass
    (kept,) = profile.folder().rglob("*.key")
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    _, exported, _ = await solrace("identity", "export", "--name", "Ann", "--server", venue.url)

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "laptop"))
    with pytest.raises(p.Rejected, match="is taken"):
        await Session(venue.url, "ann", profile.secret(venue.url, "ann")).__aenter__()
    assert (await solrace("identity", "import", exported[:30]))[0] == 1
    assert (await solrace("identity", "import", exported[:30], exported[30:]))[0] == 0
    async with Session(profile.last_server(), "ann", profile.secret(venue.url, "ann")) as session:
        assert session.name == "ann"


@pytest.mark.parametrize(
    ("typed", "url", "code"),
    [
        ("10.0.0.2:9000/k7qm2xwd", "ws://10.0.0.2:9000", "K7QM2XWD"),
        (" solrace join Race.Example/K7QM2XWD/ \r\n", "ws://race.example:7654", "K7QM2XWD"),
        ("https://race.example/K7QM2XWD-2?overlay", "wss://race.example:443", "K7QM2XWD-2"),
        ("ws://[::1]:7", "ws://[::1]:7", ""),
        ("localhost", "ws://localhost:7654", ""),
        ("k7qm 2xwd", "ws://last:1", "K7QM2XWD"),
        ("K7QM2XWO", "ws://last:1", "K7QM2XWO"),
        ("thinkpad", "ws://thinkpad:7654", ""),
        ("`solrace join thinkpad/K7QM2XWD`.", "ws://thinkpad:7654", "K7QM2XWD"),
    ],
)
def test_targets(typed, url, code):
    target = parse_target(typed, last_server="ws://last:1")
    assert target == Target(url, code) == parse_target(str(target)) == parse_target(target.link)


@pytest.mark.parametrize(
    "typed", ["last:1/k7qm2xwd/abcd2345", "<http://last:1/K7QM2XWD/ABCD2345/>", "K7QM2XWD/ABCD2345"]
)
def test_watch_links(typed):
    target = parse_target(typed, last_server="ws://last:1")
    assert target == ("ws://last:1", "K7QM2XWD", "ABCD2345") == parse_target(target.link)


@pytest.mark.parametrize(
    "typed", ["", "host:port", "ftp://host", "a b:1", "host:99999", "K7QM2XWD"]
)
def test_bad_targets(typed):
    with pytest.raises(BadInput, match="host:port/CODE"):
        parse_target(typed)


async def test_stats_show_trends_and_history_the_players_own_result(venue, solrace):
    (ann,) = await venue.race("ann", games=("wish",), any_deal=False)
    await play_like_a_person(venue, ann, venue.room(ann).race.state.deal.solution)
    await reach("results", ann)
    own, where = ann.race.standings[0], ("--server", venue.url)
    profile.adopt_secret(venue.url, "ann", secret_of("ann"))
    profile.remember("ann")
    (row,) = json.loads((await solrace("stats", "ann", "--json", *where))[1])
    assert (row["latest"], row["streak"], row["average_of_5"]) == ([own.ms], 1, None)
    (row,) = csv.DictReader(io.StringIO((await solrace("stats", "ann", "--csv", *where))[1]))
    assert (row["best_ms"], row["latest"], row["hard_streak"]) == (str(own.ms), str(own.ms), "")
    assert re.search(r"avg 12.*\n.* 1/1 +▁", (await solrace("stats", "ann", *where))[1])
    (row,) = json.loads((await solrace("history", "--json", *where))[1])
    assert (row["own_outcome"], row["own_ms"], row["own_place"]) == ("won", own.ms, 1)
    await ann.enter(p.Practice(Settings(("freecell",), seed="ms-1", any_deal=True)))
    await ann.turn()
    ann.send(p.Assist())
    ann.send(p.GiveUp())
    await reach("results", ann)
    row, _ = json.loads((await solrace("history", "--json", *where))[1])
    assert (row["own_assisted"], row["own_place"]) == (True, None)
    assert "gave up, helped" in (await solrace("history", *where))[1]


async def test_a_race_on_this_computer_becomes_a_challenge_on_a_server(venue, solrace):
    secret = profile.secret(profile.LOCAL, "ann")
    profile.remember("ann")
    async with local_server(secret) as here, Session(here.url, "ann", secret) as ann:
        await ann.enter(p.Practice(Settings(("freecell",), seed="ms-1", any_deal=True)))
        await ann.turn()
        await play(ann, winning_line())
        await reach("results", ann)
        id = ann.race.info.id
    assert "add --server" in (await solrace("challenge", id))[2]
    target = parse_target((await solrace("challenge", id.lower(), "--server", venue.url))[1])
    bob = await venue.connect("bob")
    await bob.enter(p.Join(target.code))
    await bob.turn()
    assert [(each.label, each.self_timed) for each in bob.race.info.ghosts] == [("ann", True)]
    bob.send(p.GiveUp())
    await reach("results", bob)
    (row,) = json.loads((await solrace("challenge", "--json"))[1])
    assert (row["link"], row["new"]) == (target.link, ["bob"])
    assert id in (await solrace("history"))[1]
    assert "No finished race" in (await solrace("challenge", "AAAA2222-1"))[2]


def test_a_local_servers_errors_wait_until_the_table_has_gone(capsys):
    with held_logs():
        for _ in range(3):
            logging.getLogger("solrace_server.rooms").error("cannot store %s", "the result")
        assert capsys.readouterr().err == ""
    assert capsys.readouterr().err == "cannot store the result\n"
