"""Running a plan: start or find its server, and enter its room."""

from collections.abc import Sequence

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.target import Target
from solrace_client.text.rows import grid
from solrace_client.tui.app import App
from solrace_client.tui.flow.connect import Connected, connected
from solrace_client.tui.flow.room import RoomFlow
from solrace_client.tui.plan import Plan
from solrace_client.tui.room.state import Room
from solrace_client.tui.screens.dialogs import choose
from solrace_client.tui.screens.public_rooms import browse
from solrace_client.tui.screens.replay import ReplayScreen, show_replay


async def run_plan(app: App, plan: Plan) -> None:
    if plan.replay:
        await app.show(ReplayScreen(app, plan.replay, app.name))
        return
    if plan.kind in ("join", "watch") and not plan.code:
        async with connected(app, plan.server, looking="") as server:
            found = await browse(app, server.session, plan)
        if not found:
            return
        plan = found
    looking = {"watch": plan.code, "replay": ""}.get(plan.kind)
    async with connected(app, plan.server, shared=plan.kind == "host", looking=looking) as server:
        if plan.kind == "replay":
            await show_replay(app, server.session, plan.code)
        elif plan.kind == "host" and server.session.seats:
            await _resume(app, server, plan.levels)
        else:
            await _enter(app, server, _entry(plan), plan.levels, at_once=plan.kind == "play")


async def resume(app: App) -> None:
    """Go back to a room in which we still hold a seat."""
    async with connected(app, app.server, shared=True) as server:
        if not server.session.seats:
            where = Target(app.server) if app.server else "this computer"
            raise BadInput(f"{app.name} has no race to resume on {where}")
        await _resume(app, server, [])


def _entry(plan: Plan) -> p.Entry:
    game, opening = plan.settings.games[0], p.Open(plan.settings)
    entries: dict[str, p.Entry] = {
        "join": p.Join(plan.code),
        "watch": p.Watch(plan.code),
        "quick": p.Quick(game),
        "daily": p.Daily(game),
    }
    return entries.get(plan.kind, opening)


async def _resume(app: App, server: Connected, levels: Sequence[str]) -> None:
    seats, n = server.session.seats, 0
    if seats[1:]:
        chosen = await choose(app, "Your rooms", grid(["code"], ([s] for s in seats)), "resume")
        if chosen is None:
            return
        n = chosen
    app.tell("You are back in your race. Leave it if you want a new one.", good=True)
    await _enter(app, server, p.Join(seats[n]), levels)


async def _enter(
    app: App, server: Connected, entry: p.Entry, levels: Sequence[str], at_once: bool = False
) -> None:
    session, environment = server.session, app.environment
    async with environment.crew(session.url, environment.headers) as crew:
        lobby = await app.wait("Entering the room", session.enter(entry))
        room = Room(app, session, crew, session.lobby or lobby, server.public_url, server.serving)
        bots = any(racer.bot and racer.connected for racer in lobby.racers)
        if at_once:
            await room.start_with_bots(levels)
        elif levels and lobby.phase == "lobby" and not bots:
            await crew.send(lobby.code, levels)
        await RoomFlow(room).run()
