"""Sending a challenge, and hearing who has answered."""

from contextlib import AsyncExitStack, suppress

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.profile import LOCAL
from solrace_client.session.requests import challenge_from_record, fetch_record
from solrace_client.target import Target, parse_target
from solrace_client.tui.app import App
from solrace_client.tui.flow.connect import Connected, connected, connector_for
from solrace_client.tui.screens.challenges import ChallengeLink
from solrace_client.tui.screens.dialogs import ask


async def send_challenge(app: App, server: Connected, id: str) -> None:
    """Make a challenge from a race on this server, and show its link."""
    if server.lasting:
        made = await app.wait("Making the link", server.session.ask(p.Challenge(id), p.Challenged))
        await app.show(ChallengeLink(app, server.session, Target(server.public_url, made.code)))
        return
    record = await app.wait("Fetching the race", fetch_record(server.session, id))
    about = "A challenge needs a server that stays up. Give its address, such as host:port."
    url = app.server or await ask(app, "Challenge", about, lambda text: parse_target(text).url)
    if not url:
        return
    async with connected(app, url) as other:
        app.server = url
        if local := app.environment.local:
            local.remember("", LOCAL)  # This computer is still where the player last raced.
        code = await app.wait("Sending the race", challenge_from_record(other.session, record))
    await app.show(ChallengeLink(app, other.session, Target(other.public_url, code)))


async def seats_and_challenges(app: App) -> tuple[list[str], list[p.SentChallenge]]:
    """For the menu, in the background: it shows nothing, and claims no name."""
    environment, url = app.environment, app.server
    seats: list[str] = []
    if url and environment.has_secret(url, app.name):
        with suppress(BadInput, OSError):
            async with AsyncExitStack() as stack:
                session = await connector_for(app, stack).as_name(url, app.name)
                seats = session.seats
                app.announce(session.announcement)
                return seats, (await session.ask(p.GetChallenges(), p.Challenges)).challenges
    return seats, []
