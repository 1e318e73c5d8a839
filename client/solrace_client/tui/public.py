"""A server's list of public races."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from solrace import protocol as p
from solrace_client.session import Unreachable
from solrace_client.target import Target
from solrace_client.tui.app import App
from solrace_client.tui.dialogs import Chooser
from solrace_client.tui.lines import Line, grid
from solrace_client.tui.surroundings import Plan
from solrace_client.tui.visit import connected
from solrace_client.tui.words import game_title

_LISTING_SECONDS = 2


class _PublicRaces(Chooser):
    def __init__(self, plan: Plan) -> None:
        title = f"Public races on {Target(plan.server)}"
        empty = "No public race is open here just now. A private race needs its code."
        super().__init__(title, [[]], plan.kind, empty)
        self.kind = plan.kind
        self.races: list[p.Listing] = []

    def take(self, races: Sequence[p.Listing]) -> None:
        codes, self.races = [race.code for race in self.races], [*races]
        if codes:  # The cursor stays on its race as others come and go.
            was = codes[min(self.at, len(codes) - 1)]
            self.at = next((n for n, race in enumerate(races) if race.code == was), self.at)
        heads = ["game", "host", "", ">racers", ">watching", ""]
        self.table = grid(heads, map(_listing, races))

    def keys(self) -> list[tuple[str, str]]:
        return [("w", "watch")] * bool(self.races and self.kind == "join") + super().keys()

    async def key(self, key: str) -> None:
        if key == "w" and self.races:
            self.kind, key = "watch", "enter"
        await super().key(key)


def _listing(race: p.Listing) -> list[str | Line]:
    phase = {"lobby": "open", "countdown": "starting", "running": "racing", "results": "results"}
    host = race.host or f"{race.kind} race"
    counts = str(race.racers), str(race.watching)
    return [game_title(race.game), host, phase[race.phase], *counts, "rated" * race.rated]


async def browse(app: App, plan: Plan) -> Plan | None:
    """Let the player pick one of a server's public races."""
    screen = _PublicRaces(plan)
    async with connected(app, plan.server, looking="") as (session, *_):

        async def refresh() -> None:
            screen.take((await session.ask(p.GetRaces(), p.Races)).races)
            app.wake()

        async def keep_fresh() -> None:
            while True:
                await asyncio.sleep(_LISTING_SECONDS)
                with suppress(Unreachable, p.Rejected):
                    await refresh()

        await app.wait("Looking for races", refresh())
        task = asyncio.create_task(keep_fresh())
        try:
            await app.show(screen)
        finally:
            task.cancel()
    if screen.chosen is None:
        return None
    return replace(plan, kind=screen.kind, code=screen.races[screen.chosen].code)
