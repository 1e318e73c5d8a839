"""The devices that share the player's name on a server."""

import time
from math import ceil

from solrace import protocol as p
from solrace.text import printable
from solrace.words import counted
from solrace_client.session import Session
from solrace_client.session.linking import ways_to_link
from solrace_client.text.rows import DIM, TITLE, Row, grid, middle, wrap
from solrace_client.tui.app import App, Screen
from solrace_client.tui.screens.dialogs import Chooser, confirm


class DevicesScreen(Chooser):
    def __init__(self, app: App, session: Session, public_url: str, listed: p.DeviceList) -> None:
        super().__init__(f"Devices of {session.name}", [], "drop")
        self._app, self._session, self._public_url = app, session, public_url
        self._show(listed)

    def _show(self, listed: p.DeviceList) -> None:
        self._devices = listed.devices
        rows = (
            [_label(each), printable(each.added[:10]) or "-", "this one" if each.current else ""]
            for each in self._devices
        )
        self.table = grid(["device", "added", ""], rows)

    def keys(self) -> list[tuple[str, str]]:
        return [("↑↓", "choose"), ("l", "link another"), ("d", "drop"), ("escape", "back")]

    async def key(self, key: str) -> None:
        app, session = self._app, self._session
        if key == "l":
            code = await app.wait("Making a code", session.ask(p.LinkDevice(), p.LinkCode))
            await app.show(_Code(session, self._public_url, code))
            self._show(await app.wait("Looking", session.ask(p.GetDevices(), p.DeviceList)))
        elif key == "d":
            await self._drop(self._devices[self.at])
        else:
            await super().key(key)
            if self.chosen is not None:  # Enter and a click only move the cursor here.
                self.chosen, self.done = None, False

    async def _drop(self, device: p.Device) -> None:
        app, session = self._app, self._session
        which = "this device" if device.current else _label(device)
        if await confirm(app, "Devices", f"Drop {which}? It can no longer be {session.name}."):
            self._show(
                await app.wait("Dropping", session.ask(p.DropDevice(device.id), p.DeviceList))
            )
            self.done = device.current


class _Code(Screen):
    takes_mouse = False  # So that the text can be selected.

    def __init__(self, session: Session, public_url: str, code: p.LinkCode) -> None:
        self._code, self._ends = printable(code.code), time.monotonic() + code.lasts / 1000
        self._ways = ways_to_link(self._code, session.name, public_url, session.ssh_command)

    def heading(self) -> tuple[str, Row]:
        return "Link another device", []

    def body(self, width: int, height: int) -> list[Row]:
        if (left := self._ends - time.monotonic()) <= 0:
            return middle(
                wrap("The code is out of date. Go back for a new one.", 76), width, height
            )
        about = f"It works once, for {counted(ceil(left / 60), 'minute')}. Give it to nobody else."
        rows: list[Row] = [[(TITLE, self._code)], *wrap(about, 76, DIM)]
        for where, how in self._ways:
            rows += [[], [(DIM, where)], *wrap(how, width - 2)]
        return middle(rows, width, height)

    def changes_in(self) -> float | None:
        return 1


def _label(device: p.Device) -> str:
    return printable(device.label) or "unnamed device"
