"""A host's evening in the terminal."""

from datetime import timedelta

from solrace import protocol as p
from tests.client.tui_tools import MS_1
from tests.club import operator
from tests.terminal import CTRL_K, END, ENTER


async def test_a_racing_host_removes_a_troll_and_approves_a_friend(venue, client, monkeypatch):
    monkeypatch.setattr("solrace_server.logic.admission._RETRY", 20)
    ann = await client("ann", "host", *MS_1)
    code = await ann.code()
    quiet, troll = await venue.connect("quiet"), await venue.connect("troll")
    for session in quiet, troll:
        await session.enter(p.Watch(code))
    troll.send(p.Say("boo"))
    await ann.sees("boo")
    ann.press("s")
    await ann.sees("0 moves")
    ann.press(CTRL_K, "x", "q")
    await troll.until(lambda: not troll.lobby)
    fay = await client("fay", "join", code)
    await fay.sees("Waiting for the host to let you in")
    await ann.sees("1 to approve", "0 moves")
    ann.press(CTRL_K)
    await ann.finds(r"fay +waiting +same address as troll")
    ann.press(ENTER)
    await fay.sees("you race next")
    await ann.finds(r"fay +racing")
    ann.click("troll")
    ann.press("u")
    await ann.loses("removed")
    await troll.enter(p.Watch(code))


async def test_somebody_who_is_muted_learns_of_it_before_they_type(venue, client):
    (ann,) = await venue.lobby("ann")
    bob = await client("bob", "join", f"127.0.0.1:{venue.port}/{ann.lobby.code}")
    await ann.until(lambda: len(ann.lobby.racers) == 2)
    ann.send(p.Mute("bob"))
    ann.send(p.Ready())
    await bob.sees("1 ready")
    bob.press("/")
    await bob.sees("The host has muted you")


async def test_an_organiser_voids_a_round_and_holds_the_next(venue, client):
    ann = await client("ann", "host", *MS_1, "--rounds", "2", "--organise")
    bob = await client("bob", "join", await ann.code())
    await bob.sees("1 racer,", "Organised by ann")
    ann.press("s", "k")
    await bob.sees("0 moves")
    await ann.sees("v void")
    ann.press("h", "v")
    await ann.sees("This race ends now")
    ann.press("y", "q")
    await bob.sees("The host has voided round 1", "on hold")
    await ann.sees("h go on")
    ann.press("s")
    await bob.sees("round 1 of 2", "0 moves")


async def test_a_fixture_is_listed_moved_and_cancelled(venue, client):
    ann = await client("ann", "host", *MS_1, "--at", "tomorrow 8pm Tokyo", "--every", "week")
    code = await ann.code()
    await ann.sees("20:00 JST, every week", "Starts by itself in")
    ann.press("q", "y")
    await ann.task
    ann = await client("ann", "fixtures")
    await ann.sees(code, "every week")
    ann.press(ENTER)
    await ann.sees("d date")
    ann.press("d", ENTER, "tomorrow 9:15pm", ENTER)
    await ann.sees("21:15 JST, every week")
    ann.press("d")
    await ann.sees("Cancel it")
    ann.click("Cancel it")
    ann.press("y")
    await ann.task
    assert not venue.server.rooms


async def test_the_form_makes_a_fixture(venue, client):
    ann = await client("ann")
    ann.press("h")
    ann.press(END, ENTER, "thu 8pm", ENTER)
    await ann.sees("Add your time zone")
    ann.press(" UTC", ENTER)
    await ann.sees("20:00 UTC")
    ann.press(END, " ", " ", ENTER)
    await ann.sees("20:00 UTC, every week", "Starts by itself")


async def test_a_seasons_single_race_is_voided(venue, client):
    await operator(venue, "season add", "cup")
    ann = await client("ann", "host", *MS_1, "--season", "cup")
    await ann.code()
    ann.press("s")
    await ann.sees("0 moves")
    ann.press(CTRL_K, "v")
    await ann.sees("Void this race?")
    ann.press("y", "q")
    await ann.sees("The host has voided this race", "starts in")


async def test_with_the_owner_gone_nobody_is_sent_to_a_stand_in_for_the_boards(venue, client):
    ann, bob = await venue.lobby("ann", "bob")
    await ann.leave()
    await bob.until(lambda: bob.lobby.host == "bob")
    cat = await client("cat", "watch", bob.lobby.code)
    await cat.sees("ask ann to let you in")


async def test_a_fixture_that_has_begun_is_not_listed_with_a_date_in_the_past(venue, client):
    soon = venue.server.clock.utc() + timedelta(minutes=30)
    ann = await client("ann", "host", *MS_1, "--at", f"{soon:%Y-%m-%d %H:%M} UTC")
    bob = await venue.connect("bob")
    await bob.enter(p.Join(await ann.code()))
    ann.press("s")
    await ann.sees("0 moves")
    listing = await client("ann", "fixtures")
    await listing.sees("under way now")
