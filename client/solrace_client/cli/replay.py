"""`solrace replay`."""

import argparse
from contextlib import suppress
from pathlib import Path

from solrace.broadcast import replay
from solrace.errors import BadInput, quoted
from solrace.record import read_record
from solrace_client import profile
from solrace_client.arguments import add_options
from solrace_client.cli.racing import open_client, server_for
from solrace_client.target import parse_target
from solrace_client.tui import Plan


def replay_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "replay")


def replay_command(args: argparse.Namespace) -> int:
    return open_client(args, _plan(args.target[0], args))


def _plan(text: str, args: argparse.Namespace) -> Plan:
    if Path(text).exists():
        record = read_record(Path(text).read_text(encoding="utf-8"))
        return Plan("replay", replay=replay(record), record=record)
    server = (server_for(args) or profile.LOCAL) if args.server else profile.last_raced_on()
    with suppress(BadInput):
        url, code, _ = parse_target(text, server)
        if code.replace("-", "").isalnum():
            return Plan("replay", "" if url == profile.LOCAL else url, code)
    raise BadInput(f"There is no file {quoted(text, 200)}; give a record's file, or host:port/ID")


COMMANDS = {"replay": (replay_arguments, replay_command)}
