"""`top` and `stats`."""

import argparse
import asyncio
from typing import Any, get_args

from msgspec.structs import asdict

from solrace import protocol as p
from solrace.difficulty import Difficulty, difficulties
from solrace.errors import BadInput
from solrace.games import rules_for
from solrace.scoring import Standing
from solrace.words import FORM_LEGEND, outcome_in_words, recent_form
from solrace_client import profile
from solrace_client.cli.lookup import add_server_options, look_up
from solrace_client.cli.printing import Rows, add_format_options, plain, print_rows
from solrace_client.session.requests import fetch_trends
from solrace_client.tui.widgets.trends import TREND_LEGEND, trend_table

_OTHER_LEVELS = [level for level in get_args(Difficulty) if level != "normal"]
_TREND_KEYS = "average_of_5", "average_of_12", "streak", "best_streak", "pace", "latest"


def top_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="*", help="default: klondike")
    orders = "rating", "time", "moves", "points"
    parser.add_argument("--by", choices=orders, type=str.lower, default="rating")
    parser.add_argument(
        "--difficulty",
        choices=get_args(Difficulty),
        type=str.lower,
        default="normal",
        help="whose best times and moves to show (default: normal)",
    )
    parser.add_argument("--daily", action="store_true", help="the daily deal's table instead")
    parser.add_argument("--day", default="", metavar="YYYY-MM-DD", help="an earlier daily deal")
    add_server_options(parser)
    add_format_options(parser)


def top_command(args: argparse.Namespace) -> int:
    rules = rules_for(" ".join(args.game) or "klondike")
    game, daily = rules.spec, args.daily or args.day
    if args.difficulty not in difficulties(rules) or (daily and args.difficulty != "normal"):
        raise BadInput(f"{'The daily deal' if daily else game} has no {args.difficulty} level")

    async def rows() -> list[dict[str, object]]:
        async with look_up(args.server) as session:
            if not daily:
                top = await session.ask(p.GetTop(game, args.by, args.difficulty), p.Forms)
                return [
                    {"rank": form.rank, "name": form.name} | _figures(form) for form in top.forms
                ]
            table = await session.ask(p.GetDaily(game, args.day), p.DailyTable)
            records = table.records or [""] * len(table.standings)
            pairs = zip(table.standings, records, strict=True)
            return [
                standing_row(standing) | {"record": record or None} for standing, record in pairs
            ]

    legend, reword = ("", reword_standings) if daily else (FORM_LEGEND, _reword_forms)
    empty = f"Nobody is in this table for {game} yet."
    print_rows(args, asyncio.run(rows()), empty, legend, reword)
    return 0


def stats_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="*", help="default: yours")
    add_server_options(parser)
    add_format_options(parser)


def stats_command(args: argparse.Namespace) -> int:
    name = " ".join(args.name) or profile.last_name()

    async def fetch() -> tuple[list[p.Form], list[p.Trend]]:
        async with look_up(args.server) as session:
            stats = await session.ask(p.GetStats(name), p.Forms)
            return stats.forms, await fetch_trends(session, name)

    forms, trends = asyncio.run(fetch())
    rows = [{"game": form.game} | _figures(form) | _other_bests(form) for form in forms]
    for_scripts = args.json or args.csv
    if for_scripts:
        rows = [row | _trend_columns(row["game"], trends) for row in rows]
    empty = "Nobody of that name has finished a race here."
    print_rows(args, rows, empty, FORM_LEGEND, _reword_forms)
    if trends and not for_scripts:
        print("", *plain(trend_table(trends, 20)), "", *TREND_LEGEND, sep="\n")
    return 0


def _trend_columns(game: object, trends: list[p.Trend]) -> dict[str, object]:
    columns: dict[str, object] = {}
    by_level = {trend.difficulty: asdict(trend) for trend in trends if trend.game == game}
    for level in "normal", *_OTHER_LEVELS:
        prefix, trend = "" if level == "normal" else f"{level}_", by_level.get(level, {})
        columns |= {prefix + key: trend.get(key) for key in _TREND_KEYS}
    return columns


def _figures(form: p.Form) -> dict[str, object]:
    return {
        "rating": form.rating,
        "races": form.races,
        "wins": form.wins,
        "firsts": form.firsts,
        "best_ms": form.best_ms,
        "fewest_moves": form.fewest_moves,
        "best_points": form.best_points,
        "win_rate": round(form.wins / form.races, 3),
        "recent": form.recent,
        "provisional": form.provisional,
    }


def _other_bests(form: p.Form) -> dict[str, object]:
    columns: dict[str, object] = {}
    for level in _OTHER_LEVELS:
        best = next((each for each in form.bests if each.difficulty == level), p.Best(level))
        columns |= {f"{level}_ms": best.best_ms, f"{level}_moves": best.fewest_moves}
    return columns


def _reword_forms(rows: Rows) -> Rows:
    def reword(row: dict[str, Any]) -> dict[str, object]:
        if row.pop("provisional"):
            row["rating"] = f"{row['rating']} provisional"
        row["recent"] = recent_form(row.pop("recent"))
        heads = {"wins": "solved", "firsts": "first", "win_rate": "solve_rate"}
        return {heads.get(key, key): value for key, value in row.items()}

    return [reword(dict(row)) for row in rows]


def reword_standings(rows: Rows) -> Rows:
    def reword(row: dict[str, Any]) -> dict[str, object]:
        marks = {"too fast": row.pop("too_fast"), "watched": row.pop("watched")}
        row.pop("verdict", None)
        return row | {
            "outcome": outcome_in_words(row["outcome"]),
            "allowance": row["allowance"] or None,
            "note": [mark for mark, applies in marks.items() if applies] or None,
        }

    return [reword(dict(row)) for row in rows]


def standing_row(standing: Standing) -> dict[str, object]:
    return {
        "place": standing.place,
        "racer": standing.label,
        "outcome": standing.outcome,
        "ms": standing.ms,
        "moves": standing.moves,
        "progress": standing.progress,
        "points": standing.points or None,
        "allowance": standing.allowance,
        "too_fast": standing.too_fast,
        "watched": standing.watched,
    }


COMMANDS = {"top": (top_arguments, top_command), "stats": (stats_arguments, stats_command)}
