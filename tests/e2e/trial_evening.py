"""An evening with only a phone: hosting, challenges, bots, the daily deal and casting.

Too slow for the suite: run `pytest tests/e2e/trial_evening.py`.
"""

import json
from base64 import urlsafe_b64encode

import pytest
from playwright.async_api import expect

from solrace import protocol as p
from tests.e2e.pages import link
from tests.e2e.touch import Finger, give_name, give_up, press, seated
from tests.server.test_devices import code_from
from tests.serving import secret_of, start

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_host_sets_up_a_race_and_challenges_a_friend(phone, site):
    await site.connect("Taken")
    await phone.goto(link(site))
    await phone.get_by_label("What to race").select_option("golf")
    await phone.get_by_role("button", name="Host a race").tap()
    await give_name(phone, "taken", "Continue")
    await expect(phone.get_by_role("dialog")).to_contain_text("is taken on this server")
    await give_name(phone, "Hal", "Continue")
    await expect(phone.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    code = phone.url.rpartition("/")[2]

    bob, cat = await site.connect("bob"), await site.connect("cat")
    await bob.enter(p.Join(code))
    await cat.enter(p.Watch(code))
    await press(phone, "Options")
    await phone.get_by_label("Game", exact=True).select_option("poker-squares")
    await phone.get_by_label("Teams").fill("2")
    await phone.get_by_label("Knockout").check()
    await press(phone, "Use these options")
    await expect(phone.get_by_role("dialog")).to_contain_text("A knockout is for single racers")
    await phone.get_by_label("Knockout").uncheck()
    await press(phone, "Use these options")
    await press(phone, "Join team 2")
    await bob.until(lambda: bob.lobby.game == "poker-squares" and bob.lobby.racers[0].team == 2)

    for label in "Host (1 without boards)", "cat", "Show the boards":
        await press(phone, label)
    await cat.until(lambda: cat.lobby.watch_key)
    for label in "bob", "Remove", "Close":
        await press(phone, label)
    await bob.until(lambda: not bob.lobby)
    await press(phone, "Add a bot")
    await phone.get_by_role("button", name="rookie").tap()
    await expect(phone.locator(".racers li")).to_have_count(2)
    await press(phone, "Host")
    await phone.get_by_role("button", name="Rookie").tap()
    await press(phone, "Remove")
    await press(phone, "Close")
    await press(phone, "Start")
    await seated(phone)
    await (await Finger.on(phone)).stroke(["p13", 1])
    await give_up(phone)
    await press(phone, "Challenge a friend")
    address = await phone.get_by_role("dialog").locator("code").first.inner_text()

    await phone.evaluate("localStorage.clear()")
    await phone.goto(address)
    await expect(phone.locator(".challenge h2")).to_contain_text("Hal challenges you")
    await give_name(phone, "Fay", "Accept")
    await expect(phone.locator(".rival .name")).to_contain_text(["Hal"])
    await give_up(phone)
    await phone.get_by_role("link", name="The challenge’s table").tap()
    await expect(phone.locator(".challenge tbody bdi")).to_have_text(["Hal", "Fay"])


async def test_bots_the_daily_deal_and_a_quick_race_start_from_the_front_page(phone, site):
    async def choose(way):
        await phone.get_by_label("What to race").select_option("cribbage-squares")
        await phone.get_by_role("button", name=way).tap()

    await phone.goto(link(site))
    await choose("Daily deal")
    await give_name(phone, "Dee", "Continue")
    await seated(phone)
    await phone.goto(link(site))
    await phone.get_by_role("link", name="Back to your room").tap()
    await give_up(phone)
    await press(phone, "Leave")
    await choose("Daily deal")
    await expect(phone.get_by_role("status")).to_contain_text("You have had today")
    await phone.get_by_role("link", name="All races").last.tap()

    await choose("Race bots")
    await expect(phone.locator(".rival")).to_have_count(4)
    for label in "Menu", "Leave the room", "Leave":
        await press(phone, label)
    await choose("Quick race")
    await expect(phone.get_by_role("button", name="Race bots instead")).to_be_visible()
    await (await site.connect("bob")).enter(p.Quick("cribbage-squares"))
    await expect(phone.locator(".rival .name")).to_have_text(["Dee", "bob"])


async def test_a_caster_brings_a_name_from_the_terminal_and_gets_sealed_boards(phone, site):
    cass = await site.connect("Cass")
    site.server.api.names.casters.add("cass")
    packed = urlsafe_b64encode(json.dumps([site.url, "Cass", secret_of("Cass")]).encode())
    identity = f"solrace-identity:{packed.decode()}"
    (ann,) = await site.lobby("ann", watch="sealed")
    await start(ann)
    await phone.goto(link(site, f"{ann.lobby.code}?overlay#{identity}"))
    await expect(phone.locator(".board .card").first).to_be_visible()

    await phone.goto(link(site))
    await press(phone, "Choose a name")
    await press(phone, "My name is on another device")
    await phone.get_by_label("Link or recovery code").fill(await code_from(cass))
    await give_name(phone, "Cass", "Continue")
    await expect(phone.get_by_role("button", name="Cass")).to_be_visible()
    await phone.goto(link(site, ann.lobby.code))
    await press(phone, "Just watch")
    await expect(phone.locator(".board .card").first).to_be_visible()
    assert [racer.name for racer in ann.lobby.racers] == ["ann"]
