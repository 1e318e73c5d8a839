"""The page on a phone: its size, how soon it can be played, and how soon a tap is on screen.

python -m tests.bench.page [loading] [taps] [keys]

Tap to paint comes from winning Klondike by touch against a racer on the terminal's session code,
through 150 ms of round trip and a reload. Most of it is the wait for the browser's next frame, so
that and the page's own work are given apart.

Last, the page and the terminal's controls get the same keys at the same pace, at 150 ms.
"""

import asyncio
import random
import shutil
import statistics
import sys
import tempfile
from itertools import product

from playwright.async_api import async_playwright, expect

from solrace import Game
from solrace import protocol as p
from solrace.assist import finishing_line
from solrace_client.session import Session
from solrace_client.table import Controls
from tests.e2e.pages import NO_GPU, shows_own
from tests.e2e.touch import (
    TOUCH,
    Finger,
    give_name,
    keys_along,
    own_run,
    seated,
    sit_down,
    type_keys,
    wait_until,
)
from tests.proxy import bad_line
from tests.serving import play, secret_of, serving, start

ROUND_TRIP_4G, BYTES_A_SECOND_4G = 0.06, 9_000_000 // 8
LOADS = 5
FINGER_DOWN = 0.05, 0.1
"""Seconds. A finger that lifted at once would always do so just after a frame."""
PACES = 0.1, 0.2
"""Seconds a move. The first is beyond any person's pace for a whole game."""

NOTE_ARRIVALS = """new MutationObserver(() => {
    if (document.querySelector(".joining")) window.asked ??= performance.now();
    if (document.querySelector(".felt .card")) window.dealt ??= performance.now();
}).observe(document, { childList: true, subtree: true })"""
BYTES = """() => ["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind))
    .reduce((total, { transferSize }) => total + transferSize, 0)"""
TIME_TAPS = """addEventListener("pointerup", ({ timeStamp, target }) => {
    if (!target.closest(".felt")) return;
    const cards = () => [...target.querySelectorAll(".card")].map((card) => card.ariaLabel).join();
    const before = cards(), began = performance.now();
    addEventListener("pointerup", () => {
        const handling = performance.now() - began, moved = cards() !== before;
        requestAnimationFrame((due) => {
            const frame = performance.now(), { port1, port2 } = new MessageChannel();
            port1.onmessage = () => {  // This runs once the frame has been painted.
                const now = performance.now();
                const work = handling + now - frame, idle = now - began - work;
                const onTime = moved && now < due + 1000 / 60;
                noteTap({ onTime, work, idle, handled: now - began, whole: now - timeStamp });
            };
            port2.postMessage(0);
        });
    }, { once: true });
}, true)"""
AT_REST = """() => Promise.allSettled(document.querySelector(".felt")
    .getAnimations({ subtree: true }).map((each) => each.finished))"""


def http(proxy, code):
    return f"{proxy.url.replace('ws', 'http')}/{code}"


async def load_cold(page, address, moment):
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Network.enable")
    await devtools.send("Network.clearBrowserCache")
    # The proxy delays data only, so this latency stands for each connection's TCP handshake.
    speeds = dict.fromkeys(["downloadThroughput", "uploadThroughput"], BYTES_A_SECOND_4G)
    conditions = {"offline": False, "latency": 2000 * ROUND_TRIP_4G, **speeds}
    await devtools.send("Network.emulateNetworkConditions", conditions)
    await page.goto("about:blank")
    await page.goto(address)
    return await (await page.wait_for_function(f"() => window.{moment}")).json_value()


async def loading(site, browser):
    (ann,) = await site.lobby("ann", games=("klondike",))
    page = await browser.new_page(**TOUCH)
    await page.add_init_script(NOTE_ARRIVALS)
    async with bad_line(site.port, ROUND_TRIP_4G) as proxy:
        address = http(proxy, ann.lobby.code)
        asked = [await load_cold(page, address, "asked") for _ in range(LOADS)]
        await expect(page.locator(".qr")).to_have_js_property("complete", True)
        print(f"bytes over HTTP, with the QR code: {await page.evaluate(BYTES):,}")
        await give_name(page, "Lou")
        await ann.until(lambda: len(ann.lobby.racers) == 2)
        await start(ann)
        await seated(page)
        dealt = [await load_cold(page, address, "dealt") for _ in range(LOADS)]
        await page.close()
    for what, times in ("asked for a name", asked), ("own cards on screen", dealt):
        print(f"link to {what}: median {statistics.median(times):.0f} ms, worst {max(times):.0f}")


async def tapping(site, browser):
    (bob,) = await site.lobby("bob", games=("klondike",), any_deal=False, seed="phone")
    await bob.until(lambda: bob.lobby.proof == "proven")
    page, taps = await browser.new_page(**TOUCH | {"reduced_motion": "no-preference"}), []
    await page.expose_function("noteTap", lambda tap: taps.append(tap))
    await page.add_init_script(TIME_TAPS)
    async with bad_line(site.port, round_trip=0.15) as proxy:
        await sit_down(page, bob, "Pat", http(proxy, bob.lobby.code))
        finger, run = await Finger.on(page), own_run(site, bob, "Pat")
        line, game, drags = site.room(bob).race.state.deal.solution, Game(run.rules, run.now), 0
        await play(bob, line[:30])
        dice = random.Random(1)
        for count, text in enumerate(line):
            await shows_own(page, game.rules, game.now)
            if count == 20:
                await page.reload()
                await shows_own(page, game.rules, game.now)
            await page.evaluate(AT_REST)
            finger.rest = dice.uniform(*FINGER_DOWN)
            drags += await finger.play(game, text)
            if finishing_line(run.rules, run.known(game.now), False):
                break
        await bob.until(lambda: run.outcome == "won")
        bob.send(p.GiveUp())
        headline = await page.locator(".results h2").inner_text()
        await page.close()
    print(f"{headline}: {count + 1 - drags} taps and {drags} drags")
    print(f"painted in the very next frame: {sum(tap['onTime'] for tap in taps)} of {len(taps)}")
    spans = {"work": "the page's work", "idle": "waiting for the frame"}
    spans |= {"handled": "from the event", "whole": "from the touch"}
    for key, what in spans.items():
        cuts = statistics.quantiles((tap[key] for tap in taps), n=100, method="inclusive")
        print(f"tap to paint, {what}: median {cuts[49]:.1f} ms, p99 {cuts[98]:.1f}")


def type_in_terminal(session, moves, pace):
    hand, loop = session.hand, asyncio.get_running_loop()
    controls = Controls(hand, known=lambda: hand.known)
    session.listeners.append(lambda _: hand.closed or controls.resume())
    for n, keys in enumerate(moves):
        loop.call_later(n * pace, lambda keys=keys: [controls.key(key) for key in keys])


async def typing(site, browser, game, pace):
    page, name = await browser.new_page(**TOUCH), f"{game} {pace}"
    settings = p.Settings((game,), seed="phone")
    async with (
        bad_line(site.port, 0.15) as proxy,
        Session(proxy.url, "tom", secret_of("tom")) as tom,
    ):
        await tom.enter(p.Open(settings))
        await tom.until(lambda: tom.lobby.proof == "proven")
        await sit_down(page, tom, name, http(proxy, tom.lobby.code))
        race = site.room(tom).race
        moves = list(keys_along(Game(race.rules, race.opening), race.state.deal.solution))
        await type_keys(page, moves, pace)
        type_in_terminal(tom, moves, pace)
        await asyncio.sleep(len(moves) * pace)
        await wait_until(lambda: race.is_over)
        await page.close()
    terminal, browser = (f"{(run.times[-1] - run.times[0]) / 1000:.2f} s" for run in race.runs)
    assert [run.outcome for run in race.runs] == ["won", "won"]
    print(f"{game}, {len(moves)} moves typed {pace} s apart: page {browser}, terminal {terminal}")


async def main(parts):
    with tempfile.TemporaryDirectory() as data:
        async with serving(data) as site, async_playwright() as playwright:
            chromium = shutil.which("chromium")
            browser = await playwright.chromium.launch(executable_path=chromium, args=NO_GPU)
            if "loading" in parts:
                await loading(site, browser)
            if "taps" in parts:
                await tapping(site, browser)
            if "keys" in parts:
                for game, pace in product(["freecell", "klondike"], PACES):
                    await typing(site, browser, game, pace)
            await browser.close()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or ["loading", "taps", "keys"]))
