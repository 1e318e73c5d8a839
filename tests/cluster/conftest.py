from contextlib import AsyncExitStack

import pytest

from tests.serving import serving


@pytest.fixture
async def start_server(postgres, tmp_path):
    """Starts one more server on this test's database. Each gives `stop()` too."""
    async with AsyncExitStack() as everything:

        async def start(line=None, **settings):
            """`line` is a proxy through which it reaches the database."""
            url = postgres.url(tmp_path, line and line.own_port)
            own = await everything.enter_async_context(AsyncExitStack())
            venue = await own.enter_async_context(serving(tmp_path, database=url, **settings))
            venue.stack, venue.stop = clients, own.aclose
            return venue

        async with AsyncExitStack() as clients:
            yield start


@pytest.fixture
async def pair(start_server):
    return await start_server(), await start_server()
