"""Getting a session: on a server elsewhere, or on one that we start."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from solrace import protocol as p
from solrace.text import clean_name
from solrace_client.session import Session
from solrace_client.session.login import Connector, is_about_who, was_renamed
from solrace_client.session.requests import finish_race
from solrace_client.target import Target
from solrace_client.tui.app import Abandoned, App
from solrace_client.tui.plan import Plan
from solrace_client.tui.screens.dialogs import ask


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
        connector = connector_for(app, stack)
        if server:
            session = await _log_in(app, connector, server, looking)
            public_url = environment.public_url or session.public_url or server
        else:
            assert environment.local
            target, secret = await stack.enter_async_context(
                environment.local.server(app.name, shared, resume)
            )
            session = await _wait(
                app, target.url, connector.with_secret(target.url, app.name, secret)
            )
            public_url = session.public_url or (
                environment.local.public_url(target) if shared else ""
            )
        if looking in session.seats:
            secret = environment.secret(session.url, app.name) if server else ""
            session = await _wait(app, session.url, connector.with_secret(session.url, "", secret))
        if environment.local:
            environment.local.remember(app.name if session.name == app.name else "", server)
        app.announce(session.announcement)
        session.listeners.append(lambda message: app.announce(session.announcement))
        try:
            yield Connected(session, public_url, serving=shared and not server)
        except (asyncio.CancelledError, EOFError, OSError):  # The terminal has gone.
            if not public_url and not _has_more_to_play(session):
                await _leave(session)
            raise


def connector_for(app: App, stack: AsyncExitStack) -> Connector:
    environment = app.environment
    return Connector(
        stack, environment, environment.device, environment.headers, environment.round_trip
    )


async def _log_in(app: App, connector: Connector, url: str, looking: str | None) -> Session:
    invited = app.invitations.get(url, Plan("watch"))
    # One for watching is needed every time. One for a member is tried once.
    invitation = app.invitations.pop(url).invitation if invited.kind == "join" else ""
    if invitation and app.environment.local:
        about = f"You are invited to {Target(url)}. Which name do you want there? You get only one."
        if not (name := await ask(app, "Invitation", about, clean_name, app.name)):
            raise Abandoned
        app.name = name
    try:
        session = await _wait(app, url, connector.as_name(url, app.name, invitation))
    except p.Rejected as error:
        if looking is None or not is_about_who(error) or (invitation and error.code == "name"):
            raise
        secret = app.environment.secret(url, app.name)  # An SSH key may be another name's.
        return await _wait(app, url, connector.with_secret(url, "", secret, invited.invitation))
    if invitation:
        app.server = url
    if session.url != url:
        app.tell(f"Connected by {Target(session.url)}, where this server knows you.", good=True)
    if app.name and was_renamed(app.name, session):
        app.tell(f"The operator has renamed you from {app.name} to {session.name}.", good=True)
        app.name = session.name
    return session


async def _wait(app: App, url: str, session: Awaitable[Session]) -> Session:
    return await app.wait(f"Connecting to {Target(url)}", session)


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
