"""`data`: downloading what a server keeps about you, and having it erased."""

import argparse
import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec import json

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.text import clean_name, name_key, printable
from solrace.words import counted
from solrace_client import profile
from solrace_client.cli.lookup import look_up
from solrace_client.session import Session

_Reply = TypeVar("_Reply", bound=p.Message)


def data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("download", "erase"), type=str.lower)
    parser.add_argument(
        "file", nargs="?", type=Path, help="the zip file to write (default: solrace-data.zip)"
    )
    parser.add_argument("--yes", action="store_true", help="erase without asking first")
    parser.add_argument("--name", help="your name (default: the last that you used)")
    parser.add_argument("--server", help="its server (default: the last that you used)")


def data_command(args: argparse.Namespace) -> int:
    server = args.server or profile.last_server() or profile.LOCAL
    name = clean_name(args.name or profile.last_name())
    if server.strip().lower() == profile.LOCAL:
        raise BadInput(
            f"Name a server with --server; this computer's races are in {profile.data_folder()}"
        )
    if args.action == "download":
        asyncio.run(_download(server, name, args.file or Path("solrace-data.zip")))
        return 0
    if args.file:
        raise BadInput("'solrace data erase' erases your own name; choose it with --name")
    if not args.yes:
        confirm_erasure(name)
    asyncio.run(_erase(server, name))
    return 0


def confirm_erasure(name: str) -> None:
    print(
        f"This erases {printable(name)} from the server, with all ratings, stats and best runs.\n"
        "Their races stay, with no name. It cannot be undone.\n"
        "Type the name to go on: ",
        end="",
        file=sys.stderr,
        flush=True,
    )
    if name_key(sys.stdin.readline()) != name_key(name):
        raise BadInput("Nothing was erased; type the name, or use --yes to skip the question")


@asynccontextmanager
async def _logged_in(server: str, name: str) -> AsyncIterator[Session]:
    async with look_up(server, name) as session:
        if session.name.startswith("guest #"):
            raise BadInput(
                f"This computer cannot log in as {name} there; check --name and --server"
            )
        yield session


async def _erase(server: str, name: str) -> None:
    async with _logged_in(server, name) as session:
        erased = await session.ask(p.EraseMe(session.name), p.Erased)
    profile.forget_secret(session.url, name)
    print(f"Erased {name}. Your races now show '{printable(erased.name)}'.")


async def _download(server: str, name: str, path: Path) -> None:
    if path.exists():
        raise BadInput(f"{path} exists; choose another name")
    async with _logged_in(server, name) as session:
        try:
            with ZipFile(path, "x", ZIP_DEFLATED) as archive:
                races, closed = await _fill(archive, session)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    print(f"Saved your stats and {counted(races, 'race')} to {path}.")
    if closed:
        print(f"It lacks the records of {counted(closed, 'deal')} that others can still play.")


async def _fill(archive: ZipFile, session: Session) -> tuple[int, int]:
    """Gives how many races there are, and how many of their records are not open yet."""
    first = page = await _ask(session, p.GetOwnData(), p.OwnData)
    races, closed = [], 0
    while page.races:
        for race in page.races:
            races.append(race.past)
            if text := race.record or await _record(session, race.past.id):
                archive.writestr(f"records/{quote(race.past.id, safe='')}.txt", text)
            else:
                closed += 1
        page = await _ask(session, p.GetOwnData(page.next), p.OwnData)
    trends = (await _ask(session, p.GetTrends(first.name), p.Trends)).trends
    data = {"name": first.name, "devices": first.devices, "stats": first.forms, "trends": trends}
    data |= {"challenges": first.challenges, "races": races}
    archive.writestr("data.json", json.format(json.encode(data)))
    return len(races), closed


async def _record(session: Session, id: str) -> str:
    try:
        return (await _ask(session, p.GetRecord(id), p.RecordText)).text
    except p.Rejected as refusal:
        if refusal.code != "not_allowed":
            raise
        return ""


async def _ask(session: Session, request: p.ClientMessage, reply: type[_Reply]) -> _Reply:
    """A long history takes more look-ups than a server allows in a minute."""
    while True:
        try:
            return await session.ask(request, reply)
        except p.Rejected as refusal:
            if refusal.code != "limit":
                raise
        await asyncio.sleep(1)


COMMANDS = {"data": (data_arguments, data_command)}
