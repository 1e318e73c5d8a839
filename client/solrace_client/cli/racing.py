"""The commands that open the terminal client."""

import argparse
import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

import msgspec

from solrace.errors import BadInput
from solrace.positions import write_position
from solrace.protocol import DEFAULT_PORT, Rejected
from solrace.text import clean_name
from solrace_client import profile, tui
from solrace_client.arguments import OWN_DEAL, add_looks, add_options, looks_for, plan_for
from solrace_client.cli.garbage import collect_less_often
from solrace_client.cli.held_logs import held_logs
from solrace_client.cli.journals import has_interrupted_game
from solrace_client.cli.looks_file import read_looks
from solrace_client.cli.solve import board_from
from solrace_client.session.linking import where_a_code_goes
from solrace_client.target import Target, parse_target, site_of
from solrace_client.text.dates import own_zone
from solrace_client.tui.plan import Command


class _ThisComputer:
    def __init__(self, port: int, public_url: str) -> None:
        self._port, self._public_url = port, public_url

    @asynccontextmanager
    async def server(
        self, name: str, shared: bool, resume: bool
    ) -> AsyncIterator[tuple[Target, str]]:
        # The menu should not wait for this import.
        from solrace_client.cli.local import local_server, solo_server

        secret = profile.secret(profile.LOCAL, name)
        server = (
            local_server(secret, self._port, public_url=self._public_url)
            if shared
            else solo_server(secret, name, resume)
        )
        async with server as target:
            yield target, secret

    def has_interrupted_game(self, name: str) -> bool:
        return has_interrupted_game(name)

    def public_url(self, server: Target) -> str:
        from solrace_client.cli.local import network_address

        return f"ws://{network_address()}:{urlsplit(server.url).port}"

    def remember(self, name: str, server: str) -> None:
        profile.remember(name, server)

    def forget_server(self) -> None:
        profile.forget_server()


def server_for(args: argparse.Namespace, or_last: bool = True) -> str:
    """Its URL, or nothing for this computer."""
    server = getattr(args, "server", None) or (profile.last_server() if or_last else "")
    return "" if server.strip().lower() in ("", profile.LOCAL) else parse_target(server).url


def _public_url(args: argparse.Namespace, plan: tui.Plan | None) -> str:
    if not (given := getattr(args, "public_url", None)):
        return ""
    if plan and plan.server:
        raise BadInput("--public-url is for a room on this computer; a server has it as a setting")
    return site_of(given)


def open_client(args: argparse.Namespace, plan: tui.Plan | None) -> int:
    looks = read_looks(profile.folder() / "looks.toml")
    if os.environ.get("NO_COLOR"):
        looks = msgspec.structs.replace(looks, colour=False)
    environment = tui.Environment(
        name=clean_name(profile.last_name() if args.name is None else args.name),
        secret=profile.secret,
        has_secret=profile.has_secret,
        adopt_secret=profile.adopt_secret,
        addresses=profile.addresses,
        welcomed=profile.welcomed,
        server=server_for(args),
        local=_ThisComputer(getattr(args, "port", DEFAULT_PORT), _public_url(args, plan)),
        looks=looks_for(args, looks),
        first=plan,
    )
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise BadInput("Solrace needs a terminal; run it in one, without a pipe or redirection")
    collect_less_often()
    with held_logs():
        return asyncio.run(_run(environment))


async def _run(environment: tui.Environment) -> int:
    """Being killed, or losing the window, ends the client in good order."""
    client, loop = asyncio.create_task(tui.run(environment)), asyncio.get_running_loop()
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        if not received:  # A closing window can send several, and the clean-up must finish.
            loop.call_soon_threadsafe(client.cancel)
        received.append(number)
        signal.signal(number, signal.SIG_IGN)  # Unlike a handler, this lasts while Python exits.

    signal.signal(signal.SIGTERM, stop)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, stop)
    try:
        await client
    except asyncio.CancelledError:
        return 128 + (received[0] if received else signal.SIGINT)
    except Rejected as error:
        text = f"{error} with --name" if error.code == "name" else str(error)
        server = environment.first.server if environment.first else environment.server
        raise BadInput(text + where_a_code_goes(error, environment.name, server)) from None
    return 0


def menu_command(args: argparse.Namespace) -> int:
    return open_client(args, None)


def _command(command: Command, args: argparse.Namespace) -> int:
    dated = command == "host" and bool(args.at)
    needs_server = dated or (command == "host" and bool(args.season))
    server = server_for(args, or_last=needs_server or command not in OWN_DEAL)
    if command in OWN_DEAL and args.game and (board := board_from(args.game)):
        args.game, args.board = [board[0].spec], write_position(*board)
    return open_client(args, plan_for(command, args, server, own_zone() if dated else ""))


COMMANDS = {"menu": (add_looks, menu_command)} | {
    name: (partial(add_options, command=name), partial(_command, name))
    for name in ("play", "host", "join", "watch", "quick", "daily", "practice", "fixtures")
}
