"""A club with no terminal: hosting, fixtures, seasons, and members with their devices and data."""

import json
import re

import pytest
from playwright.async_api import expect

from solrace import protocol as p
from solrace.schedule import Schedule
from solrace.settings import Settings
from tests.club import GOLF, operator, play_night
from tests.e2e.conftest import quiet_page
from tests.e2e.pages import link
from tests.e2e.touch import give_name, press, seated
from tests.server.test_devices import code_from
from tests.serving import reach, serving

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_guest_waits_for_approval_and_then_runs_the_night(phone, site):
    ann, bob = await site.lobby("ann", "<b>bob", rounds=2, **GOLF)
    ann.send(p.SetEntry("approval"))
    await ann.until(lambda: ann.lobby.entry == "approval")
    await phone.goto(link(site, ann.lobby.code))
    await give_name(phone, "Wes")
    await expect(phone.get_by_text("Waiting for the host")).to_be_visible()
    await ann.until(lambda: len(ann.lobby.people) > 2)
    assert [each.name for each in ann.lobby.people if each.status == "waiting"] == ["Wes"]
    ann.send(p.Approve("Wes"))
    await expect(phone.locator(".racers li")).to_have_count(3)
    await expect(phone.get_by_role("button", name="Host")).to_have_count(0)

    chat = phone.get_by_label("Say something")
    ann.send(p.Mute("Wes"))
    await expect(phone.get_by_text("The host has muted you")).to_be_visible()
    await phone.reload()
    await expect(chat).to_be_disabled()
    assert not ann.lobby.muted
    ann.send(p.Mute("Wes", muted=False))
    await expect(chat).to_be_enabled()

    ann.send(p.Appoint("Wes"))
    ann.send(p.Start())
    await seated(phone)
    for label in "Menu", "Host", "Hold next round", "<b>bob", "Remove", "Undo removal":
        await press(phone, label)
    await bob.until(lambda: not bob.lobby)
    for label in "Void a round…", "Void round 1", "Close":
        await press(phone, label)
    await expect(phone.locator(".results h2")).to_contain_text("Void")
    await expect(phone.locator(".hold")).to_have_text("The host is holding the next round.")
    await bob.enter(p.Join(ann.lobby.code))

    ann.send(p.Kick("Wes"))
    await expect(phone.get_by_role("status")).to_have_text(
        "The host removed you from the room. Open the link again"
    )


async def test_a_fixture_is_planned_for_a_season_and_read_in_another_zone(phone, chromium, site):
    season = "Cup 50% +é"
    await operator(site, "season add", season, best=1)
    void = await play_night(site, "ann", "bob", season=season, public=True)
    for order in ("bob", "cat", "ann"), ("ann", "bob"):
        await play_night(site, *order, season=season)
    await operator(site, "void", void, "wrong deal")

    await phone.goto(link(site))
    await expect(phone.get_by_role("row", name="Void: wrong deal").locator(".tag")).to_be_visible()
    await phone.get_by_role("button", name="Plan a race night").tap()
    await give_name(phone, "Hal", "Continue")
    await phone.get_by_label("Time zone").fill("tokyo")
    await phone.get_by_label("Date and time").fill("2020-01-02T20:00")
    await phone.get_by_label("Season").select_option(season)
    await phone.get_by_label("Entry").select_option("approval")
    await press(phone, "Make the link")
    await press(phone, "Date")
    fixture = site.server.rooms.with_code(phone.url[-8:]).room.fixture
    assert fixture.schedule == Schedule("2020-01-02T20:00", "Asia/Tokyo", 7)
    for label in "Skip the next date", "Skip it":
        await press(phone, label)
    await expect(phone.locator(".date p")).to_have_text(re.compile(r"in (7|8|9|1\d) d.*every week"))

    zone = {"timezone_id": "Asia/Kolkata", "locale": "en-GB"}
    async with await chromium.new_context(**zone) as context, quiet_page(context) as guest:
        await guest.goto(phone.url)
        await expect(guest.locator(".date h2")).to_have_text(re.compile("Thursday.*16:30"))
        address = await guest.get_by_text("Add to calendar").evaluate("(link) => link.href")
        assert "TZID=Asia/Tokyo" in await (await context.request.get(address)).text()

    await phone.get_by_role("link", name=season).tap()
    rows = ["1bob2212(0)", "2ann121(0)1", "3cat1101–"]
    await expect(phone.locator(".season tbody tr")).to_have_text(rows)
    await operator(site, "say", "<i>Tea</i>")
    await expect(phone.locator(".banner bdi")).to_have_text("<i>Tea</i>")


async def test_a_member_links_a_browser_streams_is_renamed_and_erases_themselves(phone, tmp_path):
    async with serving(tmp_path, members_only=True) as site:
        (made,) = await operator(site, "invite", uses=2)
        invitation = made["link"].partition("#invite=")[2]
        ann = await site.connect("ann", invitation=invitation)
        await ann.enter(p.Open(Settings(**GOLF)))
        await phone.goto(link(site))
        await expect(phone.get_by_role("heading").first).to_contain_text("members only")
        await phone.get_by_label("Invitation link").fill(made["link"])
        await press(phone, "Use it")
        await expect(phone.locator(".entrance")).to_contain_text("pick a name")
        await give_name(phone, "ann", "Join the club")
        await phone.get_by_label("Link or recovery code").fill((await code_from(ann)).lower())
        for label in "Join the club", "ann", "Link a stream’s overlay":
            await press(phone, label)
        ending = await phone.get_by_text("?overlay#").first.inner_text()

        ann.send(p.Start())
        await reach("running", ann)
        await phone.goto(link(site, f"{ann.lobby.code}/{ann.lobby.watch_key}{ending}"))
        await expect(phone.locator(".board .card").first).to_be_visible()
        ann.send(p.GiveUp())
        await reach("results", ann)
        await ann.leave()

        await operator(site, "rename", "ann", "Anna")
        await phone.goto(link(site))
        await expect(phone.locator(".banner")).to_contain_text("changed your name to Anna")
        await press(phone, "Anna")
        await phone.locator(".person", has_text="Stream overlay").get_by_text("Drop").tap()
        await press(phone, "Drop")
        await expect(phone.locator(".person")).to_have_count(2)
        async with phone.expect_download() as download:
            await press(phone, "Download my data")
        data = json.loads((await (await download.value).path()).read_text())
        assert ["Anna" in race["record"] for race in data["races"]] == [True]

        await press(phone, "Erase me…")
        await phone.get_by_label("Type your name").fill("anna")
        await press(phone, "Erase")
        await expect(phone.get_by_text("You have been erased", exact=True)).to_be_visible()
        await press(phone, "Close")
        await expect(phone.get_by_role("heading").first).to_contain_text("members only")
        assert await operator(site, "members") == []
