"""The terminal client: a file a screen, on top of the session and the table.

`run` is all that a caller needs. It holds no global state, installs no handlers and starts no
shell or editor, so a gateway can run it many times in one process.
"""

from contextlib import suppress

from solrace.errors import BadInput
from solrace_client.tui.app import Abandoned, App, Quit, too_small
from solrace_client.tui.looks import Looks
from solrace_client.tui.menu import Menu
from solrace_client.tui.outings import carry_out
from solrace_client.tui.surroundings import Plan, Surroundings

__all__ = ["Looks", "Plan", "Surroundings", "run"]


async def run(surroundings: Surroundings) -> None:
    """Run the client on the current prompt_toolkit app session, until the player is done.

    If `surroundings.first` cannot be done, this raises BadInput or OSError, whose text is a
    sentence for the player. When the input closes or the task is cancelled, a seat in a race is
    kept for resuming. However it ends, the terminal is restored.
    """
    app = App(surroundings)
    if complaint := too_small(*app.terminal.size):
        raise BadInput(complaint)
    with suppress(Quit, Abandoned, EOFError), app.terminal.taken_over():
        if surroundings.first:
            await carry_out(app, surroundings.first)
        else:
            await app.show(Menu(app))
