"""Steps for tests of seasons and webhooks, and a stand-in for Discord or Slack."""

import asyncio
import json
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from solrace import protocol as p
from solrace.moves import DRAW
from solrace_server.api import admin
from tests.serving import reach, start

GOLF = {"games": ("golf",), "any_deal": True}


async def operator(venue, action, *words, **options):
    data = Path(venue.server.config.data)
    return await asyncio.to_thread(admin.request, data, action, *words, **options)


async def stored(venue):
    """Waits until every room has stored all that has happened in it."""
    while any(runner._archiver.writing for runner in venue.server.rooms):
        await asyncio.sleep(0.002)


async def play_round(venue, *order):
    """A race of Golf, which their host starts."""
    await start(*sorted(order, key=lambda session: session.name != session.lobby.host))
    await finish_round(venue, *order)


async def finish_round(venue, *order):
    """They end in this order: each clears a card more than the next, and gives up."""
    for cards, session in zip(range(len(order), 0, -1), order, strict=True):
        while (hand := await session.turn()).rules.progress(hand.position) < cards:
            hand.play(next((m for m in hand.rules.moves(hand.position) if m is not DRAW), DRAW))
        await session.until(lambda hand=hand: hand.settled)
        session.send(p.GiveUp())
    await reach("results", *order)
    await stored(venue)


async def play_night(venue, *order, **settings):
    """One race in a room of its own, which the winner hosts. Gives its id."""
    sessions = await venue.lobby(*order, **GOLF, **settings)
    await play_round(venue, *sessions)
    id = sessions[0].race.info.id
    for session in sessions:
        await session.leave()
    await stored(venue)
    return id


class Received(NamedTuple):
    at: float
    path: str
    body: dict

    @property
    def text(self):
        """As a reader would see it."""
        text = self.body.get("content") or self.body["text"]
        return text.replace("\\", "").replace("\u200b", "")


class ChatService:
    """Answers with each of `script` in turn, and then takes every post.

    An answer is a status with any headers, "stall" for none, or "hang up".
    """

    def __init__(self):
        self.script, self.tries, self.taken = [], [], []
        self._changed = asyncio.Event()

    async def serve(self, reader, writer):
        with suppress(OSError, EOFError):
            head = (await reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")
            headers = dict(row.lower().split(": ") for row in head[1:] if row)
            assert head[0].startswith("POST ") and headers["content-type"] == "application/json"
            body = json.loads(await reader.readexactly(int(headers["content-length"])))
            self.tries.append(Received(time.time(), head[0].split()[1], body))
            answer = self.script.pop(0) if self.script else "204"
            if answer.startswith("2"):
                self.taken.append(self.tries[-1])
            self._changed.set()
            if answer == "stall":
                await reader.read()
            elif answer != "hang up":
                status, _, more = answer.partition(" ")
                rows = [f"HTTP/1.1 {status} X", *filter(None, more.split("; ")), "", ""]
                writer.write("\r\n".join(rows).encode())
        writer.close()

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                self._changed.clear()
                await self._changed.wait()

    async def post(self, number):
        """The one that was taken as this number, from 1."""
        await self.until(lambda: len(self.taken) >= number)
        return self.taken[number - 1]


@asynccontextmanager
async def chat_service():
    service = ChatService()
    server = await asyncio.start_server(service.serve, "127.0.0.1", 0)
    site = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    service.discord, service.slack = f"{site}/api/webhooks/1/SECRET", f"{site}/services/T/B/SECRET"
    try:
        yield service
    finally:
        server.close()
