"""The terminal client: screens, on top of the session and the table.

From the top down: `flow`, `room`, `screens`, then `app` and `widgets`, then `terminal`.

`run` is all that a caller needs. It holds no global state, installs no handlers and starts no
shell or editor, so a gateway can run it many times in one process.
"""

from contextlib import suppress

from solrace.errors import BadInput
from solrace_client.tui.app import Abandoned, App, Quit, too_small
from solrace_client.tui.environment import Environment
from solrace_client.tui.flow.menu import Menu
from solrace_client.tui.flow.plans import run_plan
from solrace_client.tui.looks import Looks
from solrace_client.tui.plan import Plan

__all__ = ["Environment", "Looks", "Plan", "run"]


async def run(environment: Environment) -> None:
    """Run the client on the current prompt_toolkit app session, until the player is done.

    If `environment.first` cannot be done, this raises BadInput or OSError, whose text is a
    sentence for the player. When the input closes or the task is cancelled, a seat in a race is
    kept for resuming. However it ends, the terminal is restored.
    """
    app = App(environment)
    if complaint := too_small(*app.terminal.size):
        raise BadInput(complaint)
    with suppress(Quit, Abandoned, EOFError), app.terminal.taken_over():
        try:
            if environment.first:
                await run_plan(app, environment.first)
            else:
                await Menu(app).run()
        except (BadInput, OSError):
            await app.terminal.finish_probe()
            raise
