"""A host's actions that need a question first."""

from solrace import protocol as p
from solrace.words import game_title
from solrace_client.text.rows import grid
from solrace_client.tui.room.state import Room
from solrace_client.tui.screens.dialogs import choose, confirm
from solrace_client.tui.screens.fixtures import ask_repeat, ask_when, shown_date

ENTRY_RULES: dict[p.EntryRule, str] = {
    "open": "Anybody with the code comes in",
    "approval": "Newcomers wait for approval",
    "locked": "The room is locked",
}


def voidable(lobby: p.Lobby) -> list[int]:
    """The rounds, the latest first."""
    if lobby.phase == "running":
        return [lobby.round] if lobby.settings.has_table else []
    latest_first = lobby.counted[::-1]
    return latest_first[:1] if lobby.settings.knockout else latest_first


def round_in_words(lobby: p.Lobby, number: int) -> str:
    return f"round {number}" if lobby.settings.is_match else "this race"


async def void_round(room: Room) -> None:
    """The match is held meanwhile, or the next round could start in the middle of the question."""
    lobby, send = room.lobby, room.session.send
    holds = lobby.phase != "running" and lobby.mid_match and not lobby.on_hold
    if holds:
        send(p.HoldRound())
    try:
        if number := await _pick_round(room, lobby):
            send(p.VoidRound(number))
    finally:
        if holds:
            send(p.HoldRound(held=False))


async def _pick_round(room: Room, lobby: p.Lobby) -> int | None:
    rounds, n = voidable(lobby), 0
    if rounds[1:]:
        rows = ([str(each), game_title(lobby.settings.rules(each))] for each in rounds)
        chosen = await choose(room.app, "Void a round", grid(["round", "game"], rows), "void")
        if chosen is None:
            return None
        n = chosen
    which = round_in_words(lobby, rounds[n])
    text = f"Void {which}? It leaves the table and is played again, on other cards."
    if lobby.settings.rated:
        text += " Its ratings stand."
    if lobby.phase == "running":
        text += " This race is played out first." if lobby.rated else " This race ends now."
    return rounds[n] if await confirm(room.app, "Void a round", text) else None


async def change_date(room: Room, fixture: p.FixtureDate) -> None:
    app, send = room.app, room.session.send
    actions = {"move": "Move it to another time", "repeat": "Change how often it is played"}
    if fixture.schedule.every:
        actions["skip"] = (
            "Skip the next date" if fixture.begun else f"Skip {shown_date(app, fixture)}"
        )
    actions["cancel"] = "Cancel it for good"
    n = await choose(app, "This fixture", grid([""], ([e] for e in actions.values())), "choose")
    action = "" if n is None else [*actions][n]
    if action == "skip":
        send(p.SkipDate())
    elif action == "cancel":
        await close_room(room)
    elif action:
        asking = ask_when(app, fixture.schedule) if action == "move" else ask_repeat(app, fixture)
        if schedule := await asking:
            send(p.Reschedule(schedule))


async def close_room(room: Room) -> None:
    text = "Cancel this fixture, with all its dates?" if room.lobby.fixture else "Close the room?"
    if await confirm(room.app, "Close the room", f"{text} Its link stops working."):
        room.closing = True
        room.session.send(p.CloseRoom())
