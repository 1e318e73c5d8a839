"""A solo game whose client was killed or lost its terminal: going on with it, or giving it up."""

from solrace import protocol as p
from solrace_client.session import Session
from solrace_client.session.requests import finish_race
from solrace_client.text.rows import grid
from solrace_client.tui.app import Abandoned, App
from solrace_client.tui.flow.connect import connected
from solrace_client.tui.flow.practice import practising
from solrace_client.tui.flow.room import RoomFlow, room_for
from solrace_client.tui.screens.dialogs import choose

_GO_ON, _GIVE_UP = "Go on with it", "Give it up, and start a new game"
_ANSWERS = _GO_ON, _GIVE_UP, "Keep it for later, and start a new game"


def is_waiting(app: App) -> bool:
    local = app.environment.local
    return local is not None and local.has_interrupted_game(app.name)


async def offer(app: App) -> bool:
    """Says whether the player went on with such a game, in place of a new one.

    It asks before the game's server starts, so no clock runs while the player thinks.
    """
    if not is_waiting(app):
        return False
    table = grid(["Your last game was interrupted."], ([answer] for answer in _ANSWERS))
    if (chosen := await choose(app, "Unfinished game", table, "go")) is None:
        raise Abandoned
    if _ANSWERS[chosen] == _GIVE_UP:
        await _give_up(app)
    return _ANSWERS[chosen] == _GO_ON and await go_on(app)


async def go_on(app: App) -> bool:
    """False if the journal holds no game, as when the client was killed between two."""
    async with connected(app, "", resume=True) as server, practising(app, server):
        if not server.session.seats:
            app.tell("No game was under way.", good=True)
            return False
        lobby = await app.wait("Entering the room", _take_seat(server.session))
        await RoomFlow(room_for(app, server, lobby)).run()
    return True


async def _give_up(app: App) -> None:
    async with connected(app, "", resume=True) as (session, *_):
        if session.seats:
            await app.wait("Entering the room", _take_seat(session))
            await app.wait("Storing that game", finish_race(session))
            await session.leave()


async def _take_seat(session: Session) -> p.Lobby:
    lobby = await session.enter(p.Join(session.seats[0]))
    await session.until(lambda: lobby.phase != "running" or session.hand or not session.lobby)
    return session.lobby or lobby
