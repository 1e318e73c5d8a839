"""Getting a session: on a server elsewhere, or on one that we start."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from solrace import protocol as p
from solrace_client.session import Session
from solrace_client.session.requests import finish_race
from solrace_client.target import Target
from solrace_client.tui.app import App


class Connected(NamedTuple):
    session: Session
    public_url: str
    """Empty for a server that is private to this computer."""
    serving: bool

    @property
    def lasting(self) -> bool:
        """Whether the server stays up when this client ends."""
        return bool(self.public_url) and not self.serving


@asynccontextmanager
async def connected(
    app: App, server: str, *, shared: bool = False, resume: bool = False, looking: str | None = None
) -> AsyncIterator[Connected]:
    """A session on a server, or with none named, on one of our own that is `shared` or private.

    One who is only `looking`, at the room with that code or at none, comes as a guest if their
    name is refused or is racing there. With `resume`, a private server has the interrupted game.
    """
    environment = app.environment
    async with AsyncExitStack() as stack:
        if server:
            url, public_url = server, environment.public_url or server
            secret = environment.secret(url, app.name) if app.name else ""
        else:
            assert environment.local
            target, secret = await stack.enter_async_context(
                environment.local.server(app.name, shared, resume)
            )
            url, public_url = target.url, environment.local.public_url(target) if shared else ""

        async def log_in(name: str, secret: str) -> Session:
            session = Session(
                url, name, secret, headers=environment.headers, round_trip=environment.round_trip
            )
            return await app.wait(
                f"Connecting to {Target(url)}", stack.enter_async_context(session)
            )

        try:
            session = await log_in(app.name, secret)
        except p.Rejected as error:
            if looking is None or error.code != "name":
                raise
            session = await log_in("", "")
        if looking in session.seats:
            session = await log_in("", "")
        if environment.local:
            environment.local.remember(app.name if session.name == app.name else "", server)
        try:
            yield Connected(session, public_url, serving=shared and not server)
        except (asyncio.CancelledError, EOFError, OSError):  # The terminal has gone.
            if not public_url and not _has_more_to_play(session):
                await _leave(session)
            raise


def _has_more_to_play(session: Session) -> bool:
    lobby, race, hand = session.lobby, session.race, session.hand
    if lobby and lobby.settings.is_match and (race or lobby.round > 1):
        return not lobby.verdict
    if race and hand:
        return race.standings[hand.board].outcome == "playing"
    return lobby is not None and lobby.phase == "running"  # Our board is still on its way.


async def _leave(session: Session) -> None:
    """Stores the race and closes its room, so that the next start has nothing to offer."""

    async def leave() -> None:
        await finish_race(session)
        await session.leave()

    leaving = asyncio.create_task(leave())
    try:
        await asyncio.shield(leaving)
    finally:
        await leaving  # A window's signal may come after the end of its input.
