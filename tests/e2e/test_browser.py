"""The web page, in a real Chromium against a real server."""

import asyncio
import os
import random
import re
import shutil
from contextlib import AsyncExitStack

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from solrace import Game
from solrace import protocol as p
from solrace.cards import DOWN, label
from solrace.games import FAMILIES
from tests.lines import winning_line
from tests.serving import Venue, play, play_like_a_person, reach, serving, start

pytestmark = pytest.mark.asyncio(loop_scope="module")
module_fixture = pytest_asyncio.fixture(scope="module", loop_scope="module")
fixture = pytest_asyncio.fixture(loop_scope="module")

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}
MARKUP = "<img src=x onerror=a"  # As much of one as fits in a name.
expect.set_options(timeout=10_000)

CARDS = """(board) => [...board.querySelectorAll(".card")]
    .sort((a, b) => a.style.zIndex - b.style.zIndex).map((card) => card.ariaLabel)"""
STRAYS = """() => [...document.querySelectorAll(".card, .caption")].filter((each) => {
    const own = each.getBoundingClientRect(), felt = each.closest(".board").getBoundingClientRect();
    return own.left < felt.left || own.right > felt.right || own.bottom > felt.bottom;
}).length + (document.documentElement.scrollWidth > innerWidth)"""


@module_fixture
async def browser(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    home = str(tmp_path_factory.mktemp("home"))
    env = os.environ | dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], home)
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=chromium, env=env)
        yield await launched.new_context(viewport=DESK)
        await launched.close()


@fixture
async def page(browser):
    """Anything on its console fails the test, a breach of the content security policy included."""
    tab = await browser.new_page()
    tab.complaints = []
    tab.on("console", lambda message: tab.complaints.append(message.text))
    tab.on("pageerror", lambda error: tab.complaints.append(error.stack))
    yield tab
    await tab.close()
    assert tab.complaints == []


@module_fixture
async def server(tmp_path_factory):
    """One for all, so that the browser fetches the page's files once."""
    limits = {"races_per_player": 100, "messages_per_second": 1000}
    async with serving(tmp_path_factory.mktemp("server"), limits) as running:
        yield running.server


@fixture
async def venue(server):
    async with AsyncExitStack() as stack:
        yield Venue(stack, server.port, server)


def link(venue, path=""):
    return f"http://127.0.0.1:{venue.port}/{path}"


def watch_link(venue, host, options=""):
    return link(venue, f"{host.lobby.code}/{host.lobby.watch_key}{options}")


def board(page, name):
    return page.locator(".board", has=page.get_by_text(name, exact=True))


async def shows(page, name, rules, position):
    """Waits until a racer's board has just these cards, each in its pile and at its height."""

    def by_pile(labels):
        return sorted(labels, key=lambda text: text.split()[0])

    wanted = by_pile(
        f"{pile.name} {'face down' if card & DOWN else label(card)}"
        for pile, cards in zip(rules.piles, position.piles, strict=True)
        for card in cards
    )
    async with asyncio.timeout(20):
        while by_pile(await board(page, name).evaluate(CARDS)) != wanted:
            await page.evaluate("new Promise(requestAnimationFrame)")


async def shows_hand(page, racer):
    await shows(page, racer.name, racer.hand.rules, racer.hand.position)


def after(moves):
    game = Game.deal("freecell", "ms-1")
    for move in moves:
        game.play(move)
    return game.rules, game.now


async def test_a_live_race_from_lobby_to_replay(page, venue):
    line = winning_line()
    ann, rival = await venue.lobby("ann", MARKUP, seed="ms-1")
    code = ann.lobby.code
    await page.goto(watch_link(venue, ann).lower())
    await expect(page.locator(".racers bdi")).to_have_text(["ann", MARKUP])
    await expect(page.locator("code")).to_have_text(f"solrace join 127.0.0.1:{venue.port}/{code}")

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
    await expect(page.locator(".results h2")).to_contain_text("ann wins")
    await expect(page.locator(".standing b")).to_have_text([re.compile(r"0:\d\d\.\d"), "gave up"])
    await expect(page.locator("img")).to_have_count(1)  # The logo.

    await page.get_by_role("link", name="Replay").click()
    await page.get_by_label("Timeline").press("End")
    assert page.url == link(venue, f"{code}-1")
    await shows(page, "ann", *after(line))
    for _ in range(3):
        await page.keyboard.press("ArrowLeft")
    await shows(page, "ann", *after(line[:-3]))
    await page.keyboard.press("ArrowRight")
    await shows(page, "ann", *after(line[:-2]))
    await page.get_by_label("Timeline").fill("0")
    await shows(page, MARKUP, *after([]))
    await page.keyboard.press("Space")
    await expect(page.locator(".results h2")).to_contain_text("ann wins")


async def test_every_game_is_drawn_and_fits_a_desk_and_a_phone(page, venue):
    (ann,) = await venue.lobby("ann")
    await page.goto(watch_link(venue, ann))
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


async def test_a_sealed_race_plays_back_when_it_ends_and_reaches_the_tables(page, venue):
    game = "poker-squares-english"  # No other test's races are in its table.
    ada, rival = await venue.race("ada", MARKUP, games=(game,), public=True, rated=True)
    await page.goto(link(venue))
    await page.locator(".listing", has_text="hosted by ada").click()
    await play(ada, [f"s-p{n}" for n in range(1, 26)])
    await expect(page.locator(".standing").first).to_contain_text("finished")
    await expect(page.locator(".chart.big .curve")).to_have_count(2)
    await expect(page.locator(".card")).to_have_count(0)

    rival.send(p.GiveUp())
    await page.get_by_label("Timeline").press("End")
    await shows_hand(page, ada)
    await reach("results", ada)
    (rating,) = (each.after for each in ada.race.results.ratings if each.name == "ada")
    await expect(page.locator(".standing").first).to_contain_text(f"{rating} (+")

    await page.goto(link(venue))
    await expect(page.locator("td a", has_text="Poker Squares (english)")).to_have_attribute(
        "href", f"/{ada.race.info.id}"
    )
    await page.get_by_label("Game").select_option(game)
    await expect(page.locator("#tables tbody a")).to_have_text(["ada", MARKUP])
    await expect(page.locator("#tables tbody tr").first).to_contain_text(str(rating))
    await page.get_by_role("link", name=MARKUP).click()
    await expect(page.locator("#tables h3")).to_have_text(MARKUP)


async def test_a_match_of_teams_and_a_daily_deal_with_ghosts(page, venue):
    ann, bob = await venue.race("ann", "bob", games=("memory",), rounds=2, teams=2)
    await page.goto(watch_link(venue, ann))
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
        await play_like_a_person(venue, racer, moves)
        await reach("results" if racer is ann else "running", racer)
    await page.goto(link(venue, bob.lobby.code))
    await expect(page.locator(".standing .name")).to_have_text(["bob", "annghost"])
    await expect(page.locator(".curve.ghost")).to_have_count(1)
    await page.goto(link(venue, "?game=cribbage-squares&by=daily"))
    await expect(page.locator("#tables tbody a")).to_have_text(["ann"])


async def test_a_race_of_64_follows_the_leader_or_a_picked_racer(page, venue):
    racers = await venue.lobby(*(f"racer {n}" for n in range(63)), seed="ms-1")
    bot = await venue.connect("Robin", bot=True)
    await bot.enter(p.Join(racers[0].lobby.code))
    await start(*racers, bot)
    await page.goto(watch_link(venue, racers[0]))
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


async def test_the_overlay_is_transparent_and_keeps_the_code_to_itself(page, venue):
    ann, _ = await venue.race("ann", "Cy")
    await page.goto(watch_link(venue, ann, "?overlay=board&racer=cy"))
    await expect(page.locator(".board .name")).to_have_text(["Cy"])
    for element in "html", "body":
        await expect(page.locator(element)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    assert ann.lobby.code not in await page.inner_text("body")


async def test_a_closed_room_falls_back_on_its_record(page, venue):
    (ann,) = await venue.race("ann", seed="ms-1")
    await page.goto(watch_link(venue, ann))
    await play(ann, winning_line())
    await expect(page.locator(".results")).to_be_visible()
    await ann.leave()
    await expect(page.get_by_role("status")).to_contain_text("Everybody has left")
    await page.reload()
    await page.get_by_label("Timeline").press("End")
    await shows(page, "ann", *after(winning_line()))
    await page.goto(link(venue, "22222222"))
    await expect(page.get_by_role("status")).to_contain_text("No race here has the code 22222222")


async def test_it_comes_back_after_a_restart_but_not_after_a_final_close(page, tmp_path):
    line = winning_line()
    async with serving(tmp_path) as first:
        (ann,) = await first.race("ann", seed="ms-1")
        code = ann.lobby.code
        await page.goto(watch_link(first, ann))
        await shows_hand(page, ann)
    await expect(page.get_by_role("status")).to_have_text("Reconnecting…")

    async with serving(tmp_path, port=first.port) as second:
        ann = await second.connect("ann")
        await ann.enter(p.Join(code))
        await play(ann, line[:9])
        await shows_hand(page, ann)
        await expect(page.get_by_role("status")).to_be_hidden()
        page.complaints[:] = [each for each in page.complaints if "WebSocket conn" not in each]

        await page.clock.install()
        await page.evaluate("window.dialled = 0; WebSocket = function () { dialled++ }; 0")
        (watcher,) = second.server.rooms.with_code(code).audience.watchers
        watcher.dismiss(p.FINAL_CLOSE, "Go away")
        await expect(page.get_by_role("status")).to_have_text("Go away")
        await page.clock.fast_forward(60_000)
        assert await page.evaluate("dialled") == 0


async def test_it_redials_when_the_line_goes_silent(page, tmp_path):
    async with serving(tmp_path) as venue:
        (ann,) = await venue.lobby("ann")
        await page.clock.install()
        await page.goto(watch_link(venue, ann))
        await expect(page.locator(".watching")).to_have_text("1 watching")
        (watcher,) = venue.server.rooms.with_code(ann.lobby.code).audience.watchers
        watcher.transport.pause_reading()
        async with asyncio.timeout(20):
            while ann.lobby.watching == 1:
                await page.clock.fast_forward(10_000)
        watcher.transport.abort()
        await page.goto("about:blank")
    page.complaints[:] = [each for each in page.complaints if "WebSocket conn" not in each]


async def fetch(venue, path, method="GET"):
    reader, writer = await asyncio.open_connection("127.0.0.1", venue.port)
    writer.write(f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    head, _, body = (await reader.read()).decode().partition("\r\n\r\n")
    writer.close()
    return int(head.split()[1]), head, body


async def test_only_the_page_and_its_files_are_served(venue):
    status, head, body = await fetch(venue, "/abcd2345-2?overlay")
    assert status == 200
    assert "default-src 'none'" in head and "unsafe" not in head
    assert await fetch(venue, "/", "HEAD") == (200, head, "")
    assert (await fetch(venue, "/", "POST"))[0] == 405
    folder = re.search(r"/static/\w+/", body)[0]
    assert "text/javascript" in (await fetch(venue, f"{folder}main.js"))[1]
    for path in f"{folder}../../__init__.py", folder, "/static/main.js", "/ABC", "index.html":
        assert (await fetch(venue, path))[0] == 404
