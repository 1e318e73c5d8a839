"""The main flows in Firefox and in Chromium, both behind Caddy with TLS.

Too slow for the suite: run `pytest tests/e2e/trial_browsers.py`. It needs `firefox-esr`.
"""

import os

import pytest
from playwright.async_api import async_playwright, expect

from solrace import Game
from solrace import protocol as p
from solrace.assist import finishing_line
from tests.e2e.outside import program
from tests.e2e.pages import shows_own
from tests.e2e.test_browser_moves import keys_for
from tests.e2e.test_deploy import caddy  # noqa: F401
from tests.e2e.touch import POINT_OF, pointing, seated
from tests.lines import winning_line
from tests.serving import reach

NO_EMULATION = dict.fromkeys(
    ["color_scheme", "reduced_motion", "forced_colors", "contrast"], "null"
)
"""This Firefox lacks the command for these."""


@pytest.fixture(params=["firefox-esr", "chromium"])
async def tab(request, tmp_path):
    launch = {"executable_path": program(request.param), "env": os.environ | {"HOME": tmp_path}}
    async with async_playwright() as playwright:
        if request.param == "chromium":
            browser = await playwright.chromium.launch(**launch)
        else:  # An ordinary Firefox, through WebDriver BiDi.
            browser = await playwright.firefox.launch(channel="moz-firefox", **launch)
        page, errors = await browser.new_page(ignore_https_errors=True, **NO_EMULATION), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        await browser.close()
    assert errors == []


async def click(page, label):
    await page.get_by_role("button", name=label).last.click()


async def drag(page, spots):
    await page.wait_for_function("() => !document.getAnimations().length")
    first, second = [await page.evaluate(POINT_OF, spot) for spot in spots]
    await page.mouse.move(**first)
    await page.mouse.down()
    await page.mouse.move(**second, steps=2)
    await page.mouse.up()


async def test_hosting_racing_reloading_and_a_replay(tab, caddy):  # noqa: F811
    await tab.goto(f"https://127.0.0.1:{caddy.port}/")
    await tab.get_by_label("What to race").select_option("freecell")
    await click(tab, "Host a race")
    await tab.get_by_role("textbox", name="Your name").fill("Pat")
    await click(tab, "Continue")
    await expect(tab.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    ann = await caddy.connect("ann")
    await ann.enter(p.Join((await tab.evaluate("location.pathname"))[1:]))
    await click(tab, "Options")
    await tab.get_by_label("Seed").fill("ms-1")
    await click(tab, "Use these options")
    await click(tab, "Start")
    await seated(tab)

    game = Game.deal("freecell", "ms-1")
    for count, text in enumerate(winning_line()):
        move = game.rules.check(game.now, game.rules.notation.parse(text))
        if count == 10:
            await expect(tab.locator(".time-taken")).to_contain_text("10 moves")
            await tab.reload()
        if count <= 10:
            await shows_own(tab, game.rules, game.now)
            await drag(tab, pointing(game.rules, game.now, move))
        else:
            await tab.keyboard.type(keys_for(game.rules, game.now, move))
        game.play(text)
        if finishing_line(game.rules, game.now, False):
            break
    await ann.until(lambda: ann.race.standings[0].outcome == "won")
    ann.send(p.GiveUp())
    await reach("results", ann)
    await expect(tab.locator(".results h2")).to_contain_text("Pat wins")
    await tab.keyboard.type("/well played")
    await tab.keyboard.press("Enter")
    await ann.until(lambda: ann.chat)
    await tab.get_by_role("link", name="Replay").click()
    await expect(tab.get_by_label("Timeline")).to_be_visible()

    await tab.goto(f"https://127.0.0.1:{caddy.port}/{ann.lobby.code}")
    await click(tab, "Rematch")
    ann.send(p.Ready())
    await seated(tab)
