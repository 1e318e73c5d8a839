"""A real Chromium and a real server, for modules whose tests share one event loop."""

import os
from contextlib import AsyncExitStack

import pytest_asyncio
from playwright.async_api import async_playwright

from tests.e2e.outside import program
from tests.e2e.pages import DESK
from tests.serving import Venue, serving

module_fixture = pytest_asyncio.fixture(scope="module", loop_scope="module")
fixture = pytest_asyncio.fixture(loop_scope="module")


@module_fixture
async def browser(tmp_path_factory):
    chromium = program("chromium")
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
async def site_server(tmp_path_factory):
    """One for all, so that the browser fetches the page's files once."""
    limits = {"races_per_player": 100, "messages_per_second": 1000, "queries_per_minute": 9999}
    async with serving(tmp_path_factory.mktemp("server"), limits) as running:
        yield running.server


@fixture
async def site(site_server):
    async with AsyncExitStack() as stack:
        yield Venue(stack, site_server.port, site_server)
