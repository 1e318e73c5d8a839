"""Carrying out a plan: start or find its server, get into its room, and stay there."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.session import Session, Unreachable
from solrace_client.target import Target
from solrace_client.tui.app import App
from solrace_client.tui.dialogs import Chooser, choose
from solrace_client.tui.lines import Line, grid
from solrace_client.tui.replay import ReplayScreen
from solrace_client.tui.room import Room
from solrace_client.tui.stay import Stay
from solrace_client.tui.surroundings import Plan
from solrace_client.tui.words import game_title

_LISTING_SECONDS = 2


class Visit(NamedTuple):
    session: Session
    public_url: str
    """Empty for a server that is private to this computer."""
    serving: bool


@asynccontextmanager
async def connected(
    app: App, server: str, *, shared: bool = False, looking: str | None = None
) -> AsyncIterator[Visit]:
    """A session on a server, or with none named, on one of our own that is `shared` or private.

    One who is only `looking`, at the race with that code or at none, comes as a guest if their
    name is refused or is racing there.
    """
    around = app.surroundings
    async with AsyncExitStack() as stack:
        if server:
            url, public_url = server, around.public_url or server
            secret = around.secret(url, app.name) if app.name else ""
        else:
            assert around.home
            local, secret = await stack.enter_async_context(around.home.server(app.name, shared))
            url, public_url = local.url, around.home.public_url(local) if shared else ""

        async def greet(name: str, secret: str) -> Session:
            session = Session(url, name, secret, headers=around.headers)
            return await app.wait(
                f"Connecting to {Target(url)}", stack.enter_async_context(session)
            )

        try:
            session = await greet(app.name, secret)
        except p.Rejected as error:
            if looking is None or error.code != "name":
                raise
            session = await greet("", "")
        if looking in session.seats:
            session = await greet("", "")
        if around.home:
            around.home.remember(app.name if session.name == app.name else "", server)
        yield Visit(session, public_url, serving=shared and not server)


async def carry_out(app: App, plan: Plan) -> None:
    if plan.replay:
        await app.show(ReplayScreen(app, plan.replay))
        return
    if plan.kind in ("join", "watch") and not plan.code:
        if not (found := await _browse(app, plan)):
            return
        plan = found
    looking = {"watch": plan.code, "replay": ""}.get(plan.kind)
    async with connected(app, plan.server, shared=plan.kind == "host", looking=looking) as visit:
        if plan.kind == "replay":
            await show_replay(app, visit.session, plan.code)
        elif plan.kind == "host" and visit.session.seats:
            await _resume(app, visit, plan.levels)
        else:
            await _stay(app, visit, _entry(plan), plan.levels, at_once=plan.kind == "play")


async def resume(app: App) -> None:
    """Go back to a race in which we still hold a seat."""
    async with connected(app, app.server, shared=True) as visit:
        if not visit.session.seats:
            where = Target(app.server) if app.server else "this computer"
            raise BadInput(f"{app.name} has no race to resume on {where}")
        await _resume(app, visit, [])


async def show_replay(app: App, session: Session, id: str) -> None:
    replay = await app.wait("Fetching the race", session.ask(p.GetReplay(id), p.Replay))
    await app.show(ReplayScreen(app, replay))


def _entry(plan: Plan) -> p.Entry:
    game, opening = plan.settings.games[0], p.Open(plan.settings)
    entries: dict[str, p.Entry] = {
        "join": p.Join(plan.code),
        "watch": p.Watch(plan.code),
        "quick": p.Quick(game),
        "daily": p.Daily(game),
    }
    return entries.get(plan.kind, opening)


async def _resume(app: App, visit: Visit, levels: Sequence[str]) -> None:
    seats, n = visit.session.seats, 0
    if seats[1:]:
        chosen = await choose(app, "Your races", grid(["code"], ([s] for s in seats)), "resume")
        if chosen is None:
            return
        n = chosen
    app.tell("You are back in your race.", good=True)
    await _stay(app, visit, p.Join(seats[n]), levels)


async def _stay(
    app: App, visit: Visit, entry: p.Entry, levels: Sequence[str], at_once: bool = False
) -> None:
    session, around = visit.session, app.surroundings
    async with around.crew(session.url, around.headers) as crew:
        lobby = await app.wait("Entering the race", session.enter(entry))
        room = Room(app, session, crew, session.lobby or lobby, visit.public_url, visit.serving)
        if at_once:
            await room.start_with_bots(levels)
        elif levels and lobby.phase == "lobby" and not any(racer.bot for racer in lobby.racers):
            await crew.send(lobby.code, levels)
        await Stay(room).run()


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


async def _browse(app: App, plan: Plan) -> Plan | None:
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
