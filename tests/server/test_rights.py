"""Every action is refused to everybody who lacks the right to it, and changes nothing."""

import json
from datetime import timedelta
from typing import get_args

import pytest
from msgspec import to_builtins

from solrace import protocol as p
from solrace.schedule import Schedule
from solrace.settings import Settings
from tests.club import operator
from tests.raw import Raw, only
from tests.serving import secret_of, serving
from tests.trials import wire
from tests.trials.state import server_state

OWNER = {"owner"}
HOSTS = {"owner", "cohost"}
EVERYBODY = {*HOSTS, "stand-in", "racer", "watcher", "guest", "waiting", "removed", "stranger"}

# In an order in which each makes sense, once the one before has been carried out.
ROOM_ACTIONS = [
    (p.Configure(Settings(("golf",), rounds=3, any_deal=True)), HOSTS),
    (p.AddBot(), HOSTS),
    (p.Kick("regular"), HOSTS),
    (p.LetIn("watcher"), HOSTS),
    (p.TurnOut(), HOSTS),
    (p.Mute("target"), HOSTS),
    (p.Mute("target", muted=False), HOSTS),
    (p.Mute("owner"), set()),
    (p.Kick("target"), HOSTS),
    (p.Kick("owner"), set()),
    (p.Readmit("target"), HOSTS),
    (p.Approve("waiting"), HOSTS),
    (p.SetEntry("locked"), HOSTS),
    (p.Organise(), HOSTS),
    (p.Organise(racing=True), HOSTS),
    (p.HoldRound(), HOSTS),
    (p.HoldRound(held=False), HOSTS),
    (p.Reschedule(Schedule("2020-01-01T20:00", every=1)), OWNER),
    (p.SkipDate(), OWNER),
    (p.Appoint("watcher"), OWNER),
    (p.Kick("watcher"), OWNER),  # A co-host by now.
    (p.Appoint("racer"), OWNER),
    (p.Appoint("racer", cohost=False), OWNER),
    (p.HandOver("racer"), OWNER),
    (p.Start(), HOSTS),
    (p.VoidRound(1), HOSTS),
    (p.Assist(), set()),  # It is only for practice.
    (p.CloseRoom(), OWNER),
]
FOR_SHOW = p.HandOver, p.Start, p.VoidRound, p.CloseRoom
"""Only their refusals are tried here. test_hosts.py carries them out."""
OWN_AFFAIRS = {p.Ready, p.PickTeam, p.Pause, p.GiveUp, p.Say}
"""The commands that need no rank."""


def test_every_command_has_a_row():
    assert {type(action) for action, _ in ROOM_ACTIONS} | OWN_AFFAIRS == {*get_args(p.Command)}


@pytest.fixture
async def venue(tmp_path):
    """Each try costs a look-up, with which the client waits for its answer."""
    async with serving(tmp_path / "server", {"queries_per_minute": 10**6}) as running:
        yield running


async def send(client, action):
    await client.send(to_builtins(action))
    return [(each["code"], each["about"]) for each in only(await client.sync(), "problem")]


async def a_full_room(venue):
    """A fixture with somebody in each role. The stand-in is only a racer while a host is there."""
    people = {name: await Raw.connect(venue, name) for name in [*EVERYBODY - {"guest"}, "target"]}
    people["guest"], owner = await Raw.connect(venue), people["owner"]
    at = (venue.server.clock.utc() + timedelta(days=1)).strftime("%Y-%m-%dT%H:%M")
    await send(owner, p.Open(Settings(("golf",), any_deal=True), Schedule(at)))
    code = only(owner.stream, "lobby")[0]["code"]
    for name in "stand-in", "cohost", "racer", "target", "removed":
        await people[name].say("join", code=code)
    for name in "watcher", "guest":
        await people[name].say("watch", code=code)
    assert not await send(owner, p.Appoint("cohost")) + await send(owner, p.Kick("removed"))
    assert only(await people["waiting"].say("join", code=code), "problem")[0]["retry"]
    return people, code


async def check_refused(venue, client, action):
    before = server_state(venue.server)
    assert await send(client, action) == [("not_allowed", action.tag())], action
    assert server_state(venue.server) == before, action


@pytest.mark.parametrize("actor", sorted(HOSTS))
async def test_a_room_action_needs_its_right(venue, actor):
    people, _ = await a_full_room(venue)
    venue.server.clock.stop()
    for action, allowed in ROOM_ACTIONS:
        for name in EVERYBODY - allowed:
            await check_refused(venue, people[name], action)
        if allowed and not isinstance(action, FOR_SHOW):
            assert await send(people[actor if actor in allowed else "owner"], action) == [], action


async def test_a_stand_in_has_none_of_those_rights(venue):
    people, code = await a_full_room(venue)
    for name in HOSTS:
        await people[name].say("leave")
    venue.server.clock.stop()
    assert venue.server.rooms.with_code(code).room.host == "stand-in"
    for action, _ in ROOM_ACTIONS:
        await check_refused(venue, people["stand-in"], action)


async def test_chat_needs_a_place_and_no_mute_and_a_challenge_needs_a_name(venue):
    people, code = await a_full_room(venue)
    await send(people["owner"], p.Mute("racer"))
    venue.server.clock.stop()
    for name in "racer", "waiting", "removed", "stranger":
        await check_refused(venue, people[name], p.Say("boo"))
    assert await ask(await Raw.connect(venue), p.Challenge(f"{code}-1")) == "not_allowed"


async def test_counting_towards_a_season_needs_the_operators_leave(venue):
    people, _ = await a_full_room(venue)
    await operator(venue, "season add", "cup", hosts=["owner"])
    await operator(venue, "season add", "other", hosts=["stranger"])
    await operator(venue, "season add", "over")
    await operator(venue, "season close", "over")
    bot = await Raw.connect(venue, hello=False)
    await bot.say("hello", version=p.VERSION, name="robot", secret=secret_of("owner"), bot=True)
    people["bot"] = bot
    venue.server.clock.stop()
    for action, allowed in [
        (p.Open(Settings(season="cup")), set()),  # The owner is in a room already.
        (p.Open(Settings(season="over")), set()),
        (p.Configure(Settings(("golf",), any_deal=True, season="other")), set()),
        (p.Configure(Settings(("golf",), any_deal=True, season="over")), set()),
        (p.Configure(Settings(("golf",), any_deal=True, season="cup")), OWNER),
        (p.Configure(Settings(("golf",), any_deal=True, season="cup", rounds=2)), HOSTS),
    ]:
        for name in {*EVERYBODY, "bot"} - allowed:
            await check_refused(venue, people[name], action)
        for name in allowed:
            assert await send(people[name], action) == [], action
    assert await ask(people["stranger"], p.Practice(Settings(season="other"))) == "not_allowed"


async def test_an_action_on_devices_or_own_data_needs_the_name(venue, tmp_path):
    ann = await Raw.connect(venue, "ann")
    id = only(ann.stream, "welcome")[0]["device"]
    bot = await Raw.connect(venue, hello=False)
    await bot.say("hello", version=p.VERSION, name="robot", secret=secret_of("ann"), bot=True)
    async with serving(tmp_path / "own", owner=secret_of("ann")) as own:
        for nobody in await Raw.connect(venue), bot, await Raw.connect(own, "ann"):
            on_data = p.GetOwnData(), p.EraseMe("ann"), p.EraseMe("robot")
            for action in p.LinkDevice(), p.GetDevices(), p.DropDevice(id), *on_data:
                assert await ask(nobody, action) == "not_allowed", action
    assert await ask(await Raw.connect(venue, "eve"), p.DropDevice(id)) == "not_found"
    assert await ask(await Raw.connect(venue, "eve"), p.EraseMe("ann")) == "not_allowed"


async def test_every_action_of_the_operators_needs_the_key(venue, tmp_path):
    await a_full_room(venue)
    venue.server.clock.stop()
    before, (key_file,) = server_state(venue.server), (tmp_path / "server").glob("admin.key*")
    for action in venue.server.api.admin_actions(""):
        async with wire.line(int(key_file.read_text().split()[0])) as (reader, writer):
            writer.write(json.dumps(["not the key", action, {"words": ["racer"]}]).encode() + b"\n")
            assert await reader.read() == b"", action
    assert server_state(venue.server) == before
    assert await operator(venue, "audit") == []


async def ask(client, query):
    """The code of its refusal, which can come after the answers to later requests."""
    await client.send(to_builtins(query))
    return (await client.receive()).get("code")
