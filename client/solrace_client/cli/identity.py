"""`identity`: carrying a name from one computer to another."""

import argparse
import base64
import json
import sys

from solrace.errors import BadInput
from solrace.text import clean_name, clean_text
from solrace_client import profile
from solrace_client.target import Target, parse_target

_PREFIX = "solrace-identity:"


def identity_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("export", "import"), type=str.lower)
    parser.add_argument("text", nargs="*", help="what export printed (default: standard input)")
    parser.add_argument("--name", help="the name to export (default: the last that you used)")
    parser.add_argument("--server", help="its server (default: the last that you used)")


def identity_command(args: argparse.Namespace) -> int:
    if args.action == "export":
        _export(args.server or profile.last_server(), clean_name(args.name or profile.last_name()))
    else:
        _import("".join(args.text) or sys.stdin.read(4096), args.server)
    return 0


def _export(server: str, name: str) -> None:
    if not server:
        raise BadInput("You have not used a server yet; name one with --server")
    url = parse_target(server).url
    if not profile.has_secret(url, name):
        raise BadInput(f"You have not raced as {name} on {Target(url)}; check --name and --server")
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
