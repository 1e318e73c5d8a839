"""A server's list of public rooms."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from solrace import protocol as p
from solrace.words import game_title
from solrace_client.session import Session, Unreachable
from solrace_client.target import Target
from solrace_client.text.dates import wait_in_words
from solrace_client.text.rows import Row, grid
from solrace_client.tui.app import App
from solrace_client.tui.plan import Plan
from solrace_client.tui.screens.dialogs import Chooser

_LISTING_SECONDS = 2


class _PublicRooms(Chooser):
    def __init__(self, plan: Plan) -> None:
        title = f"Public rooms on {Target(plan.server)}"
        empty = "No public room is open here just now. A private room needs its code."
        super().__init__(title, [[]], plan.kind, empty)
        self.kind = plan.kind
        self.rooms: list[p.Listing] = []

    def take(self, rooms: Sequence[p.Listing]) -> None:
        codes, self.rooms = [room.code for room in self.rooms], [*rooms]
        if codes:  # The cursor stays on its room as others come and go.
            was = codes[min(self.at, len(codes) - 1)]
            self.at = next((n for n, room in enumerate(rooms) if room.code == was), self.at)
        heads = ["game", "host", "", ">racers", ">watching", ""]
        self.table = grid(heads, map(_listing, rooms))

    def keys(self) -> list[tuple[str, str]]:
        own = [("w", "watch")] if self.rooms and self.kind == "join" else []
        return own + super().keys()

    async def key(self, key: str) -> None:
        if key == "w" and self.rooms:
            self.kind, key = "watch", "enter"
        await super().key(key)


def _listing(room: p.Listing) -> list[str | Row]:
    phase = {"lobby": "open", "countdown": "starting", "running": "racing", "results": "results"}
    host = room.host or f"{room.kind} race"
    counts = str(room.racers), str(room.watching)
    rated = "rated" if room.rated else ""
    state = phase[room.phase]
    if room.fixture and room.fixture.left > 0 and room.phase == "lobby":
        state = f"in {wait_in_words(room.fixture.left / 1000)}"
    return [game_title(room.game), host, state, *counts, rated]


async def browse(app: App, session: Session, plan: Plan) -> Plan | None:
    """Let the player pick one of a server's public rooms."""
    screen = _PublicRooms(plan)

    async def refresh() -> None:
        screen.take((await session.ask(p.GetRaces(), p.Races)).races)
        app.wake()

    async def keep_fresh() -> None:
        while True:
            await asyncio.sleep(_LISTING_SECONDS)
            with suppress(Unreachable, p.Rejected):
                await refresh()

    await app.wait("Looking for rooms", refresh())
    task = asyncio.create_task(keep_fresh())
    try:
        await app.show(screen)
    finally:
        task.cancel()
    if screen.chosen is None:
        return None
    return replace(plan, kind=screen.kind, code=screen.rooms[screen.chosen].code)
