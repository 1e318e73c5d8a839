"""Carrying out a plan: start or find its server, get into its room, and stay there."""

from collections.abc import Sequence

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.target import Target
from solrace_client.tui.app import App
from solrace_client.tui.dialogs import choose
from solrace_client.tui.lines import grid
from solrace_client.tui.public import browse
from solrace_client.tui.replay import ReplayScreen, show_replay
from solrace_client.tui.room import Room
from solrace_client.tui.stay import Stay
from solrace_client.tui.surroundings import Plan
from solrace_client.tui.visit import Visit, connected


async def carry_out(app: App, plan: Plan) -> None:
    if plan.replay:
        await app.show(ReplayScreen(app, plan.replay))
        return
    if plan.kind in ("join", "watch") and not plan.code:
        if not (found := await browse(app, plan)):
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
    app.tell("You are back in your race. Leave it if you want a new one.", good=True)
    await _stay(app, visit, p.Join(seats[n]), levels)


async def _stay(
    app: App, visit: Visit, entry: p.Entry, levels: Sequence[str], at_once: bool = False
) -> None:
    session, around = visit.session, app.surroundings
    async with around.crew(session.url, around.headers) as crew:
        lobby = await app.wait("Entering the race", session.enter(entry))
        room = Room(app, session, crew, session.lobby or lobby, visit.public_url, visit.serving)
        bots = any(racer.bot and racer.connected for racer in lobby.racers)
        if at_once:
            await room.start_with_bots(levels)
        elif levels and lobby.phase == "lobby" and not bots:
            await crew.send(lobby.code, levels)
        await Stay(room).run()
