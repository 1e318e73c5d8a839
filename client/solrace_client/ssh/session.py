"""One user's session: the terminal client, from their command to its last sentence."""

import asyncio
import logging
import shlex
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import asyncssh
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Size

from solrace.errors import BadInput
from solrace.protocol import Rejected
from solrace.text import printable
from solrace_client import tui
from solrace_client.arguments import parse_command
from solrace_client.session import Session
from solrace_client.session.login import asks_for_a_code
from solrace_client.ssh import console
from solrace_client.ssh.guests import Guests
from solrace_client.ssh.identity import Identity
from solrace_client.ssh.options import Options
from solrace_client.ssh.peer import Peer
from solrace_client.ssh.workers import Searches, Workers

log = logging.getLogger(__name__)

QUEUED_BYTES = 1 << 20
_LONGEST_COMMAND = 500
_TYPING_SPEED = 8192
"""Characters read in a second. The rest wait at the user's end."""
_BETWEEN_READS = 0.004
_CLOSE_SECONDS = 3
_NEEDS_A_KEY = "needs an SSH key; make one with ssh-keygen"


class Services(NamedTuple):
    """What the gateway gives each session."""

    options: Options
    reviews: Workers
    hints: Workers
    guests: Guests
    ssh_command: str
    spawn: Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]


class TerminalSession(asyncssh.SSHServerSession[str]):
    """Every request that is not named here is refused, subsystems such as SFTP among them."""

    def __init__(
        self,
        services: Services,
        peer: Peer,
        identify: Callable[[], AbstractAsyncContextManager[Identity]],
    ) -> None:
        self._services, self._peer, self._identify = services, peer, identify
        self._keyboard = console.Keyboard()
        self._command = ""
        self._task: asyncio.Task[None] | None = None
        self._end_reason = ""

    # What the channel tells us.

    def connection_made(self, chan: asyncssh.SSHServerChannel[str]) -> None:
        self._channel = chan

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        self._command = command
        return True

    def session_started(self) -> None:
        self._task = self._services.spawn(self._run())
        self._note_activity()

    def data_received(self, data: str, datatype: asyncssh.DataType) -> None:
        if self._end_reason:
            return
        self._note_activity()
        self._channel.pause_reading()
        rest = _BETWEEN_READS + len(data) / _TYPING_SPEED
        asyncio.get_running_loop().call_later(rest, self._channel.resume_reading)
        self._keyboard.feed(data)

    def eof_received(self) -> bool:
        self._keyboard.close()
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        self.end("The connection dropped")

    def end(self, why: str) -> None:
        """Stop the client. A seat in a race is kept for resuming."""
        if not self._end_reason:
            self._end_reason = why
            self._peer.set_deadline(_CLOSE_SECONDS, self._peer.connection.abort)
            if self._task:
                self._task.cancel()

    def _note_activity(self) -> None:
        idle, why = self._services.options.idle, "You were idle too long; connect again to resume"
        self._peer.set_deadline(idle or None, partial(self.end, why))

    def _send(self, text: str) -> None:
        with suppress(BrokenPipeError):
            self._channel.write(text)
        # Output waits in the channel if the user's `ssh` is full, and below it if TCP is.
        queued = self._channel.get_write_buffer_size() + self._peer.connection._deferred_bytes
        if queued > QUEUED_BYTES:
            self.end("Your terminal stopped reading")
            self._peer.connection.abort()

    def _say(self, sentence: str) -> None:
        self._send(f"{printable(sentence.rstrip('.'))}.\r\n")

    def _window(self) -> Size:
        columns, rows, *_ = self._channel.get_terminal_size()
        return Size(rows, columns)

    # The client.

    async def _run(self) -> None:
        complaint = ""
        try:
            async with self._identify() as identity:
                await self._play(identity)
        except asyncio.CancelledError:
            complaint = self._end_reason
        except (BadInput, OSError) as error:
            complaint = self._advice(error) if isinstance(error, Rejected) else str(error)
        except Exception:
            log.exception("a session from %s is closed after an error", self._peer.address)
            complaint = "The gateway hit an error; connect again to resume"
        self._task = None
        self.end(complaint or "Goodbye")
        if complaint:
            self._say(complaint)
        self._channel.exit(int(bool(complaint)))

    def _advice(self, refusal: Rejected) -> str:
        command = "{} NAME@{}".format(*self._services.ssh_command.rsplit(" ", 1))
        text = f"{refusal} with {command}" if refusal.code == "name" else str(refusal)
        if asks_for_a_code(refusal):
            text += f"; to use a code, run: {command} link CODE"
        return text

    async def _play(self, identity: Identity) -> None:
        services, peer, term = self._services, self._peer, self._channel.get_terminal_type()
        options = services.options
        if not term or term == "dumb":
            raise BadInput(f"Solrace needs a terminal; connect with {services.ssh_command}")
        looks = tui.Looks(ascii=console.needs_ascii(self._channel.get_environment()))
        code, words = _link_code(_words(self._command))
        plan, looks = parse_command(words, options.server, looks)
        headers = {"X-Forwarded-For": peer.address}
        await self._check_access(identity, plan, code, headers)
        log.info("%r came in from %s", identity.name, peer.address)
        if identity.guest:
            self._say(f"With no SSH key you are {identity.name}; make one to own a name")
        screen = console.screen(self._send, self._window, term)

        def secret(server: str, name: str) -> str:
            if identity.guest and name not in services.guests.named:
                services.guests.named.append(name)
            return identity.secret

        with (
            Searches(services.reviews) as reviews,
            Searches(services.hints) as hints,
            create_app_session(self._keyboard, screen),
        ):
            await tui.run(
                tui.Environment(
                    identity.name,
                    secret=secret,
                    has_secret=lambda server, name: (
                        not identity.guest or name in services.guests.named
                    ),
                    device=identity.device,
                    server=options.server,
                    headers=headers,
                    public_url=options.public_url,
                    ssh_command=services.ssh_command,
                    looks=looks,
                    first=plan,
                    bots=options.bot_races > 0,
                    round_trip=peer.round_trip,
                    reviews=reviews,
                    hints=hints,
                )
            )

    async def _check_access(
        self, identity: Identity, plan: tui.Plan | None, code: str, headers: Mapping[str, str]
    ) -> None:
        """Log in to the server, so that a refused user is told at once and holds nothing."""
        invitation = plan.invitation if plan else ""
        watching = plan is not None and plan.kind in ("watch", "replay")
        # A guest's name would be open to anybody who came from their address.
        if identity.guest and (code or (invitation and not watching)):
            raise BadInput(f"A name of your own {_NEEDS_A_KEY}")
        try:
            async with Session(
                self._services.options.server,
                "" if identity.guest or watching else identity.name,
                "" if identity.guest else identity.secret,
                headers=headers,
                device=identity.device,
                link_code=code,
                invitation=invitation,
            ):
                pass
        except Rejected as error:
            if identity.guest and error.code == "not_allowed" and not invitation:
                raise BadInput(
                    f"This server is for members only, and a member {_NEEDS_A_KEY}"
                ) from None
            raise


def _link_code(words: list[str]) -> tuple[str, list[str]]:
    """`link CODE` adds the user's key to their name. Gives the code, and the words after it."""
    if not words or words[0].lower() != "link":
        return "", words
    if not (code := list(takewhile(lambda word: not word.startswith("-"), words[1:]))):
        raise BadInput("'link' needs a code; to make one, open the menu and press v")
    return "".join(code), words[1 + len(code) :]


def _words(command: str) -> list[str]:
    if len(command) > _LONGEST_COMMAND:
        raise BadInput(f"A command is at most {_LONGEST_COMMAND} characters long")
    try:
        words = shlex.split(command)
    except ValueError:
        raise BadInput("The command has a quote or backslash left open") from None
    return words[1:] if words[:1] == ["solrace"] else words  # As the lobby's command is pasted.
