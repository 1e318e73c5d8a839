"""`history` and `verify`."""

import argparse
import asyncio
import json
from pathlib import Path

from msgspec.structs import asdict

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.record import MAX_CHARACTERS, Record, read_record, write_record
from solrace.verify import verify
from solrace_client.cli.lookup import add_server_options, look_up
from solrace_client.cli.printing import add_format_options, print_rows
from solrace_client.cli.tables import standing_row


def history_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", help="print this race's record, or with --csv its ranking")
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="save the record (default: the latest)"
    )
    parser.add_argument("--count", type=int, default=20, help="how many to list (default: 20)")
    add_server_options(parser)
    add_format_options(parser)


def history_command(args: argparse.Namespace) -> int:
    asyncio.run(_history(args))
    return 0


async def _history(args: argparse.Namespace) -> None:
    async with look_up(args) as session:
        races = [] if args.id else (await session.ask(p.GetHistory(args.count), p.History)).races
        if not (args.id or args.save):
            return print_rows(args, [*map(asdict, races)], "No races have finished here yet.")
        if not (args.id or races):
            raise BadInput("There is no record to save: no races have finished here yet")
        record = await session.ask(p.GetRecord(args.id or races[0].id), p.RecordText)
    parsed = read_record(record.text)
    text = write_record(parsed)  # Nothing but a record reaches the terminal.
    if args.csv and not args.save:
        return print_rows(args, _ranking(parsed), "")
    if not args.save:
        return print(json.dumps(asdict(record)) + "\n" if args.json else text, end="")
    if args.save.exists() and args.save.read_bytes() != text.encode():
        raise BadInput(f"{args.save} exists; choose another name")
    args.save.write_bytes(text.encode())
    return print(f"Saved to {args.save}.")


def _ranking(record: Record) -> list[dict[str, object]]:
    return [*map(standing_row, sorted(verify(record), key=lambda standing: standing.place))]


def verify_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    add_format_options(parser)


def verify_command(args: argparse.Namespace) -> int:
    with args.file.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_CHARACTERS + 1)
    try:
        record = read_record(text)
        rows = _ranking(record)
    except BadInput as error:
        if not args.json:
            raise
        print(json.dumps({"valid": False, "error": str(error)}))
        return 1
    if args.json:
        print(json.dumps({"valid": True, "id": record.id, "ranking": rows}, indent=2))
        return 0
    if not args.csv:
        print(f"The record holds: {record.rules.spec}, scored by {record.score}.")
    print_rows(args, rows, "")
    return 0


COMMANDS = {
    "history": (history_arguments, history_command),
    "verify": (verify_arguments, verify_command),
}
