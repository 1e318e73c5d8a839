"""The operator's commands, and what the operator's log never shows."""

import asyncio
import json
from contextlib import AsyncExitStack, suppress

import pytest

from solrace import protocol as p
from solrace_client.cli import main
from solrace_client.session import Session, Unreachable
from tests.serving import Venue, play, reach, secret_of, serving
from tests.trials import tools, wire


@pytest.fixture
def admin(tmp_path, capsys):
    async def run(*words, status=0):
        command = ["admin", *words, "--data", str(tmp_path / "server")]
        assert await asyncio.to_thread(main, command) == status
        return capsys.readouterr()[status]

    return run


async def test_races_are_listed_and_ended_unrated(venue, admin):
    assert await admin("races") == "No races are open.\n"
    ann, bob = await venue.race("ann", "bob", rated=True)
    await play(ann, ["t1-c"])
    code, id = ann.lobby.code, ann.race.info.id
    (row,) = json.loads(await admin("races", "--json"))
    assert (row["code"], row["phase"], row["racers"]) == (code, "running", ["ann", "bob"])
    assert code in await admin("races")

    await admin("end", code.lower())
    await bob.until(lambda: not bob.lobby)
    assert not (await tools.verified_record(bob, id)).rated
    assert "No room has the code" in await admin("end", code, status=1)


async def test_a_ban_on_a_name_takes_hold_at_once_and_outlasts_a_restart(tmp_path, admin):
    async with serving(tmp_path / "server") as venue:
        ann, troll = await venue.race("ann", "The Troll")
        done = json.loads(await admin("ban", "the", "TROLL", "--json"))
        assert done == [{"done": "Banned name:the troll"}]
        await troll.until(lambda: troll.ended)
        assert "banned" in troll.ended
        await ann.until(lambda: ann.race.standings[1].outcome == "left")
    async with serving(tmp_path / "server") as venue:
        with pytest.raises(p.Rejected, match="banned"):
            await venue.connect("The Troll")
        assert "name:the troll" in await admin("bans")
        await admin("unban", "name:the troll")
        await venue.connect("The Troll")
        assert "is not banned" in await admin("unban", "the troll", status=1)


@pytest.mark.parametrize(
    ("address", "neighbour"), [("192.0.2.1", "::ffff:192.0.2.1"), ("2001:db8::1", "2001:db8::2")]
)
async def test_a_ban_on_an_address(tmp_path, admin, address, neighbour):
    async with serving(tmp_path / "server", trusted_proxies=("127.0.0.1",)) as venue:
        troll = await venue.connect("troll", headers={"X-Forwarded-For": address})
        await admin("ban", address)
        await troll.until(lambda: troll.ended)
        with pytest.raises(Unreachable, match="banned"):
            await venue.connect(headers={"X-Forwarded-For": neighbour})
        await venue.connect("ann")
        (ban,) = json.loads(await admin("bans", "--json"))
        await admin("unban", ban["banned"])
        await venue.connect(headers={"X-Forwarded-For": neighbour})


@pytest.mark.parametrize("slip", ["192.0.2.0/24", "192.0.2.256", "2001:db8::/32", "address:ann"])
async def test_a_mistyped_address_is_not_taken_for_a_name(venue, admin, slip):
    assert "is not one IP address" in await admin("ban", slip, status=1)


async def test_a_freed_name_goes_to_whoever_uses_it_next(venue, admin):
    old = await venue.connect("ann")
    await admin("free", "Ann")
    await old.until(lambda: old.ended)
    async with Session(venue.url, "ann", secret_of("her new computer")):
        with pytest.raises(p.Rejected, match="taken"):
            await venue.connect("ann")
    assert "Nobody owns" in await admin("free", "bob", status=1)


async def test_commands_need_the_key_and_a_server(tmp_path, admin):
    async with serving(tmp_path / "server") as venue:
        (key_file,) = (tmp_path / "server").glob("admin.key*")
        assert key_file.stat().st_mode & 0o777 == 0o600
        async with wire.line(int(key_file.read_text().split()[0])) as (reader, writer):
            writer.write(b'["not the key", "ban", {"words": ["ann"]}]\n')
            assert await reader.read() == b""
        await venue.connect("ann")
    assert "No server is running" in await admin("races", status=1)


@pytest.mark.both_databases
async def test_the_log_has_no_secret_code_or_seed_even_at_debug_level(tmp_path, admin):
    data = tmp_path / "server"
    async with AsyncExitStack() as stack:
        server = stack.enter_context(tools.serve(data, log_level="debug"))
        venue = Venue(stack, server.port)
        ann, bob = await venue.race("ann", "bob", games=("golf",), any_deal=False)
        (cat,) = await venue.race("cat", seed="a chosen seed")
        codes = ann.lobby.code, cat.lobby.code
        await venue.watcher(ann)
        with suppress(p.Rejected):
            await (await venue.connect("dan")).enter(p.Join(f"{codes[0]}x"))
        async with wire.line(server.port) as (reader, writer):
            writer.write(f"GET /{codes[0]} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
            await reader.read()
        await play(ann, ["d"])
        for racer in ann, bob:
            racer.send(p.GiveUp())
        await reach("results", ann)
        await admin("end", codes[1])
        key = next(data.glob("admin.key*")).read_text().split()[1]
        server.process.terminate()
        await asyncio.to_thread(server.wait)

    log, opened = "".join(server.log).lower(), ann.race.results.opened
    assert "finished a race" in log and "operator: ended" in log
    for secret in (
        *codes,
        "the secret of",
        "a-password",
        "a chosen seed",
        opened.seed,
        opened.salt,
        key,
    ):
        assert secret.lower() not in log
