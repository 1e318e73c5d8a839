"""Playing in the page with a finger, or by keys."""

import asyncio

from playwright.async_api import expect

from solrace import gestures
from solrace import protocol as p
from solrace.assist import finishing_line
from tests.serving import reach

TOUCH = {
    "viewport": {"width": 390, "height": 844},
    "has_touch": True,
    "is_mobile": True,
    "reduced_motion": "reduce",  # So that a card is where it belongs as soon as it has moved.
}

POINT_OF = """([name, size]) => {
    const cards = [...document.querySelectorAll(`.felt .card[aria-label^="${name} "]`)]
        .sort((a, b) => a.style.zIndex - b.style.zIndex);
    const slot = document.querySelector(`.felt .slot[data-pile="${name}"]`);
    const { left, top, width, height } = (cards.at(-size) ?? slot).getBoundingClientRect();
    const next = size > 1 ? cards.at(1 - size).getBoundingClientRect().top : top + height;
    return { x: left + width / 2, y: (top + next) / 2 };
}"""
"""The middle of what shows of a pile's card, counted from the top, or of its empty place."""


def pointing(rules, position, move):
    """The `[pile name, size]` to tap, or the two to drag between; none for the Draw button."""
    piles = rules.gesture(position, move)
    if not piles:
        stock = rules.columns[0] if rules.stock is None and rules.columns else rules.stock or 0
        if rules.stock is not None and rules.piles[stock].gives and position.piles[stock]:
            return []
        piles = [stock]
    return [[rules.piles[n].name, size] for n, size in zip(piles, (move.size, 1), strict=False)]


def keys_for(rules, position, move):
    keys = [rules.piles[n].key for n in rules.gesture(position, move)]
    if len(keys) < 2:
        return keys[0] if keys else " "
    if move.text.endswith("-f"):
        return f"{keys[0]}h"
    piles = rules.gesture(position, move)
    runs = [m.size for m in rules.moves(position) if rules.gesture(position, m) == piles]
    return keys[0] + "-" * sum(size > move.size for size in runs) + keys[1]


def keys_along(game, line):
    """Plays a line until the rest follows by itself, and yields the keys of each move."""
    for text in line:
        if finishing_line(game.rules, game.now):
            return
        move = game.rules.check(game.now, game.rules.notation.parse(text))
        yield keys_for(game.rules, game.now, move)
        game.play(text)


def is_plain_tap(rules, position, move):
    """Whether the move is its card's only one, so that a tap will do."""
    held = gestures.select(rules, position, move.source, move.size)
    best = gestures.best(rules, position, held)
    return best and best[1] == move and len(gestures.offers(rules, position, held)) == 1


class Finger:
    """Real touches, which go through the browser's own handling of scrolling and zooming."""

    def __init__(self, page, devtools):
        self.page, self._devtools = page, devtools
        self.rest = 0.0
        """Seconds for which it stays down before it lifts."""

    @classmethod
    async def on(cls, page):
        return cls(page, await page.context.new_cdp_session(page))

    async def play(self, game, text):
        """Makes a move in the page and in `game`: by a tap if that will do. True if by a drag."""
        move = game.rules.check(game.now, game.rules.notation.parse(text))
        spots = pointing(game.rules, game.now, move)
        if len(spots) == 2 and is_plain_tap(game.rules, game.now, move):
            spots.pop()
        await self.stroke(*spots)
        game.play(text)
        return len(spots) == 2

    async def stroke(self, *spots):
        """A tap on one spot, or a drag between two."""
        first, *rest = [await self.page.evaluate(POINT_OF, spot) for spot in spots]
        touches = [("touchStart", [first]), *(("touchMove", [each]) for each in rest)]
        for kind, points in touches:
            await self._touch(kind, points)
        await asyncio.sleep(self.rest)
        await self._touch("touchEnd", [])

    async def _touch(self, kind, points):
        event = {"type": kind, "touchPoints": points}
        await self._devtools.send("Input.dispatchTouchEvent", event)


async def type_keys(page, bursts, pace=0):
    """`pace` seconds apart. No answer can arrive in the middle of a burst."""
    script = """([bursts, ms]) => bursts.forEach((keys, n) => setTimeout(() => {
        for (const key of keys) {
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        }
    }, n * ms))"""
    await page.evaluate(script, [bursts, 1000 * pace])


async def press(page, label):
    await page.get_by_role("button", name=label, exact=True).last.tap()


async def give_name(page, name, label="Race"):
    await page.get_by_role("textbox", name="Your name").fill(name)
    await press(page, label)


async def seated(page):
    await expect(page.locator(".felt .card").first).to_be_visible()


async def sit_down(phone, host, name, address):
    await phone.goto(address)
    await give_name(phone, name)
    await press(phone, "I’m ready")
    host.send(p.Ready())
    await reach("running", host)
    await seated(phone)


def own_run(site, host, name):
    return next(run for run in site.room(host).race.runs if name in [x.name for x in run.players])


async def wait_until(condition):
    """For the server's own state, which announces nothing."""
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


async def give_up(page):
    for label in "Menu", "Give up", "Give up":
        await press(page, label)
