"""The menu's way to the player's devices."""

from contextlib import AsyncExitStack

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.session.login import asks_for_a_code
from solrace_client.tui.app import App
from solrace_client.tui.flow.connect import connected, connector_for
from solrace_client.tui.screens.devices import DevicesScreen
from solrace_client.tui.screens.dialogs import ask


async def show_devices(app: App) -> None:
    """A device that does not have the name yet is asked for a code."""
    try:
        await _list(app)
    except p.Rejected as error:
        if not (app.environment.local and asks_for_a_code(error)):
            raise
        about = (
            f"This device cannot be {app.name} yet. Type a link code from one that can, "
            "or a recovery code from the operator."
        )
        if code := await ask(app, "Link this device", about, _not_empty):
            async with AsyncExitStack() as stack:
                await app.wait(
                    "Linking", connector_for(app, stack).link(app.server, app.name, code)
                )
            await _list(app)


async def _list(app: App) -> None:
    async with connected(app, app.server) as server:
        session = server.session
        listed = await app.wait("Looking", session.ask(p.GetDevices(), p.DeviceList))
        await app.show(DevicesScreen(app, session, server.public_url, listed))


def _not_empty(text: str) -> str:
    if not text:
        raise BadInput("A link code looks like K7MQ-2XAB")
    return text
