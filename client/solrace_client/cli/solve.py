"""`solrace solve`: a line that wins a deal or a position, or the proof that none does."""

import argparse
import json
import math
import os
import sys
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from solrace.board_files import read_board
from solrace.cards import card_text
from solrace.errors import BadInput, quoted
from solrace.fitness import missing_cards, missing_in_words
from solrace.games import PRESETS, rules_for
from solrace.moves import Position
from solrace.positions import MAX_CHARACTERS
from solrace.rules import Rules
from solrace.solver import Verdict, solve
from solrace.standard_notation import check_has_standard_notation, standard_notation
from solrace.typed_deals import game_and_deal

DEFAULT_SECONDS = 60
_PROGRESS_EVERY = 1


def solve_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what",
        nargs="+",
        metavar="GAME|FILE",
        help="a game and its options, then --seed or a board's file (- for standard input); "
        "a file that names its game needs no GAME",
    )
    parser.add_argument("--seed", help="the deal to solve, such as 617 in FreeCell")
    parser.add_argument(
        "--time-limit",
        type=_seconds,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="answer 'unknown' after this long (default: %(default)s)",
    )
    parser.add_argument(
        "--notation",
        choices=("solrace", "standard"),
        default="solrace",
        type=str.lower,
        help="how to write moves; standard is FreeCell's, as in 3a (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the result and moves as JSON")


def solve_command(args: argparse.Namespace) -> int:
    game, seed = args.what, args.seed
    if seed is None and not _is_file(game[-1]):
        game, seed = game_and_deal(game)
    if seed is None:
        rules, position, note = _from_file(game)
    else:
        rules, position, note = _from_seed(" ".join(game), seed)
    if args.notation == "standard":
        check_has_standard_notation(rules)
    with _progress(args.time_limit) as show:
        verdict = solve(rules, position, args.time_limit, on_progress=show)
    if args.notation == "standard":
        moves = standard_notation(rules, position, verdict.moves)
    else:
        moves = list(map(str, verdict.moves))
    if args.json:
        answer = {"result": verdict.result, "moves": moves}
        if missing := missing_cards(rules, position):
            answer["missing"] = list(map(card_text, missing))
        print(json.dumps(answer))
    else:
        headline = _in_words(verdict, args.time_limit)
        print(f"{headline} ({note})" if note else headline)
        for row in textwrap.wrap(" ".join(moves), 79, break_on_hyphens=False):
            print(row)
    return 0


def _seconds(text: str) -> float:
    try:
        seconds = float(text.strip().lower().removesuffix("s"))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not a number of seconds above 0")
    return seconds


def _from_seed(spec: str, typed: str) -> tuple[Rules, Position, str]:
    """The deal, and what players call it."""
    if _is_file(spec) or _is_file(spec.rpartition(" ")[2]):
        raise BadInput("A position file holds its own cards; leave out --seed")
    rules = rules_for(spec)
    seed = rules.read_seed(typed)
    return rules, rules.deal(seed), rules.deal_name(seed)


def _from_file(words: Sequence[str]) -> tuple[Rules, Position, str]:
    """The board, and what it lacks."""
    if board := board_from(words):
        return *board, missing_in_words(*board)
    try:
        spec = rules_for(" ".join(words)).spec
    except BadInput as error:
        raise BadInput(f"No file is called {quoted(words[-1], 200)}. {error}") from None
    raise BadInput(f"Say which deal to solve, as in: solrace solve {spec} --seed 1")


def board_from(words: Sequence[str]) -> tuple[Rules, Position] | None:
    """The board that the words `FILE` or `GAME FILE` name, or None if they name no file."""
    *game, name = words
    if os.path.isfile(whole := " ".join(words)):  # A name with spaces, and without its quotes.
        game, name = [], whole
    if not _is_file(name):
        return None
    rules = rules_for(" ".join(game)) if game else None
    source = sys.stdin.fileno() if name == "-" else name
    with open(source, encoding="utf-8-sig", closefd=name != "-") as file:
        return read_board(file.read(MAX_CHARACTERS + 1), rules)


def _is_file(name: str) -> bool:
    # No game has a dot or a slash in its name, and `open` says best what is wrong with a path.
    if name == "-" or set(name) & set("./\\"):
        return True
    return os.path.isfile(name) and name not in PRESETS


@contextmanager
def _progress(limit: float) -> Iterator[Callable[[int], None] | None]:
    """One row on a terminal, rewritten while the search goes on and wiped when it ends."""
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
    return "won in 1 move" if count == 1 else f"won in {count} moves"


COMMANDS = {"solve": (solve_arguments, solve_command)}
