"""`top` and `stats`."""

import argparse
import asyncio

from msgspec.structs import asdict

from solrace import protocol as p
from solrace.games import rules_for
from solrace.scoring import Standing
from solrace_client import profile
from solrace_client.cli.lookup import add_server_options, look_up
from solrace_client.cli.printing import add_format_options, print_rows


def top_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="*", help="default: klondike")
    orders = "rating", "time", "moves", "points"
    parser.add_argument("--by", choices=orders, type=str.lower, default="rating")
    parser.add_argument("--daily", action="store_true", help="the daily deal's table instead")
    parser.add_argument("--day", default="", metavar="YYYY-MM-DD", help="an earlier daily deal")
    add_server_options(parser)
    add_format_options(parser)


def top_command(args: argparse.Namespace) -> int:
    game = rules_for(" ".join(args.game) or "klondike").spec

    async def rows() -> list[dict[str, object]]:
        async with look_up(args) as session:
            if not (args.daily or args.day):
                forms = (await session.ask(p.GetTop(game, args.by), p.Forms)).forms
                return [{"rank": n} | _stats_row(form, "game") for n, form in enumerate(forms, 1)]
            table = await session.ask(p.GetDaily(game, args.day), p.DailyTable)
            records = table.records or [""] * len(table.standings)
            pairs = zip(table.standings, records, strict=True)
            return [
                standing_row(standing) | {"record": record or None} for standing, record in pairs
            ]

    legend = "" if args.daily or args.day else p.FORM_LEGEND
    print_rows(args, asyncio.run(rows()), f"Nobody is in this table for {game} yet.", legend)
    return 0


def stats_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="*", help="default: yours")
    add_server_options(parser)
    add_format_options(parser)


def stats_command(args: argparse.Namespace) -> int:
    async def forms() -> p.Forms:
        async with look_up(args) as session:
            return await session.ask(
                p.GetStats(" ".join(args.name) or profile.last_name()), p.Forms
            )

    rows = [_stats_row(form, "name") for form in asyncio.run(forms()).forms]
    print_rows(args, rows, "Nobody of that name has finished a race here.", p.FORM_LEGEND)
    return 0


def _stats_row(stats: p.Form, omit: str) -> dict[str, object]:
    row = asdict(stats) | {"win_rate": round(stats.wins / stats.races, 3)}
    row["recent"] = row.pop("recent")
    del row[omit]
    return row


def standing_row(standing: Standing) -> dict[str, object]:
    return {
        "place": standing.place,
        "racer": standing.label,
        "outcome": standing.outcome,
        "ms": standing.ms,
        "moves": standing.moves,
        "progress": standing.progress,
        "points": standing.points or None,
    }


COMMANDS = {"top": (top_arguments, top_command), "stats": (stats_arguments, stats_command)}
