"""The web page, in a real Chromium against a real server."""

import asyncio
import random
import re

import pytest
from playwright.async_api import expect

from solrace import Game
from solrace import protocol as p
from solrace.games import FAMILIES
from solrace.words import game_title
from tests.e2e.pages import DESK, PHONE, STRAYS, board, forgive, link, shows, shows_hand, watch_link
from tests.lines import winning_line
from tests.serving import play, play_like_a_person, reach, serving, start

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = "<img src=x onerror=a"  # As much of one as fits in a name.


def after(moves):
    game = Game.deal("freecell", "ms-1")
    for move in moves:
        game.play(move)
    return game.rules, game.now


async def test_a_live_race_from_lobby_to_replay(page, site):
    line = winning_line()
    ann, rival = await site.lobby("ann", MARKUP, seed="ms-1")
    code = ann.lobby.code
    await page.goto(watch_link(site, ann).lower())
    await expect(page.locator(".racers bdi")).to_have_text(["ann", MARKUP])
    await expect(page.get_by_text(f"solrace join 127.0.0.1:{site.port}/{code}")).to_be_visible()

    await start(ann, rival)
    await shows_hand(page, ann)
    await page.evaluate("addEventListener('transitionrun', (e) => e.target.dataset.glided = '')")
    await play(ann, line[:1])
    await expect(board(page, "ann").locator(".card[data-glided]").first).to_be_visible()
    await play(ann, line[1:20])
    await play(rival, [*line[:5], "u"])
    await shows_hand(page, ann)
    await shows_hand(page, rival)

    chat = "<img src=x onerror=alert(1)>"
    rival.send(p.Say(chat))
    await expect(page.get_by_role("log")).to_have_text(f"{MARKUP} {chat}")
    await page.keyboard.type("/fine\n")
    await expect(page.get_by_role("log")).to_contain_text(re.compile(r"guest #\d+ fine"))

    await play(ann, line[20:])
    rival.send(p.GiveUp())
    await reach("results", ann)
    await expect(page.locator(".results h2")).to_have_text(ann.race.results.verdict.headline)
    await expect(page.locator(".standing .winner")).to_have_text(["ann"])
    await expect(page.locator(".standing").first).to_contain_text(
        re.compile("solved.*too fast.*watched")
    )
    await expect(page.locator(".standing b")).to_have_text([re.compile(r"0:\d\d\.\d"), "gave up"])
    await expect(page.locator("img")).to_have_count(1)  # The logo.

    await page.get_by_role("link", name="Replay").click()
    await page.get_by_label("Timeline").press("End")
    assert page.url == link(site, f"{code}-1")
    await shows(page, "ann", *after(line))
    for _ in range(3):
        await page.keyboard.press("ArrowLeft")
    await shows(page, "ann", *after(line[:-3]))
    await page.keyboard.press("ArrowRight")
    await shows(page, "ann", *after(line[:-2]))
    await page.get_by_label("Timeline").fill("0")
    await shows(page, MARKUP, *after([]))
    await page.keyboard.press("Space")
    await expect(page.locator(".standing .winner")).to_have_text(["ann"])


async def test_every_game_is_drawn_and_fits_a_desk_and_a_phone(page, site):
    (ann,) = await site.lobby("ann")
    await page.goto(watch_link(site, ann))
    dice = random.Random(1)
    for n, game in enumerate([*(family.name for family in FAMILIES), "klondike-draw3-3pass"]):
        ann.send(p.Configure(p.Settings((game,), seed="drawn", any_deal=True)))
        await reach("lobby", ann)
        await start(ann)
        hand = ann.hand
        for _ in range(24):
            if moves := hand.legal_moves():
                await play(ann, [dice.choice(moves)])
        await shows_hand(page, ann)
        captions = hand.rules.captions(hand.position)
        assert await page.locator(".caption").all_text_contents() == list(captions)
        await page.wait_for_function(f"() => !({STRAYS})()")
        await page.set_viewport_size(DESK if n % 2 else PHONE)
        await page.wait_for_function(f"() => !({STRAYS})()")
        ann.send(p.GiveUp())
        await reach("results", ann)


async def test_a_sealed_race_plays_back_when_it_ends_and_reaches_the_tables(page, site):
    game = "poker-squares-english"  # No other test's races are in its table.
    ada, rival = await site.race("ada", MARKUP, games=(game,), public=True, rated=True)
    await page.goto(link(site))
    await page.locator(".listing", has_text="hosted by ada").click()
    await play_like_a_person(site, ada, [f"s-p{n}" for n in range(1, 26)])
    await expect(page.locator(".standing").first).to_contain_text("finished")
    await expect(page.locator(".chart.big .curve")).to_have_count(2)
    await expect(page.locator(".card")).to_have_count(0)

    rival.send(p.GiveUp())
    await page.get_by_label("Timeline").press("End")
    await shows_hand(page, ada)
    await reach("results", ada)
    (rating,) = (each.after for each in ada.race.results.ratings if each.name == "ada")
    await expect(page.locator(".standing").first).to_contain_text(f"{rating} (+")

    await page.goto(link(site))
    await expect(page.locator("td a", has_text=game_title(game))).to_have_attribute(
        "href", f"/{ada.race.info.id}"
    )
    await page.get_by_label("Game").select_option(game)
    await expect(page.locator("#tables tbody a")).to_have_text(["ada", MARKUP])
    await expect(page.locator("#tables tbody tr").first).to_contain_text(str(rating))
    await expect(page.locator("#tables tbody tr").first).to_contain_text(re.compile(r"^–.*\d\?"))
    await page.get_by_role("link", name=MARKUP).click()
    await expect(page.get_by_label("Game")).to_have_value(game)
    await expect(page.locator("#tables h3")).to_have_text(MARKUP)


async def test_a_match_of_teams_and_a_daily_deal_with_ghosts(page, site):
    ann, bob = await site.race("ann", "bob", games=("memory",), rounds=2, teams=2)
    await page.goto(watch_link(site, ann))
    await expect(page.locator(".heading")).to_contain_text("round 1 of 2")
    for racer in ann, bob:
        racer.send(p.GiveUp())
    await expect(page.locator(".match tbody tr")).to_have_text(
        ["team 10.5", "team 20.5", "annteam 10.5", "bobteam 20.5"]
    )
    await expect(page.locator(".results")).to_contain_text("next round in")

    for racer in ann, bob:
        await racer.enter(p.Daily("cribbage-squares"))
        await reach("running", racer)
        moves = [f"s-p{n}" for n in range(1, 17 if racer is ann else 4)]
        await play_like_a_person(site, racer, moves)
        await reach("results" if racer is ann else "running", racer)
    await page.goto(link(site, bob.lobby.code))
    await expect(page.locator(".standing .name")).to_have_text(["bob", "annghost"])
    await expect(page.locator(".curve.ghost")).to_have_count(1)
    await page.goto(link(site, "?game=cribbage-squares&by=daily"))
    await expect(page.locator("#tables tbody a")).to_have_text(["ann"])


async def test_a_race_of_64_follows_the_leader_or_a_picked_racer(page, site):
    racers = await site.lobby(*(f"racer {n}" for n in range(63)), seed="ms-1")
    bot = await site.connect("Robin", bot=True)
    await bot.enter(p.Join(racers[0].lobby.code))
    await start(*racers, bot)
    await page.goto(watch_link(site, racers[0]))
    await expect(page.locator(".standing")).to_have_count(64)
    await play(bot, winning_line()[:-1])
    await play(racers[40], winning_line()[:-9])
    focus = page.locator(".board.focus .name")
    await expect(focus).to_have_text("Robinbot")
    await page.keyboard.press("ArrowDown")
    await expect(focus).to_have_text("racer 40")
    await racers[7].__aexit__()
    await page.locator(".standing", has_text="offline").click()
    await expect(focus).to_have_text("racer 7")
    await page.keyboard.type("zf")
    await expect(page.locator(".board .name")).to_have_text(["Robinbot"])


async def test_the_overlay_is_transparent_and_keeps_the_code_to_itself(page, site):
    ann, _ = await site.race("ann", "Cy")
    await page.goto(watch_link(site, ann, "?overlay=board&racer=cy"))
    await expect(page.locator(".board .name")).to_have_text(["Cy"])
    for element in "html", "body":
        await expect(page.locator(element)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    assert ann.lobby.code not in await page.inner_text("body")


async def test_a_closed_room_falls_back_on_its_record(page, site):
    (ann,) = await site.race("ann", seed="ms-1")
    await page.goto(watch_link(site, ann))
    await play(ann, winning_line())
    await expect(page.locator(".results")).to_be_visible()
    await ann.leave()
    await expect(page.get_by_role("status")).to_contain_text("Everybody has left")
    await page.reload()
    await page.get_by_label("Timeline").press("End")
    await shows(page, "ann", *after(winning_line()))
    await page.goto(link(site, "22222222"))
    await expect(page.get_by_role("status")).to_contain_text("No race here has that code")


@pytest.mark.sqlite_only
async def test_it_comes_back_after_a_restart_but_not_after_a_final_close(page, tmp_path):
    line = winning_line()

    def skip_the_countdown(site):
        site.server.clock._offset += 30_000
        site.server.rooms.with_code(code).act()

    async with serving(tmp_path, countdown=30) as first:
        (ann,) = await first.lobby("ann", seed="ms-1")
        code = ann.lobby.code
        ann.send(p.Start())
        await reach("countdown", ann)
        skip_the_countdown(first)
        await reach("running", ann)
        await page.clock.install()
        await page.goto(watch_link(first, ann))
        await shows_hand(page, ann)
    await expect(page.get_by_role("status")).to_have_text("Reconnecting…")
    await expect(page.locator("h1 .tag")).to_have_text("offline")
    stopped = await page.inner_text(".clock")
    await page.clock.fast_forward(5000)
    await page.keyboard.press("f")
    await expect(page.get_by_role("button", name="Follow", include_hidden=True)).to_have_attribute(
        "aria-pressed", "false"
    )
    assert await page.inner_text(".clock") == stopped

    async with serving(tmp_path, port=first.port) as second:
        await expect(page.locator(".hold")).to_contain_text("held until the racers are back")
        ann = await second.connect("ann")
        await ann.enter(p.Join(code))
        await expect(page.locator(".hold")).to_have_text(re.compile(r"The race goes on in \d+ s"))
        skip_the_countdown(second)
        await expect(page.locator(".hold")).to_be_hidden()
        await play(ann, line[:9])
        await shows_hand(page, ann)
        await expect(page.get_by_role("status")).to_be_hidden()
        forgive(page, "WebSocket conn")

        await page.evaluate("window.dialled = 0; WebSocket = function () { dialled++ }; 0")
        (watcher,) = second.server.rooms.with_code(code).audience.watchers
        watcher.dismiss(p.FINAL_CLOSE, "Go away")
        await expect(page.get_by_role("status")).to_have_text("Go away Connect again")
        await page.clock.fast_forward(60_000)
        assert await page.evaluate("dialled") == 0


async def test_it_redials_when_the_connection_goes_silent(page, tmp_path):
    async with serving(tmp_path) as site:
        (ann,) = await site.lobby("ann")
        await page.clock.install()
        await page.goto(watch_link(site, ann))
        await expect(page.locator(".watching")).to_have_text("1 watching")
        (watcher,) = site.server.rooms.with_code(ann.lobby.code).audience.watchers
        watcher.transport.pause_reading()
        async with asyncio.timeout(20):
            while ann.lobby.watching == 1:
                await page.clock.fast_forward(10_000)
        watcher.transport.abort()
        await page.goto("about:blank")
    forgive(page, "WebSocket conn")


async def fetch(site, path, method="GET"):
    reader, writer = await asyncio.open_connection("127.0.0.1", site.port)
    writer.write(f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    head, _, body = (await reader.read()).decode().partition("\r\n\r\n")
    writer.close()
    return int(head.split()[1]), head, body


async def test_only_the_page_and_its_files_are_served(site):
    status, head, body = await fetch(site, "/abcd2345-2?overlay")
    assert status == 200
    assert "default-src 'none'" in head and "unsafe" not in head
    assert await fetch(site, "/", "HEAD") == (200, head, "")
    assert (await fetch(site, "/", "POST"))[0] == 405
    invitation = "/qr.svg?link=https://{}/ABCD2345"
    assert "<svg" in (await fetch(site, invitation.format("localhost")))[2]
    assert (await fetch(site, invitation.format("elsewhere.example")))[0] == 400
    folder = re.search(r"/static/\w+/", body)[0]
    assert "text/javascript" in (await fetch(site, f"{folder}main.js"))[1]
    for path in f"{folder}../../__init__.py", folder, "/static/main.js", "/ABC", "index.html":
        assert (await fetch(site, path))[0] == 404
