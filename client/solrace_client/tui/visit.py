"""Getting a session: on a server elsewhere, or on one that we start."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from solrace import protocol as p
from solrace_client.session import Session
from solrace_client.target import Target
from solrace_client.tui.app import App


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
