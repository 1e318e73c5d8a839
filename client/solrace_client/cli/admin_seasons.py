"""`admin season` and `admin export`, which take more than a word and an answer."""

import argparse
import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from msgspec import convert

from solrace import protocol as p
from solrace.errors import BadInput, quoted
from solrace_client.cli.export import Source, export
from solrace_server.api import admin

_T = TypeVar("_T")

SEASON_ACTIONS = {
    "add": ("NAME", "make a season"),
    "set": ("NAME", "change its --best, --host or --webhook"),
    "list": ("", "list the seasons"),
    "nights": ("NAME", "list its nights, with their ids"),
    "close": ("NAME", "end it; its table stays"),
    "reopen": ("NAME", "undo close"),
    "remove": ("NAME", "delete it and its table; its races stay"),
    "drop": ("ID", "stop one night counting"),
    "restore": ("ID", "undo drop"),
}
"""What must follow each, and what it does."""
SEASON_OPTIONS = "best", "hosts", "webhook"


def add_season_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for seasons", argument_default=argparse.SUPPRESS)
    add = group.add_argument
    add("--best", type=int, metavar="N", help="count each player's best N nights (default: 0, all)")
    hosts = group.add_mutually_exclusive_group()
    about = "only these may count a room towards it; give it once for each name"
    hosts.add_argument("--host", dest="hosts", action="append", metavar="NAME", help=about)
    about = "anybody may (the default)"
    hosts.add_argument("--any-host", dest="hosts", action="store_const", const=[], help=about)
    add("--webhook", metavar="URL", help="post here, not to the server's; 'none' undoes that")
    add("--save", type=Path, metavar="FILE", help="the zip file for export")


def season_order(args: argparse.Namespace) -> tuple[str, list[str]]:
    """The server's name for the action, and the words that follow it."""
    verb, *words = args.words or ["list"]
    if (verb := verb.lower()) not in SEASON_ACTIONS:
        raise BadInput(f"A season has no action {quoted(verb)}; try {', '.join(SEASON_ACTIONS)}")
    if (needs := SEASON_ACTIONS[verb][0]) and not words:
        raise BadInput(f"'solrace admin season {verb}' needs the {needs}")
    if verb not in ("add", "set") and any(option in args for option in SEASON_OPTIONS):
        raise BadInput("--best, --host and --webhook go with 'season add' or 'season set'")
    return f"season {verb}", words


def export_all(data: Path, args: argparse.Namespace) -> int:
    def look_up(part: str, kind: type[_T]) -> Callable[[str], Awaitable[_T | None]]:
        async def ask(subject: str) -> _T | None:
            answer = admin.request(data, f"export {part}", subject)
            return None if answer is None else convert(answer, kind)

        return ask

    source = Source(
        look_up("season", p.SeasonTable),
        look_up("match", p.MatchResult),
        look_up("record", p.RecordText),
    )
    asyncio.run(export(source, " ".join(args.words), vars(args).get("save")))
    return 0
