"""The host's say in who sees the boards. Its keys work on every screen of a room."""

from functools import partial

from solrace import protocol as p
from solrace_client.text.rows import KEY, Row, button, grid
from solrace_client.tui.room.state import Room
from solrace_client.tui.screens.dialogs import choose

# No table has a key with Ctrl, so a racing host cannot press these by a slip.
LET_IN, TURN_OUT = "c-o", "c-x"
LET_IN_LASTS = "Ctrl-O shows them the boards of every race, until you turn them out"


def waiting_notice(room: Room) -> Row:
    if not (room.invites and (count := room.lobby.uninvited)):
        return []
    return button(LET_IN, [(KEY, f"{count} waiting: Ctrl-O lets in until Ctrl-X  ")])


def turn_out_hint(room: Room) -> list[tuple[str, str]]:
    return [("Ctrl-X", "turn out")] if room.invites and room.lobby.viewing else []


async def turn_out(room: Room, racing: bool) -> None:
    """A racing host gets a question rather than a list, so that the table stays on the screen."""
    send, names = room.session.send, [name for name in room.lobby.viewers if name]
    if racing or not names:
        question = "Take the boards from all watchers, and change the link?"
        room.question = question, partial(send, p.TurnOut())
        return
    table = grid(["take the boards from"], ([name] for name in ["everybody", *names]))
    title = "Turn out · the watch link changes"
    if (n := await choose(room.app, title, table, "turn out")) is not None:
        send(p.TurnOut(["", *names][n].removesuffix(" (bot)")))
