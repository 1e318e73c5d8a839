"""Running a plan: start or find its server, and enter its room."""

import asyncio
from functools import partial

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.record import Record
from solrace_client.session import Session, Unreachable
from solrace_client.session.requests import find_challenge
from solrace_client.target import Target
from solrace_client.text.rows import grid
from solrace_client.tui.app import App
from solrace_client.tui.flow import interrupted
from solrace_client.tui.flow.challenges import send_challenge
from solrace_client.tui.flow.connect import Connected, connected
from solrace_client.tui.flow.practice import practise, practising
from solrace_client.tui.flow.room import RoomFlow, room_for
from solrace_client.tui.plan import Plan, StartPractice
from solrace_client.tui.screens.challenges import invitation, show_challenge, show_sent
from solrace_client.tui.screens.dialogs import choose, confirm
from solrace_client.tui.screens.fixtures import pick_fixture
from solrace_client.tui.screens.history import show_history
from solrace_client.tui.screens.public_rooms import browse
from solrace_client.tui.screens.replay import ReplayScreen, show_replay


async def run_plan(app: App, plan: Plan) -> None:
    if plan.replay and plan.record:
        await _replay_file(app, plan.replay, plan.record)
        return
    if plan.bots and not app.environment.bots:
        raise BadInput("This gateway has no bots; host a room for people")
    if plan.invitation:
        app.invitations[plan.server] = plan
    solo = plan.kind in ("play", "practice", "daily") and not plan.server
    if solo and await interrupted.offer(app):
        return
    if plan.kind in ("join", "watch") and not plan.code:
        async with connected(app, plan.server, looking="") as server:
            found = await browse(app, server.session, plan)
        if not found:
            return
        plan = found
    looking = {"watch": plan.code, "replay": ""}.get(plan.kind)
    async with (
        connected(app, plan.server, shared=plan.kind == "host", looking=looking) as server,
        practising(app, server),
    ):
        if plan.kind == "replay":
            await show_replay(app, server.session, plan.code)
        elif plan.kind == "practice":
            await practise(app, server, plan)
        elif plan.kind == "challenge" and plan.code:
            await send_challenge(app, server, plan.code)
        elif plan.kind == "challenge":
            await show_sent(app, server.session, server.public_url)
        elif plan.kind == "join" and plan.code not in server.session.seats:
            await _join(app, server, plan)
        elif plan.kind == "fixtures":
            if code := await pick_fixture(app, server.session, server.public_url):
                await _enter(app, server, Plan("join", code=code))
        elif plan.kind in ("host", "play") and server.session.seats and not plan.schedule:
            await _resume(app, server)
        else:
            await _enter(app, server, plan)


async def history(app: App, url: str) -> None:
    """Practice that starts from the list comes back to it."""
    async with connected(app, url, looking="") as server:
        while True:
            async with practising(app, server):
                return await show_history(app, server.session, partial(send_challenge, app, server))


async def _replay_file(app: App, replay: p.Replay, record: Record) -> None:
    async def its_record() -> Record:
        return record

    try:
        await app.show(ReplayScreen(app, replay, its_record, app.name))
    except StartPractice as wanted:
        await run_plan(app, wanted.plan)


async def _join(app: App, server: Connected, plan: Plan) -> None:
    """The code may be a challenge's, and to join that spends the only try."""
    session = server.session
    table = await app.wait("Entering the room", find_challenge(session, plan.code))
    if table and not table.playing:
        if table.played:
            await show_challenge(app, session, table.code, server.public_url)
            return
        if not await confirm(app, "Challenge", invitation(table)):
            return
    await _enter(app, server, plan)


async def resume(app: App) -> None:
    """Go back to a room in which we still hold a seat."""
    async with connected(app, app.server, shared=True) as server, practising(app, server):
        if not server.session.seats:
            where = Target(app.server) if app.server else "this computer"
            raise BadInput(f"{app.name} has no race to resume on {where}")
        await _resume(app, server)


def _entry(plan: Plan) -> p.Entry:
    game, opening = (
        plan.settings.games[0],
        p.Open(plan.settings, plan.schedule, plan.racing, plan.entry),
    )
    entries: dict[str, p.Entry] = {
        "join": p.Join(plan.code),
        "watch": p.Watch(plan.code, plan.key),
        "quick": p.Quick(game),
        "daily": p.Daily(game),
    }
    return entries.get(plan.kind, opening)


async def _resume(app: App, server: Connected) -> None:
    seats, n = server.session.seats, 0
    if seats[1:]:
        chosen = await choose(app, "Your rooms", grid(["code"], ([s] for s in seats)), "resume")
        if chosen is None:
            return
        n = chosen
    app.tell("You are back in your race. Leave it if you want a new one.", good=True)
    await _enter(app, server, Plan("join", code=seats[n]))


async def _lobby(session: Session, plan: Plan) -> p.Lobby:
    await session.until(lambda: session.connected)  # It may have dropped during a question.
    try:
        return await session.enter(_entry(plan))
    except p.Rejected as error:
        unknown = plan.kind == "watch" and error.code == "not_found"
        if unknown and await find_challenge(session, plan.code):
            raise BadInput("That is a challenge's link: open it with 'join'") from None
        raise


async def _once_approved(session: Session, plan: Plan, retry: int) -> p.Lobby:
    while True:
        await asyncio.sleep(retry / 1000)
        try:
            return await _lobby(session, plan)
        except p.Rejected as refusal:
            if not refusal.retry:
                raise
            retry = refusal.retry
        except Unreachable:
            if session.ended:
                raise


async def _enter(app: App, server: Connected, plan: Plan) -> None:
    session = server.session
    try:
        lobby = await app.wait("Entering the room", _lobby(session, plan))
    except p.Rejected as refusal:
        if not refusal.retry:
            raise
        approved = _once_approved(session, plan, refusal.retry)
        lobby = await app.wait("Waiting for the host to let you in", approved)
    if not lobby.owner and (plan.schedule or plan.entry != "open" or not plan.racing):
        await session.leave()
        raise BadInput("This server is too old for --at, --entry and --organise")
    room = room_for(app, server, session.lobby or lobby)
    room.typed_seed = plan.settings.seed
    if plan.key and lobby.by_invitation and not lobby.watch_key:
        app.tell("That watch link is wrong or out of date, so you see only the standings.")
    room.check_server_takes(plan.settings)
    await room.add_bots(plan.levels, plan.my_pace)
    if plan.kind == "play":
        session.send(p.Start())
    await RoomFlow(room).run()
