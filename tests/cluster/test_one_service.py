"""Whichever server people reach, they find the same rooms, names and tables."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from websockets.asyncio.client import connect

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace_client.session import Session, Unreachable
from solrace_client.session.connection import open_connection
from solrace_server.api import admin, routing
from solrace_server.clock import Clock
from solrace_server.logic.deal import Deal
from tests.e2e.outside import get
from tests.proxy import bad_line
from tests.raw import Raw
from tests.serving import play, reach, secret_of, serving, start
from tests.trials import tools


async def give_up(*racers):
    for racer in racers:
        racer.send(p.GiveUp())
    await reach("results", *racers)


async def test_a_client_is_sent_to_its_rooms_server_and_the_race_counts_on_both(pair):
    one, two = pair
    (ann,) = await one.lobby("ann", rated=True)
    bob = await two.connect("bob")
    await bob.enter(p.Join(ann.lobby.code.lower()))
    watcher = await two.watcher(ann)
    await tools.eventually(lambda: not two.server.connections)
    await start(ann, bob, watcher)
    await play(bob, ["t1-c"])
    await give_up(ann, bob)

    assert (await two.connect("ann")).seats == [ann.lobby.code]
    reader = await two.connect()
    assert (await tools.verified_record(reader, ann.race.info.id)).rated
    assert (await reader.ask(p.GetRaces(), p.Races)).races == []
    with pytest.raises(p.Rejected, match="taken"):
        async with Session(two.url, "Ann", secret_of("somebody else")):
            pass


async def test_a_client_that_cannot_be_sent_on_is_relayed_from_room_to_room(start_server):
    one, two, three = [await start_server() for _ in range(3)]
    (ann,), (cat,) = await one.lobby("ann"), await three.lobby("cat")
    bob = await Raw.connect(two, "bob")
    await bob.say("join", code=ann.lobby.code)
    await start(ann)
    await bob.expect("seat")
    assert [1] in await bob.step(1, "t1-c")
    await bob.say("leave")
    await bob.send({"type": "join", "code": cat.lobby.code})
    assert (await bob.expect("lobby"))["host"] == "cat"
    assert not any(isinstance(m, dict) and m["type"] == "elsewhere" for m in bob.stream)

    await bob.socket.close()
    await cat.until(lambda: [each.connected for each in cat.lobby.racers] == [True, False])


async def test_a_relay_passes_on_the_clients_address_and_lag(start_server):
    limits = {"connections_per_address": 2}
    one = await start_server(limits=limits)
    two = await start_server(limits=limits, trusted_proxies=("127.0.0.1",))
    (ann,) = await one.lobby("ann")
    async with bad_line(two.port, round_trip=0.1) as line:
        for n in range(3):
            headers = {"X-Forwarded-For": f"192.0.2.{n}"}
            session = await two.connect(f"guest{n}", url=line.url, headers=headers)
            await session.enter(p.Join(ann.lobby.code))
        await ann.until(lambda: sum(each.ping >= 100 for each in ann.lobby.racers) == 3)
    assert one.room(ann).members["guest2"].address == "192.0.2.2"

    forged = {"Solrace-Relay": "not-the-key 192.0.2.9"}
    async with connect(one.url, subprotocols=[p.JSON], additional_headers=forged, proxy=None):
        assert "192.0.2.9" not in {each.address for each in one.server.connections}


async def test_a_client_that_cannot_reach_the_owner_is_relayed(start_server, monkeypatch):
    async def only_the_public_address(url, *args):
        if url != two.url:
            raise Unreachable("A private address")
        return await open_connection(url, *args)

    one, two = await start_server(), await start_server()
    (ann,) = await one.lobby("ann")
    monkeypatch.setattr("solrace_client.session.session.open_connection", only_the_public_address)
    bob = await two.connect("bob")
    await bob.enter(p.Join(ann.lobby.code))
    await start(ann, bob)
    await play(bob, ["t1-c"])


@pytest.mark.parametrize("leads_to", ["nothing", "a stranger", "one of ours"])
async def test_a_wrong_node_url_is_logged_once_and_gives_away_no_secret(
    start_server, tmp_path, monkeypatch, caplog, leads_to
):
    monkeypatch.setattr(routing, "_LONGEST_WAIT", 0.5)
    two = await start_server()
    async with serving(tmp_path / "stranger", database="") as stranger:
        port = two.port if leads_to == "one of ours" else stranger.port
        if leads_to == "nothing":
            stranger.server.commits.failed = True  # It answers as a proxy with no server would.
        one = await start_server(node_url=f"ws://127.0.0.1:{port}/node/1")
        (ann,) = await one.lobby("ann")
        with pytest.raises((p.Rejected, Unreachable), match=r"does not answer|dropped"):
            await (await two.connect("bob")).enter(p.Join(ann.lobby.code))
        assert not await stranger.server.stores.accounts.owner("bob")
    assert caplog.text.count("check its node_url") == 1


async def test_a_guest_has_one_name_on_every_server(pair):
    async def name_on(venue):
        async with Session(venue.url, "", secret_of("a guest")) as guest:
            return guest.name

    assert await name_on(pair[0]) == await name_on(pair[1])


async def test_guessing_is_limited_for_rooms_on_other_servers_too(start_server):
    one, two = await start_server(), await start_server(limits={"wrong_codes_per_minute": 2})
    ann, _ = await one.lobby("ann", "bob")
    eve = await two.connect("eve")
    for _ in range(3):  # Asking whether a code is a challenge's is no guess, if it is a room's.
        with pytest.raises(p.Rejected, match="code of a room"):
            await eve.ask(p.GetChallenge(ann.lobby.code), p.ChallengeTable)
    for code, why in ("2" * 8, "No room"), ("3" * 8, "No room"), (ann.lobby.code, "wrong codes"):
        with pytest.raises(p.Rejected, match=why):
            await eve.enter(p.Watch(code))
    await (await two.connect("bob")).enter(p.Join(ann.lobby.code))


async def test_people_who_ask_at_once_for_a_quick_race_meet(start_server):
    venues = [await start_server(gathering=60) for _ in range(3)]
    racers = [await venues[n % 3].connect(f"racer {n}") for n in range(6)]
    lobbies = await asyncio.gather(*(each.enter(p.Quick("golf")) for each in racers))
    assert len({lobby.code for lobby in lobbies}) == 1
    for venue in venues:
        (listed,) = (await (await venue.connect()).ask(p.GetRaces(), p.Races)).races
        assert listed.racers == 6


async def test_a_daily_deal_in_play_on_one_server_is_closed_on_the_other(pair, monkeypatch):
    one, two = pair
    now = datetime(2030, 1, 1, 23, 59, tzinfo=UTC)
    monkeypatch.setattr(Clock, "utc", lambda _: now)
    await one.server.archive.offer_deal("2030-01-01", Deal("freecell", "a secret", "proven"))
    ann, bob = await one.connect("ann"), await one.connect("bob")
    for racer in ann, bob:
        await racer.enter(p.Daily("freecell"))
        await reach("running", racer)
    await give_up(ann)
    id, reader = ann.race.info.id, await two.connect("eve")

    async def is_closed():
        table = await reader.ask(p.GetDaily("freecell", "2030-01-01"), p.DailyTable)
        for query, kind in (p.GetRecord(id), p.RecordText), (p.GetReplay(id), p.Replay):
            try:
                await reader.ask(query, kind)
                assert table.records
            except p.Rejected as refusal:
                assert "stays closed" in str(refusal) and not table.records
        return not table.records

    assert await is_closed()
    watcher = await two.watcher(bob)
    assert watcher.race and not watcher.race.boards
    now += timedelta(hours=1)
    assert await is_closed()
    again = await two.connect("bob")
    assert (await again.enter(p.Daily("freecell"))).code == watcher.lobby.code
    await give_up(again)
    assert not await is_closed()
    now = datetime(2030, 1, 2, 0, 0, 30, tzinfo=UTC)  # The other may think that it is yesterday.
    assert await is_closed()


async def test_a_challenge_in_play_on_one_server_is_closed_on_the_other(pair):
    one, two = pair
    ann, dan = await one.race("ann", "dan", public=True)
    await give_up(ann, dan)
    id, sender = ann.race.info.id, await two.connect("ann")
    link = (await sender.ask(p.Challenge(id), p.Challenged)).code
    second_link = (await dan.ask(p.Challenge(id), p.Challenged)).code
    bob = await one.connect("bob")
    await bob.enter(p.Join(link))
    await reach("running", bob)

    other = await two.connect("bob")
    table = await other.ask(p.GetChallenge(link), p.ChallengeTable)
    assert (table.playing, table.standings, table.records) == (True, [], [])
    with pytest.raises(p.Rejected, match="opens to those who have played"):
        await other.ask(p.GetRecord(id), p.RecordText)
    with pytest.raises(p.Rejected, match="challenge already"):
        await other.enter(p.Join(second_link))
    code = bob.lobby.code
    assert (await other.enter(p.Join(link))).code == code


async def test_a_challenge_made_on_one_server_closes_its_race_on_the_other(pair):
    one, two = pair
    (ann,) = await one.race("ann", public=True)
    await give_up(ann)
    await (await two.connect("ann")).ask(p.Challenge(ann.race.info.id), p.Challenged)
    await tools.eventually(lambda: one.room(ann).race.state.challenged)
    late = await two.watcher(ann, "eve")
    assert not (late.race.boards or late.race.results.opened)


async def test_the_operator_reaches_every_server_through_any(start_server, tmp_path):
    async def operator(*words):
        return await asyncio.to_thread(admin.request, tmp_path, *words)

    one, two = await start_server(), await start_server(metrics_port=0)
    ann, troll = await one.race("ann", "troll")
    (tmp_path / f"admin.key-{one.port}").unlink()
    assert [each["racers"] for each in await operator("races")] == [["ann", "troll"]]
    assert [each["name"] for each in await operator("who", ann.lobby.code)] == ["ann", "troll"]
    await operator("ban", "troll")
    await troll.until(lambda: troll.ended)
    with pytest.raises(p.Rejected, match="banned"):
        await one.connect("troll")
    await operator("end", ann.lobby.code)
    await ann.until(lambda: not ann.lobby)
    _, metrics, _ = await get(two.server.metrics_port, "/metrics")
    assert f'solrace_connections{{server="{two.url}"}} 0' in metrics


async def test_a_rename_reaches_a_room_on_another_server(pair, tmp_path):
    one, _ = pair
    ann, bob = await one.race("ann", "bob")
    (tmp_path / f"admin.key-{one.port}").unlink()
    with pytest.raises(BadInput, match="under way"):
        await asyncio.to_thread(admin.request, tmp_path, "rename", "ann", "Anna")
    await give_up(ann, bob)
    await asyncio.to_thread(admin.request, tmp_path, "rename", "ann", "Anna")
    await ann.until(lambda: ann.ended)
    await bob.until(lambda: bob.lobby.owner == "Anna")
    record = await tools.verified_record(bob, bob.race.info.id)
    assert record.boards[0].standing.label == "Anna"


async def test_fixtures_are_listed_and_limited_across_servers(start_server, tmp_path):
    one, two = [await start_server(limits={"fixtures_per_player": 1}) for _ in range(2)]
    at = (datetime.now(UTC) + timedelta(days=1)).strftime("%Y-%m-%dT%H:%M")
    entry = p.Open(Settings(any_deal=True), schedule=Schedule(at, "UTC"))
    code = (await (await one.connect("ann")).enter(entry)).code
    ann = await two.connect("ann")
    assert [each.code for each in (await ann.ask(p.GetFixtures(), p.Fixtures)).fixtures] == [code]
    with pytest.raises(p.Rejected, match="fixtures_per_player"):
        await ann.enter(entry)
    (row,) = await asyncio.to_thread(admin.request, tmp_path, "races")
    assert row["fixture"] == f"{at}:00Z"


async def test_ratings_are_applied_once_each_when_servers_store_at_once(pair):
    rooms = [await pair[n % 2].race("ann", "bob", rated=True) for n in range(4)]
    await asyncio.gather(*(give_up(*racers) for racers in rooms))
    for name in "ann", "bob":
        assert (await rooms[0][0].ask(p.GetStats(name), p.Forms)).forms[0].races == 4


async def test_two_servers_cannot_have_one_url(start_server):
    await start_server(node_url="wss://example.com/node/1")
    with pytest.raises(BadInput, match="each needs its own"):
        await start_server(node_url="wss://example.com/node/1")
