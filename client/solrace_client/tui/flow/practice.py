"""Practice: one game after another on one session, with nothing in between."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec.structs import replace

from solrace import protocol as p
from solrace_client.session import Session
from solrace_client.session.requests import recent_pace
from solrace_client.tui.app import Abandoned, App
from solrace_client.tui.flow.connect import Connected
from solrace_client.tui.flow.room import TYPE_AHEAD_SECONDS, RoomFlow, room_for
from solrace_client.tui.plan import Plan, StartPractice

_FIRST_PACE = 2_000
"""Par's milliseconds a move, for a player who has no pace of their own yet."""


@asynccontextmanager
async def practising(app: App, server: Connected) -> AsyncIterator[None]:
    """Screens shown in here can start practice."""
    try:
        yield
    except StartPractice as wanted:
        await practise(app, server, wanted.plan)


async def practise(app: App, server: Connected, plan: Plan) -> None:
    while True:
        try:
            lobby = await app.wait("Dealing", _deal(server, plan), quiet=TYPE_AHEAD_SECONDS)
        except Abandoned:
            await server.session.leave()
            raise
        room = room_for(app, server, lobby)
        room.practice = plan
        try:
            return await RoomFlow(room).run()
        except StartPractice as wanted:
            plan = wanted.plan


async def _deal(server: Connected, plan: Plan) -> p.Lobby:
    session, settings = server.session, plan.settings
    if settings.chosen:  # Only par needs a proof, and a board from a lost game has none.
        settings = replace(settings, difficulty="normal", any_deal=not plan.par)
    if settings.limit is None and not server.lasting:
        settings = replace(settings, limit=0)
    lobby = await session.enter(p.Practice(settings, await _par_pace(session, plan)))
    await session.until(lambda: session.hand or not session.lobby)
    if plan.mid_game:
        session.send(p.Assist())
    return session.lobby or lobby


async def _par_pace(session: Session, plan: Plan) -> int:
    return (await recent_pace(session, plan.settings.games[0]) or _FIRST_PACE) if plan.par else 0
