"""`solrace solve`: a line that wins a deal or a position, or the proof that none does."""

import argparse
import json
import math
import os
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from solrace import BadInput, Game
from solrace.errors import quoted
from solrace.games import PRESETS, rules_for
from solrace.positions import MAX_CHARACTERS
from solrace.solver import Verdict, solve

DEFAULT_SECONDS = 60
_PROGRESS_EVERY = 1


def solve_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what",
        nargs="+",
        metavar="GAME|FILE",
        help="a game and its options, with --seed; or a position file, or - for standard input",
    )
    parser.add_argument("--seed", help="the deal to solve, such as ms-617 in FreeCell")
    parser.add_argument(
        "--time-limit",
        type=_seconds,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="answer 'unknown' after this long (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the result and moves as JSON")


def solve_command(args: argparse.Namespace) -> int:
    what = " ".join(args.what)
    game = _from_file(what) if args.seed is None else _from_seed(what, args.seed)
    with _progress(args.time_limit) as show:
        verdict = solve(game.rules, game.now, args.time_limit, on_progress=show)
    if args.json:
        print(json.dumps({"result": verdict.result, "moves": list(map(str, verdict.moves))}))
    else:
        print(_in_words(verdict, args.time_limit))
    return 0


def _seconds(text: str) -> float:
    try:
        seconds = float(text.strip().lower().removesuffix("s"))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not a number of seconds above 0")
    return seconds


def _from_seed(spec: str, seed: str) -> Game:
    if os.path.isfile(spec) and spec not in PRESETS:
        raise BadInput("A position file holds its own cards; leave out --seed")
    return Game.deal(spec, seed.strip())


def _from_file(name: str) -> Game:
    # No game has a dot or a slash in its name, and `open` says best what is wrong with a path.
    if name != "-" and not os.path.exists(name) and not set(name) & set("./\\"):
        try:
            spec = rules_for(name).spec
        except BadInput as error:
            raise BadInput(f"No file is called {quoted(name, 200)}. {error}") from None
        raise BadInput(f"Say which deal to solve, as in: solrace solve {spec} --seed 1")
    source = sys.stdin.fileno() if name == "-" else name
    with open(source, encoding="utf-8-sig", closefd=name != "-") as file:
        return Game.from_position(file.read(MAX_CHARACTERS + 1))


@contextmanager
def _progress(limit: float) -> Iterator[Callable[[int], None] | None]:
    """One line on a terminal, rewritten while the search goes on and wiped when it ends."""
    started, due, line = time.monotonic(), _PROGRESS_EVERY, ""

    def show(positions: int) -> None:
        nonlocal due, line
        if (elapsed := time.monotonic() - started) >= due:
            due = int(elapsed) + _PROGRESS_EVERY
            line = f"Searching: {positions:,} positions in {elapsed:.0f} of {limit:g} s"
            print("\r" + line, end="", file=sys.stderr, flush=True)

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if line:
            print("\r" + " " * len(line), end="\r", file=sys.stderr, flush=True)


def _in_words(verdict: Verdict, limit: float) -> str:
    if verdict.result == "impossible":
        return "impossible: a complete search found no way to win"
    if verdict.result == "unknown":
        return f"unknown: no win and no proof within {limit:g} s; try a longer --time-limit"
    count = len(verdict.moves)
    moves = textwrap.wrap(" ".join(map(str, verdict.moves)), 79, break_on_hyphens=False)
    return "\n".join([f"won in {count} move{'s' * (count != 1)}", *moves])


COMMANDS = {"solve": (solve_arguments, solve_command)}
