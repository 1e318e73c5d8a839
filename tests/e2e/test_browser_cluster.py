"""The page and a terminal on two servers: behind the shipped Caddyfile, and with no proxy."""

import asyncio
import os
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from solrace import Game
from solrace import protocol as p
from tests.e2e.outside import CADDY_OPTIONS, DEPLOY, free_port, program
from tests.e2e.pages import forgive, link, shows_own
from tests.e2e.touch import Finger, own_run, sit_down, wait_until
from tests.lines import winning_line
from tests.serving import Venue, play, serving

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.sqlite_only]


@asynccontextmanager
async def caddy(folder, port, first, second):
    (folder / "Caddyfile").write_text(CADDY_OPTIONS + (DEPLOY / "cluster/Caddyfile").read_text())
    names = {"DOMAIN": f"http://127.0.0.1:{port}"}
    names |= {"FIRST": f"127.0.0.1:{first.port}", "SECOND": f"127.0.0.1:{second.port}"}
    process = await asyncio.create_subprocess_exec(
        program("caddy"), "run", cwd=folder, env=os.environ | names, stderr=subprocess.PIPE
    )
    try:
        await process.stderr.readuntil(b"serving initial configuration")
        yield
    finally:
        process.kill()
        await process.communicate()


async def move(phone, game, text, run):
    await (await Finger.on(phone)).play(game, text)
    await shows_own(phone, game.rules, game.now)
    await wait_until(lambda: run().now == game.now)


async def test_behind_one_name_both_follow_their_room_through_an_upgrade(phone, postgres, tmp_path):
    port, game, line = free_port(), Game.deal("freecell", "ms-1"), winning_line()

    def server(name):
        url = f"ws://127.0.0.1:{port}/node/{name}"
        return serving(tmp_path, database=postgres.url(tmp_path), node_url=url)

    async with AsyncExitStack() as stack, server(7655) as second, AsyncExitStack() as old:
        first = await old.enter_async_context(server(7654))
        await stack.enter_async_context(caddy(tmp_path, port, first, second))
        (opener,), public = await first.lobby("ann", seed="ms-1"), Venue(stack, port)
        code, ann = opener.lobby.code, await public.connect("ann")
        await ann.enter(p.Join(code))
        await sit_down(phone, ann, "Pat", link(public, code))
        await move(phone, game, line[0], lambda: own_run(first, ann, "Pat"))
        await wait_until(lambda: not any(each.key for each in second.server.connections))

        await old.aclose()
        await play(ann, line[:1])
        await move(phone, game, line[1], lambda: own_run(second, ann, "Pat"))
        await phone.goto("about:blank")
    forgive(phone, "WebSocket conn")


async def test_a_page_whose_room_is_on_another_site_is_relayed(phone, postgres, tmp_path):
    url, game = postgres.url(tmp_path), Game.deal("freecell", "ms-1")
    async with serving(tmp_path, database=url) as first, serving(tmp_path, database=url) as second:
        (ann,) = await first.lobby("ann", seed="ms-1")
        await sit_down(phone, ann, "Pat", link(second, ann.lobby.code))
        await move(phone, game, winning_line()[0], lambda: own_run(first, ann, "Pat"))
        await phone.goto("about:blank")
