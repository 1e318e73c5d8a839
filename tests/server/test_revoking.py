"""When the operator lifts a ban or frees a name, nothing of it is left."""

import asyncio

from solrace_server.api import admin
from tests.serving import serving


async def operator(data, *words):
    return await asyncio.to_thread(admin.request, data, *words)


async def test_a_lifted_ban_stays_lifted_after_a_restart(tmp_path):
    async with serving(tmp_path):
        for words in ("ban", "ann"), ("ban", "bob"), ("unban", "ann"):
            await operator(tmp_path, *words)
    async with serving(tmp_path) as venue:
        assert await operator(tmp_path, "bans") == [{"banned": "name:bob"}]
        assert (await venue.connect("ann")).connected


async def test_whoever_takes_a_casters_freed_name_is_not_a_caster(tmp_path):
    async with serving(tmp_path) as venue:
        await venue.connect("voice")
    async with serving(tmp_path, casters=("voice",)) as venue:
        (ann,) = await venue.race("ann", public=True)
        assert (await venue.watcher(ann, "voice")).race.boards
        await operator(tmp_path, "free", "voice")
        assert not (await venue.watcher(ann, "voice")).race.boards
