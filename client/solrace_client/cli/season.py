"""`season`: a server's seasons, and one's table."""

import argparse
import asyncio
import json
import re
from urllib.parse import unquote

from msgspec import to_builtins
from msgspec.structs import asdict

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.text import printable
from solrace.words import counted
from solrace_client.cli.lookup import add_server_options, look_up
from solrace_client.cli.printing import Rows, add_format_options, plain, print_rows
from solrace_client.session.seasons import fetch_season, fetch_seasons
from solrace_client.tui.widgets.seasons import legend, season_grid, season_terms

_COLUMNS = 100


def season_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="*", help="or the link to its page (default: list them)")
    about = "every player's result on every night, in place of the table"
    parser.add_argument("--nights", action="store_true", help=about)
    parser.add_argument("--night", type=int, metavar="N", help="the results of one night")
    add_server_options(parser)
    add_format_options(parser)


def season_command(args: argparse.Namespace) -> int:
    server, name = server_and_season(args.server, " ".join(args.name))
    if not name and (args.nights or args.night is not None):
        raise BadInput("Say which season: solrace season NAME --nights")

    async def run() -> None:
        async with look_up(server) as session:
            if name:
                return _print_season(args, await fetch_season(session, name))
            rows = [
                {"season": each.name, "best": each.best or None, "open": not each.closed}
                | {"you_may_host": each.may_host}
                for each in await fetch_seasons(session)
            ]
        return print_rows(args, rows, "This server has no seasons.")

    asyncio.run(run())
    return 0


def server_and_season(server: str | None, text: str) -> tuple[str | None, str]:
    """A name has no slash, so text with `/season/` in it is the link to a page."""
    if link := re.fullmatch(r"<?(\S+)/season/([^/>]*)/?>?", text.strip()):
        return link[1], unquote(link[2])
    return server, text.strip()


def _print_season(args: argparse.Namespace, season: p.SeasonTable) -> None:
    if args.night is not None and not 1 <= args.night <= season.played:
        raise BadInput(f"{printable(season.name)} has had {counted(season.played, 'night')}")
    if args.nights or args.night:
        nights = [season.nights[args.night - 1]] if args.night else season.nights
        if args.night and not (args.json or args.csv):
            print(printable(nights[0].headline), end="\n\n")
        print_rows(args, night_rows(nights), "No night has been played yet.", "", _reword_nights)
    elif args.json:
        print(json.dumps(season_as_json(season), indent=2))
    elif args.csv:
        print_rows(args, table_rows(season), "")
    else:
        _print_for_people(args, season)


def _print_for_people(args: argparse.Namespace, season: p.SeasonTable) -> None:
    print(printable(f"{season.name}: {season_terms(season)}"))
    if season.nights:
        print("", *plain(season_grid(season, _COLUMNS)), "", *legend(season), "", sep="\n")
        rows = [
            {"night": night.number, "started": night.started}
            | {"id": night.id or None, "verdict": night.headline}
            for night in season.nights
        ]
        print_rows(args, rows, "")


def _reword_nights(rows: Rows) -> Rows:
    return [{key: row[key] for key in row if key not in ("id", "won")} for row in rows]


def season_as_json(season: p.SeasonTable) -> dict[str, object]:
    whole: dict[str, object] = to_builtins(season)
    del whole["type"]
    return whole


def table_rows(season: p.SeasonTable) -> Rows:
    """With a column for each night, which has its points whether they count or not."""
    nights = {
        f"night_{night.number}": {result.name: result.points for result in night.results}
        for night in season.nights
    }
    return [
        asdict(row) | {head: points.get(row.name) for head, points in nights.items()}
        for row in season.table
    ]


def night_rows(nights: list[p.Night]) -> Rows:
    return [
        {"night": night.number, "started": night.started, "id": night.id or None}
        | {"place": result.place, "name": result.name, "points": result.points}
        | {"won": result.won, "counted": result.counted}
        for night in nights
        for result in night.results
    ]


COMMANDS = {"season": (season_arguments, season_command)}
