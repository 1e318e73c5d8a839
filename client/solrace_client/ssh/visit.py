"""One visitor's session: the terminal client, from their command to its last sentence."""

import asyncio
import logging
import shlex
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import asyncssh
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Size

from solrace.errors import BadInput
from solrace.protocol import Rejected
from solrace.text import printable
from solrace_client import tui
from solrace_client.cli.options import parse_command
from solrace_client.session import Session
from solrace_client.ssh import console
from solrace_client.ssh.workshop import BoundedCrew, Searches

if TYPE_CHECKING:
    from solrace_client.ssh.gateway import Caller

log = logging.getLogger(__name__)

QUEUED_BYTES = 1 << 20
_LONGEST_COMMAND = 500
_TYPING_SPEED = 8192
"""Characters read in a second. The rest wait at the visitor's end."""
_BETWEEN_READS = 0.004


class Visit(asyncssh.SSHServerSession[str]):
    """Every request that is not named here is refused, subsystems such as SFTP among them."""

    def __init__(self, caller: "Caller") -> None:
        self._caller, self._gateway = caller, caller.gateway
        self._keyboard = console.Keyboard()
        self._command = ""
        self._task: asyncio.Task[None] | None = None
        self._farewell = ""

    # What the channel tells us.

    def connection_made(self, chan: asyncssh.SSHServerChannel[str]) -> None:
        self._channel = chan

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        self._command = command
        return True

    def session_started(self) -> None:
        self._task = self._gateway.spawn(self._run())
        self._note_activity()

    def data_received(self, data: str, datatype: asyncssh.DataType) -> None:
        if self._farewell:
            return
        self._note_activity()
        self._channel.pause_reading()
        rest = _BETWEEN_READS + len(data) / _TYPING_SPEED
        asyncio.get_running_loop().call_later(rest, self._channel.resume_reading)
        try:
            self._keyboard.feed(data)
        except BadInput as error:
            self.end(str(error))

    def eof_received(self) -> bool:
        self._keyboard.close()
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        self.end("The line dropped")

    def end(self, why: str) -> None:
        """Stop the client. A seat in a race is kept for resuming."""
        if not self._farewell:
            self._farewell = why
            self._caller.hang_up_soon()
            if self._task:
                self._task.cancel()

    def _note_activity(self) -> None:
        idle, why = self._gateway.options.idle, "You were idle too long; connect again to resume"
        self._caller.set_alarm(idle or None, partial(self.end, why))

    def _send(self, text: str) -> None:
        with suppress(BrokenPipeError):
            self._channel.write(text)
        # Output waits in the channel if the visitor's `ssh` is full, and below it if the line is.
        queued = self._channel.get_write_buffer_size() + self._caller.connection._deferred_bytes
        if queued > QUEUED_BYTES:
            self.end("Your terminal stopped reading")
            self._caller.connection.abort()

    def _say(self, sentence: str) -> None:
        self._send(f"{printable(sentence.rstrip('.'))}.\r\n")

    def _window(self) -> Size:
        columns, rows, *_ = self._channel.get_terminal_size()
        return Size(rows, columns)

    # The client.

    async def _run(self) -> None:
        complaint = ""
        try:
            await self._play()
        except asyncio.CancelledError:
            complaint = self._farewell
        except (BadInput, OSError) as error:
            complaint = str(error)
            if isinstance(error, Rejected) and error.code == "name":
                complaint += " with {} NAME@{}".format(*self._gateway.ssh_command.rsplit(" ", 1))
        except Exception:
            log.exception("a visit from %s is closed after an error", self._caller.address)
            complaint = "The gateway hit an error; connect again to resume"
        self._task = None
        self.end(complaint or "Goodbye")
        if complaint:
            self._say(complaint)
        self._channel.exit(int(bool(complaint)))

    async def _play(self) -> None:
        gateway, caller, term = self._gateway, self._caller, self._channel.get_terminal_type()
        options = gateway.options
        if not term or term == "dumb":
            raise BadInput(f"Solrace needs a terminal; connect with {gateway.ssh_command}")
        plan, looks = parse_command(_words(self._command), options.server, tui.Looks())
        identity, headers = caller.identity(), {"X-Forwarded-For": caller.address}
        nameless = identity.guest or (plan and plan.kind in ("watch", "replay"))
        await self._knock("" if nameless else identity.name, identity.secret, headers)
        log.info("%r came in from %s", identity.name, caller.address)
        if identity.guest:
            self._say(f"With no SSH key you are {identity.name}; make one to own a name")
        screen = console.screen(self._send, self._window, term)
        with Searches(gateway.workshop) as searches, create_app_session(self._keyboard, screen):
            await tui.run(
                tui.Surroundings(
                    identity.name,
                    secret=lambda server, name: identity.secret,
                    server=options.server,
                    headers=headers,
                    public_url=options.public_url,
                    ssh_command=gateway.ssh_command,
                    looks=looks,
                    first=plan,
                    crew=partial(BoundedCrew, gateway.workshop, caller.household),
                    executor=searches,
                )
            )

    async def _knock(self, name: str, secret: str, headers: Mapping[str, str]) -> None:
        """Greet the server, so that somebody whom it refuses is told at once, and holds nothing."""
        async with Session(self._gateway.options.server, name, secret, headers=headers):
            pass


def _words(command: str) -> list[str]:
    if len(command) > _LONGEST_COMMAND:
        raise BadInput(f"A command is at most {_LONGEST_COMMAND} characters long")
    try:
        words = shlex.split(command)
    except ValueError:
        raise BadInput("The command has a quote or backslash left open") from None
    return words[1:] if words[:1] == ["solrace"] else words  # As the lobby's line is pasted.
