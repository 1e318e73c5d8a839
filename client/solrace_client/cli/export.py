"""`export`: a match or a season, with all of its records, as one zip file."""

import argparse
import asyncio
import json
import re
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NamedTuple, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile

from solrace import protocol as p
from solrace.errors import BadInput, quoted
from solrace.record import read_record, write_record
from solrace.words import counted
from solrace_client.cli.lookup import add_server_options, look_up
from solrace_client.cli.printing import Rows, csv_text
from solrace_client.cli.records import match_as_json, match_rows
from solrace_client.cli.season import night_rows, season_as_json, server_and_season, table_rows
from solrace_client.session import Session
from solrace_client.session.seasons import fetch_season, fetch_seasons

_T = TypeVar("_T")
PAUSE = 2.0
"""Seconds. A long season has more records than a server hands out in a minute."""
_MOST_PAUSES = 45


class Source(NamedTuple):
    """Each look-up gives None if there is no such thing."""

    season: Callable[[str], Awaitable[p.SeasonTable | None]]
    match: Callable[[str], Awaitable[p.MatchResult | None]]
    record: Callable[[str], Awaitable[p.RecordText | None]]


def export_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a season's name, the id of any race of a match, or a room's code for its latest match"
    parser.add_argument("what", nargs="+", metavar="SEASON-OR-ID", help=about)
    about = "the zip file (default: named after the season or match)"
    parser.add_argument("--save", type=Path, metavar="FILE", help=about)
    add_server_options(parser)


def export_command(args: argparse.Namespace) -> int:
    server, what = server_and_season(args.server, " ".join(args.what))

    async def run() -> None:
        async with look_up(server) as session:
            await export(_from_server(session), what, args.save)

    asyncio.run(run())
    return 0


def _from_server(session: Session) -> Source:
    async def season(name: str) -> p.SeasonTable | None:
        has_any = await _patiently(lambda: fetch_seasons(session))
        return await _patiently(lambda: fetch_season(session, name)) if has_any else None

    return Source(
        season,
        lambda id: _patiently(lambda: session.ask(p.GetMatch(id), p.MatchResult)),
        lambda id: _patiently(lambda: session.ask(p.GetRecord(id), p.RecordText)),
    )


async def _patiently(ask: Callable[[], Awaitable[_T]], pauses: int = _MOST_PAUSES) -> _T | None:
    try:
        return await ask()
    except p.Rejected as error:
        if error.code in ("not_found", "not_allowed"):
            return None
        if error.code != "limit" or not pauses:
            raise
    await asyncio.sleep(PAUSE)
    return await _patiently(ask, pauses - 1)


async def export(source: Source, what: str, path: Path | None) -> None:
    """It never replaces a file, and leaves none behind if it fails."""
    found = await source.season(what) or await source.match(what) or await source.record(what)
    if not found:
        raise BadInput(
            f"No season is called {quoted(what)}, and no race that you may read has that id; "
            "'solrace season' and 'solrace history' list them"
        )
    name = found.name if isinstance(found, p.SeasonTable) else found.id
    path = path or Path(f"{_file_name(name)}.zip")
    if path.exists():
        raise BadInput(f"{path} exists; choose another name with --save")
    file = path.open("xb")
    try:
        with file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
            contents = _Contents(archive, source)
            if isinstance(found, p.SeasonTable):
                await contents.add_season(found)
            elif isinstance(found, p.MatchResult):
                await contents.add_match("", found)
            else:
                contents.add_record("", found)
    except BaseException:
        path.unlink()
        raise
    print(f"Saved {path}, with {counted(contents.records, 'record')}.")
    if contents.missing:
        print(
            f"Records of {contents.missing} of its matches are not yours to read, and are left "
            "out. The operator can get them with 'solrace admin export'.",
            file=sys.stderr,
        )


class _Contents:
    def __init__(self, archive: ZipFile, source: Source) -> None:
        self._archive, self._source = archive, source
        self.records = self.missing = 0

    async def add_season(self, season: p.SeasonTable) -> None:
        self._add_json("season.json", season_as_json(season))
        self._add_csv("table.csv", table_rows(season))
        self._add_csv("nights.csv", night_rows(season.nights))
        for night in season.nights:
            if night.id and (match := await self._source.match(night.id)):
                await self.add_match(f"night-{night.number:0{len(str(season.played))}}/", match)
            else:
                self.missing += 1

    async def add_match(self, folder: str, match: p.MatchResult) -> None:
        self._add_json(f"{folder}match.json", match_as_json(match))
        self._add_csv(f"{folder}match.csv", match_rows(match))
        before = self.records
        for race in match.rounds:
            if record := await self._source.record(race.id):
                self.add_record(folder, record)
        if self.records - before < len(match.rounds):
            self.missing += 1

    def add_record(self, folder: str, record: p.RecordText) -> None:
        text = write_record(read_record(record.text))  # Nothing but a record is saved.
        self._archive.writestr(f"{folder}{_file_name(record.id)}.txt", text)
        self.records += 1

    def _add_json(self, name: str, value: object) -> None:
        self._archive.writestr(name, json.dumps(value, indent=2) + "\n")

    def _add_csv(self, name: str, rows: Rows) -> None:
        self._archive.writestr(name, csv_text(rows))


def _file_name(text: str) -> str:
    """The server chose the text, so it must not be able to name a path."""
    return re.sub(r"\W+", "-", text).strip("-") or "export"


COMMANDS = {"export": (export_arguments, export_command)}
