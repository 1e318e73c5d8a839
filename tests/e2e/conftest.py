"""A real Chromium and a real server, for tests that share the session's event loop."""

import os
from contextlib import AsyncExitStack, asynccontextmanager

import pytest_asyncio
from playwright.async_api import async_playwright

from tests.e2e.outside import program
from tests.e2e.pages import DESK, NO_GPU
from tests.e2e.touch import TOUCH
from tests.serving import Venue, serving

module_fixture = pytest_asyncio.fixture(scope="module", loop_scope="session")
fixture = pytest_asyncio.fixture(loop_scope="session")


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def chromium(tmp_path_factory):
    path = program("chromium")
    home = str(tmp_path_factory.mktemp("home"))
    env = os.environ | dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], home)
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=path, env=env, args=NO_GPU)
        yield launched
        await launched.close()


@module_fixture
async def browser(chromium):
    async with await chromium.new_context(viewport=DESK) as context:
        yield context


@asynccontextmanager
async def quiet_page(context):
    """Anything on its console fails the test, a breach of the content security policy included."""
    tab = await context.new_page()
    tab.complaints = []
    tab.on("console", lambda message: tab.complaints.append(message.text))
    tab.on("pageerror", lambda error: tab.complaints.append(error.stack))
    yield tab
    await tab.close()
    assert tab.complaints == []


@fixture
async def page(browser):
    async with quiet_page(browser) as tab:
        yield tab


@fixture
async def phone(chromium):
    """A page with a touch screen, in a browser that has stored nothing."""
    async with await chromium.new_context(**TOUCH) as context, quiet_page(context) as tab:
        yield tab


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
