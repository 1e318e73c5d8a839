"""`solrace games` and `solrace rules`."""

import argparse
import json
import shutil
import textwrap

from solrace.games import FAMILIES, rules_for
from solrace.rules import Rules
from solrace_client.table import help_lines


def games_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def games_command(args: argparse.Namespace) -> int:
    if args.json:
        print(json.dumps([_facts(family) for family in FAMILIES], indent=2))
        return 0
    margin, width = " " * 20, max(40, shutil.get_terminal_size().columns)
    for family in FAMILIES:
        options = (f"{key}={'|'.join(option.values)}" for key, option in family.options.items())
        lists = {"options": " ".join(options), "presets": " ".join(family.presets)}
        details = [f"{what}: {names}" for what, names in lists.items() if names]
        for n, text in enumerate([family.summary, *details]):
            first = margin if n else family.name.ljust(len(margin))
            print(
                textwrap.TextWrapper(width, first, margin + "  ", break_on_hyphens=False).fill(text)
            )
    print("\nTry: solrace rules freecell, or solrace play freecell cells=2")
    return 0


def _facts(family: type[Rules]) -> dict[str, object]:
    return {
        "name": family.name,
        "title": family.title,
        "summary": family.summary,
        "scores": rules_for(family.name).scores,
        "options": {key: option._asdict() for key, option in family.options.items()},
        "presets": dict(family.presets),
        "aliases": family.aliases,
    }


def rules_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="+", metavar="GAME", help="see 'solrace games'")


def rules_command(args: argparse.Namespace) -> int:
    width = min(80, shutil.get_terminal_size().columns)
    print("\n".join(help_lines(rules_for(" ".join(args.game)), width)))
    return 0


COMMANDS = {"games": (games_arguments, games_command), "rules": (rules_arguments, rules_command)}
