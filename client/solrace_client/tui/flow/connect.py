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
    app: App, server: str, *, shared: bool = False, looking: str | None = None
) -> AsyncIterator[Connected]:
    """A session on a server, or with none named, on one of our own that is `shared` or private.

    One who is only `looking`, at the room with that code or at none, comes as a guest if their
    name is refused or is racing there.
    """
    environment = app.environment
    async with AsyncExitStack() as stack:
        if server:
            url, public_url = server, environment.public_url or server
            secret = environment.secret(url, app.name) if app.name else ""
        else:
            assert environment.local
            target, secret = await stack.enter_async_context(
                environment.local.server(app.name, shared)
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
            if not public_url:
                await _store_game(session)
            raise


async def _store_game(session: Session) -> None:
    """A private server has no journal, so a game that is not stored now would be lost."""
    storing = asyncio.create_task(finish_race(session))
    try:
        await asyncio.shield(storing)
    finally:
        await storing  # A window's signal may come after the end of its input.
