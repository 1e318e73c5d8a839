import pytest

from tests.terminal import Terminals


@pytest.fixture
async def client(venue):
    async with Terminals() as terminals:

        async def open_client(name, *words, **options):
            return await terminals.guest(venue.url, name, *words, **options)

        yield open_client
