"""Rows of data as an aligned table, as JSON or as CSV."""

import argparse
import csv
import io
import json
from collections.abc import Callable, Mapping, Sequence

from solrace.text import printable
from solrace_client.text.rows import Row, grid
from solrace_client.text.times import exact_clock

Rows = Sequence[Mapping[str, object]]


def add_format_options(parser: argparse.ArgumentParser) -> None:
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON")
    formats.add_argument("--csv", action="store_true", help="print CSV")


def print_rows(
    args: argparse.Namespace,
    rows: Rows,
    if_none: str,
    legend: str = "",
    for_people: Callable[[Rows], Rows] = list,
) -> None:
    """JSON and CSV keep their keys for scripts; `for_people` rewords the rows for the table."""
    if args.json:
        print(json.dumps(rows, indent=2))
    elif args.csv:
        print(csv_text(rows), end="")
    elif rows:
        print("\n".join(_table(for_people(rows))))
        if legend:
            print(f"\n{legend}")
    else:
        print(if_none)


def csv_text(rows: Rows) -> str:
    table: list[list[object]] = [[*rows[0]], *([*row.values()] for row in rows)] if rows else []
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in table)
    return text.getvalue()


def _cell(value: object) -> object:
    if not isinstance(value, str | list):
        return value
    text = _words(value)
    # A spreadsheet would run a name such as "=1+1" as a formula.
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return printable(", ".join(map(str, value)) if isinstance(value, list) else str(value))


def _shown(key: str, value: object, clock: Callable[[int], str]) -> str:
    if value is None:
        return "-"
    if key == "allowance" and isinstance(value, int):
        return f"{value / 1000:.2f} s"
    if key.endswith("ms") and isinstance(value, int):
        return clock(value)
    if key.endswith("rate"):
        return f"{value:.0%}"
    return f"{value:g}" if isinstance(value, float) else _words(value)


def _table(rows: Rows) -> list[str]:
    heads = {}
    for key in rows[0]:
        if any(row[key] is not None for row in rows):
            title = " ".join("time" if word == "ms" else word for word in key.split("_"))
            numeric = any(type(row[key]) in (int, float) for row in rows)
            heads[key] = f">{title}" if numeric else title
    times = (row[key] for row in rows for key in heads if key.endswith("ms"))
    clock = exact_clock((ms for ms in times if isinstance(ms, int)), digits=2)
    cells = ([_shown(key, row[key], clock) for key in heads] for row in rows)
    return plain(grid([*heads.values()], cells))


def plain(table: list[Row]) -> list[str]:
    # The first fragment of each row is a margin, which only a screen needs.
    return [printable("".join(text for _, text in row[1:])).rstrip() for row in table]
