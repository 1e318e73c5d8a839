"""Reading the web page in tests."""

import asyncio

from playwright.async_api import expect

from solrace.cards import DOWN, label

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}
NO_GPU = ["--disable-gpu"]
"""Headless Chromium would emulate one, which costs more than drawing without it."""
expect.set_options(timeout=20_000)

CARDS = """(board) => [...board.querySelectorAll(".card")]
    .sort((a, b) => a.style.zIndex - b.style.zIndex).map((card) => card.ariaLabel)"""
STRAYS = """() => [...document.querySelectorAll(".card, .caption")].filter((each) => {
    const own = each.getBoundingClientRect(), felt = each.closest(".board").getBoundingClientRect();
    return own.left < felt.left || own.right > felt.right || own.bottom > felt.bottom;
}).length + (document.documentElement.scrollWidth > innerWidth)"""


def link(site, path=""):
    return f"http://127.0.0.1:{site.port}/{path}"


def watch_link(site, host, options=""):
    return link(site, f"{host.lobby.code}/{host.lobby.watch_key}{options}")


def board(page, name):
    return page.locator(".board", has=page.get_by_text(name, exact=True))


async def shows(page, name, rules, position):
    await _shows(board(page, name), rules, position)


async def shows_own(page, rules, position):
    await _shows(page.locator(".felt"), rules, position)


async def _shows(table, rules, position):
    """Waits until a board has just these cards, each in its pile and at its height."""

    def by_pile(labels):
        return sorted(labels, key=lambda text: text.split()[0])

    wanted = by_pile(
        f"{pile.name} {'face down' if card & DOWN else label(card)}"
        for pile, cards in zip(rules.piles, position.piles, strict=True)
        for card in cards
    )
    async with asyncio.timeout(20):
        while by_pile(await table.evaluate(CARDS)) != wanted:
            await table.page.evaluate("new Promise(requestAnimationFrame)")


async def shows_hand(page, racer):
    await shows(page, racer.name, racer.hand.rules, racer.hand.position)


def forgive(page, text):
    """Takes the browser's own reports of an expected failure off the page's complaints."""
    page.complaints[:] = [each for each in page.complaints if text not in each]
