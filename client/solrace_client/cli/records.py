"""`history` and `verify`."""

import argparse
import asyncio
import json
from pathlib import Path

from msgspec.structs import asdict

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.record import MAX_CHARACTERS, Record, read_record, write_record
from solrace.text import printable
from solrace.verdict import race_verdict
from solrace.verify import verify
from solrace.words import deal_title
from solrace_client.cli.lookup import add_server_options, look_up
from solrace_client.cli.printing import Rows, add_format_options, print_rows
from solrace_client.cli.tables import reword_standings, standing_row
from solrace_client.tui.widgets.results import own_result, past_headline, rounds_of


def history_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", help="print this race's record, or with --csv its ranking")
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="save the record (default: the latest)"
    )
    parser.add_argument("--match", action="store_true", help="print the match that the race was in")
    parser.add_argument("--count", type=int, default=20, help="how many to list (default: 20)")
    add_server_options(parser)
    add_format_options(parser)


def history_command(args: argparse.Namespace) -> int:
    asyncio.run(_history(args))
    return 0


async def _history(args: argparse.Namespace) -> None:
    if args.match and (args.save or not args.id):
        raise BadInput("--match takes a race's id or a room's code, and no --save")
    async with look_up(args.server) as session:
        if args.match:
            return _print_match(args, await session.ask(p.GetMatch(args.id), p.MatchResult))
        races = [] if args.id else (await session.ask(p.GetHistory(args.count), p.History)).races
        if not (args.id or args.save):
            return _print_races(args, races)
        if not (args.id or races):
            raise BadInput("There is no record to save: no races have finished here yet")
        record = await session.ask(p.GetRecord(args.id or races[0].id), p.RecordText)
    parsed = read_record(record.text)
    text = write_record(parsed)  # Nothing but a record reaches the terminal.
    if args.csv and not args.save:
        return print_rows(args, _ranking(parsed)[1], "")
    if args.json and not args.save:
        return print(json.dumps(asdict(record) | {"verdict": _ranking(parsed)[0]}))
    if not args.save:
        return print(text, end="")
    if args.save.exists() and args.save.read_bytes() != text.encode():
        raise BadInput(f"{args.save} exists; choose another name")
    args.save.write_bytes(text.encode())
    return print(f"Saved to {args.save}.")


def _race_row(race: p.Past) -> dict[str, object]:
    own = asdict(race.own) if race.own else {}
    if race.attempt:  # The stored place is always 1, as it leaves out the ghosts.
        own["place"] = None
    return {
        "id": race.id,
        "started": race.started,
        "game": race.game,
        "score": race.score,
        "racers": race.racers,
        "winners": race.winners,
        "verdict": race.verdict.headline if race.verdict else None,
        "round": race.round or None,
        "match_verdict": race.match_verdict.headline if race.match_verdict else None,
        "attempt": race.attempt or None,
        **{f"own_{key}": own.get(key) for key in p.OwnResult.__struct_fields__},
    }


def _print_races(args: argparse.Namespace, races: list[p.Past]) -> None:
    def reword(rows: Rows) -> Rows:
        table = []
        for race, row in zip(races, rows, strict=True):
            shown = {key: row[key] for key in ("id", "started", "game", "racers", "round")}
            if row["match_verdict"] and not args.match:
                whole = {"round": "all", "you": None, "ms": None, "verdict": row["match_verdict"]}
                table.append(shown | whole)
            own = {"you": own_result(race) or None, "ms": row["own_ms"]}
            table.append(shown | own | {"verdict": past_headline(race)})
        return table

    listing = not args.match and any(race.round for race in races)
    legend = "'solrace history ID --match' shows a match's table." if listing else ""
    print_rows(args, [*map(_race_row, races)], "No races have finished here yet.", legend, reword)


def _print_match(args: argparse.Namespace, match: p.MatchResult) -> None:
    if args.json:
        print(json.dumps(match_as_json(match), indent=2))
    elif args.csv:
        print_rows(args, match_rows(match), "")
    else:
        print(printable(_headline(match) or "The match is still going on."), end="\n\n")
        for rows in filter(None, ([*map(asdict, match.teams)], _tally_rows(match))):
            print_rows(args, rows, "")
            print()
        _print_races(args, rounds_of(match))


def match_as_json(match: p.MatchResult) -> dict[str, object]:
    return {
        "id": match.id,
        "verdict": _headline(match),
        "table": _tally_rows(match),
        "teams": [*map(asdict, match.teams)],
        "rounds": [*map(_race_row, rounds_of(match))],
    }


def match_rows(match: p.MatchResult) -> Rows:
    return [row | {"verdict": _headline(match)} for row in _tally_rows(match)]


def _headline(match: p.MatchResult) -> str | None:
    return match.verdict.headline if match.verdict else None


def _tally_rows(match: p.MatchResult) -> list[dict[str, object]]:
    return [
        {
            "racer": tally.player.label,
            "team": tally.team or None,
            "points": tally.points,
            "out_in_round": tally.out or None,
        }
        for tally in match.table
    ]


def _ranking(record: Record) -> tuple[str, Rows]:
    """The verdict's headline, and a row for each board."""
    standings = verify(record)
    headline = race_verdict(record.with_standings(standings)).headline
    ranked = sorted(standings, key=lambda standing: standing.place)
    return headline, [standing_row(standing) | {"verdict": headline} for standing in ranked]


def verify_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    add_format_options(parser)


def verify_command(args: argparse.Namespace) -> int:
    with args.file.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_CHARACTERS + 1)
    try:
        record = read_record(text)
        headline, rows = _ranking(record)
    except BadInput as error:
        if not args.json:
            raise
        print(json.dumps({"valid": False, "error": str(error)}))
        return 1
    if args.json:
        report = {"valid": True, "id": record.id, "verdict": headline, "ranking": rows}
        print(json.dumps(report, indent=2))
        return 0
    if not args.csv:
        deal = deal_title(record.rules, record.difficulty)
        print(f"The record holds: {deal}, scored by {record.score}.\n{headline}")
    print_rows(args, rows, "", for_people=reword_standings)
    return 0


COMMANDS = {
    "history": (history_arguments, history_command),
    "verify": (verify_arguments, verify_command),
}
