"""`identity`: using one name on several devices."""

import argparse
import asyncio
import base64
import json
import sys
from contextlib import AsyncExitStack
from typing import TypeVar

from solrace import protocol as p
from solrace.errors import BadInput, quoted
from solrace.text import (
    CODE_LENGTH,
    RECOVERY_CODE_LENGTH,
    clean_name,
    clean_text,
    printable,
    ungrouped,
)
from solrace_client import profile
from solrace_client.cli.printing import add_format_options, print_rows
from solrace_client.session import Session
from solrace_client.session.linking import ways_to_link, where_a_code_goes
from solrace_client.session.login import Connector
from solrace_client.target import Target, parse_target

_PREFIX = "solrace-identity:"
_Reply = TypeVar("_Reply", bound=p.Message)
_ACTIONS = """actions:
  link         get a one-time code that adds another device to your name
  link CODE    add this computer, with a link code or the operator's recovery code
  devices      list your name's devices
  drop ID      take one of them off your name
  export       print this computer's secret
  import TEXT  use a secret that export printed (default: from standard input)"""


def identity_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _ACTIONS, argparse.RawDescriptionHelpFormatter
    actions = "link", "devices", "drop", "export", "import"
    parser.add_argument("action", choices=actions, type=str.lower, metavar="ACTION")
    parser.add_argument("text", nargs="*", metavar="WORD", help="what the action needs")
    parser.add_argument("--name", help="your name (default: the last that you used)")
    parser.add_argument("--server", help="its server (default: the last that you used)")
    add_format_options(parser)


def identity_command(args: argparse.Namespace) -> int:
    text = "".join(args.text)
    if args.action == "import":
        _import(text or sys.stdin.read(4096), args.server)
        return 0
    if not (server := args.server or profile.last_server()):
        raise BadInput("You have not used a server yet; name one with --server")
    if server.strip().lower() == profile.LOCAL:
        raise BadInput("A name is owned only on a server that stays up; name one with --server")
    url, name = parse_target(server).url, clean_name(args.name or profile.last_name())
    if args.action == "export":
        _export(url, name)
    elif args.action == "link" and text:
        asyncio.run(_use_code(url, name, text))
    elif args.action == "link":
        _print_code(args, url, name)
    elif args.action == "devices":
        _print_devices(args, asyncio.run(_ask(url, name, p.GetDevices(), p.DeviceList))[0])
    elif text:
        _print_devices(args, asyncio.run(_ask(url, name, p.DropDevice(text), p.DeviceList))[0])
    else:
        raise BadInput("'solrace identity drop' needs an ID from 'solrace identity devices'")
    return 0


async def _ask(
    url: str, name: str, request: p.DeviceRequest, reply: type[_Reply]
) -> tuple[_Reply, Session]:
    async with AsyncExitStack() as stack:
        connector = Connector(stack, profile)
        try:
            if profile.has_secret(url, name):
                session = await connector.as_name(url, name)
            elif elsewhere := await connector.at_another_address(url, name):
                session = elsewhere
            else:
                raise _never_used(url, name)
        except p.Rejected as error:
            raise BadInput(f"{error}{where_a_code_goes(error, name, url)}") from None
        return await session.ask(request, reply), session


def _print_code(args: argparse.Namespace, url: str, name: str) -> None:
    made, session = asyncio.run(_ask(url, name, p.LinkDevice(), p.LinkCode))
    if args.json or args.csv:
        print_rows(args, [{"code": made.code, "lasts_ms": made.lasts}], "")
        return
    lasts = f"It works once, for {made.lasts // 60_000} minutes"
    print(printable(f"Your link code is {made.code}. {lasts}. Give it to nobody else."))
    for where, how in ways_to_link(made.code, session.name, url, session.ssh_command):
        print(printable(f"  {f'{where}:':15}{how}"))


def _print_devices(args: argparse.Namespace, listed: p.DeviceList) -> None:
    rows = [
        {"id": each.id, "device": each.label, "added": each.added, "this_one": each.current}
        for each in listed.devices
    ]
    print_rows(args, rows, "", "'solrace identity drop ID' takes one off your name.")


async def _use_code(url: str, name: str, code: str) -> None:
    if len(ungrouped(code)) not in (CODE_LENGTH, RECOVERY_CODE_LENGTH):
        text = f"{quoted(code)} is not a code such as K7MQ-2XAB"
        raise BadInput(f"{text}; an invitation link goes to 'solrace join'")
    async with AsyncExitStack() as stack:
        session = await Connector(stack, profile).link(url, name, code)
    profile.remember(session.name, url)
    print(printable(f"You are now {session.name} on {Target(url)}."))


def _never_used(url: str, name: str) -> BadInput:
    return BadInput(f"You have not raced as {name} on {Target(url)}; check --name and --server")


def _export(url: str, name: str) -> None:
    if not profile.has_secret(url, name):
        raise _never_used(url, name)
    identity = json.dumps([url, name, profile.secret(url, name)])
    print("Keep this secret. Give it to 'solrace identity import' elsewhere:", file=sys.stderr)
    print(_PREFIX + base64.urlsafe_b64encode(identity.encode()).decode())


def _import(text: str, server: str | None) -> None:
    try:
        packed = "".join(text.split()).partition(_PREFIX)[2]  # Mail and terminals wrap long lines.
        url, name, secret = map(str, json.loads(base64.urlsafe_b64decode(packed)))
    except (ValueError, TypeError):
        raise BadInput(
            "That is not what 'solrace identity export' prints; copy all of it"
        ) from None
    url, name = parse_target(server or url).url, clean_name(name)
    profile.adopt_secret(url, name, clean_text(secret, "A secret", 200))
    profile.remember(name, url)
    print(f"You are now {name} on {Target(url)}.")


COMMANDS = {"identity": (identity_arguments, identity_command)}
