"""The front page: its lists and tables stay true, and stay still under the user's hands."""

import re

import pytest
from playwright.async_api import expect

from solrace import protocol as p
from solrace.words import game_title
from tests.e2e.pages import forgive, link
from tests.serving import play, play_like_a_person, reach, serving

pytestmark = pytest.mark.asyncio(loop_scope="session")

HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


async def fill_the_grid(site, name, game):
    (racer,) = await site.race(name, games=(game,), public=True)
    await play_like_a_person(site, racer, [f"s-p{n}" for n in range(1, racer.hand.rules.goal + 1)])
    await reach("results", racer)
    return racer


async def test_the_focus_and_a_typed_date_outlast_a_refresh(page, site):
    (ann,) = await site.lobby("ann", public=True)
    await page.clock.install()
    await page.goto(link(site, "?by=daily"))
    listing = page.locator(".listing", has_text="hosted by ann")
    await listing.focus()
    await site.lobby("bob", public=True)
    await (await site.connect("cat")).enter(p.Join(ann.lobby.code))
    await expect(page.get_by_label("Day")).not_to_have_value("")
    await page.clock.fast_forward(5000)
    await expect(listing).to_contain_text("2 racers")
    await expect(listing).to_be_focused()

    await page.get_by_label("Day").focus()
    await page.keyboard.type("12052026", delay=40)
    await expect(page.locator("#tables .empty")).to_contain_text("Nobody has finished")
    await expect(page.get_by_label("Day")).to_have_value("2026-12-05")


async def test_the_lists_and_tables_catch_up_and_fit_a_small_phone(page, site):
    game, long_name = "cribbage-squares", "W" * 20
    await page.clock.install()
    await page.set_viewport_size({"width": 320, "height": 640})
    await page.goto(link(site, f"?game={game}&by=points"))
    await expect(page.locator("#tables .empty")).to_contain_text("Nobody is in this table")
    await fill_the_grid(site, long_name, game)
    await page.clock.fast_forward(31_000)
    await expect(page.locator("#tables tbody a")).to_have_text([long_name])
    await expect(page.locator("#tables th")).to_contain_text(["Solved", "First"])
    await expect(page.locator(".legend")).to_contain_text("F first S solved L neither")

    await page.evaluate(HIDE, True)
    (dan,) = await site.race("dan", games=("freecell cells=2 runs=any",), public=True)
    dan.send(p.GiveUp())
    await reach("results", dan)
    headline = dan.race.results.verdict.headline
    await dan.leave()
    await page.evaluate(HIDE, False)
    await expect(page.get_by_role("cell", name=headline, exact=True)).to_be_visible()
    await expect(page.locator('option[value="freecell cells=2 runs=any"]')).to_have_text(
        game_title("freecell cells=2 runs=any")
    )

    wide = "(sheets) => sheets.filter((sheet) => sheet.scrollWidth > sheet.clientWidth).length"
    assert await page.locator(".sheet, html").evaluate_all(wide) == 0
    await page.get_by_role("link", name=long_name, exact=True).click()
    await expect(page.locator("#tables h3")).to_have_text(long_name)
    assert await page.locator(".sheet, html").evaluate_all(wide) == 0


async def test_records_are_kept_apart_by_difficulty(page, site):
    (eve,) = await site.lobby("eve", any_deal=False, difficulty="easy", public=True)
    await page.goto(link(site, eve.lobby.code))
    await expect(page.locator(".lobby")).to_contain_text("easy deal")
    eve.send(p.Start())
    await reach("running", eve)
    site.server.clock._offset += 100_000
    await play(eve, site.room(eve).race.state.deal.solution)
    await expect(page.locator(".results")).to_contain_text("easy deal")

    await page.goto(link(site, "?game=freecell&by=time"))
    level = page.get_by_label("Difficulty")
    await expect(level.locator("option")).to_have_text(["Easy", "Normal", "Hard"])
    await expect(page.locator("#tables .empty")).to_contain_text("Nobody is in this table")
    await level.select_option("easy")
    await expect(page.locator("#tables tbody tr")).to_have_text([re.compile(r"1eve1:4.*100%0S")])
    await page.get_by_label("Game").select_option("memory")
    await expect(level).to_be_hidden()


async def test_with_the_server_down_no_table_stands_under_another_heading(page, tmp_path):
    async with serving(tmp_path) as site:
        await fill_the_grid(site, "ann", "cribbage-squares")
        await page.goto(link(site, "?game=cribbage-squares&by=points"))
        await expect(page.locator("#tables tbody a")).to_have_text(["ann"])
    await expect(page.get_by_role("status")).to_have_text("Reconnecting…")
    await page.get_by_label("Game").select_option("golf")
    await expect(page.locator("#tables .sheet")).to_have_text("Loading…")
    await page.goto("about:blank")
    forgive(page, "WebSocket conn")
