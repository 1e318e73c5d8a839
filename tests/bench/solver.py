"""How quickly the solver solves deals: `python -m tests.bench.solver [PART...]`."""

import argparse
import os
import shutil
import subprocess
import time
from collections import Counter
from statistics import median, quantiles

from solrace import Game
from solrace.cards import card_text
from solrace.solver import solve
from tests.vectors import vectors

FC_SOLVE_STATES = 2_000_000


def timed(game, limit):
    start = time.process_time()
    verdict = solve(game.rules, game.now, limit, shorten=False)
    return verdict.result, time.process_time() - start


def report(title, runs):
    results, seconds = zip(*runs, strict=True)
    counts = ", ".join(f"{count} {result}" for result, count in Counter(results).most_common())
    slow = quantiles(seconds, n=100, method="inclusive")[98]
    times = (
        f"median {median(seconds):.3f} s, 99th percentile {slow:.2f} s, worst {max(seconds):.2f} s"
    )
    print(f"{title}: {counts}; {times}", flush=True)


def fc_solve(game):
    """One run of fc-solve with its default settings, start-up included."""
    columns = (" ".join(map(card_text, game.now.piles[n])) for n in game.rules.columns)
    with subprocess.Popen(
        ["fc-solve", "--max-iters", str(FC_SOLVE_STATES)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        process.stdin.write("\n".join(columns) + "\n")
        process.stdin.close()
        output, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
    # It uses the same words for a search that it gave up as for one that it completed.
    gave_up = f"states checked is {FC_SOLVE_STATES}." in output
    result = "won" if "is solveable" in output else "unknown" if gave_up else "impossible"
    return result, usage.ru_utime + usage.ru_stime


def microsoft():
    games = [Game.deal("freecell", f"ms-{number}") for number in range(1, 1001)]
    report("Microsoft deals 1 to 1000, 5 s each", [timed(game, 5) for game in games])
    hopeless = Game.deal("freecell", "ms-11982")
    print("ms-11982: {}, {:.2f} s".format(*timed(hopeless, 60)))
    if shutil.which("fc-solve"):
        report("The same deals by fc-solve", map(fc_solve, games))
        print("ms-11982 by fc-solve: {}, {:.2f} s".format(*fc_solve(hopeless)))


def draw3():
    games = (Game.deal("klondike-draw3", f"bench-{number}") for number in range(200))
    report("klondike-draw3, 10 s each", [timed(game, 10) for game in games])


def verdicts():
    for winnable in True, False:
        chosen = (vector for vector in vectors("solutions") if ("moves" in vector) == winnable)
        runs = [timed(Game.from_position(vector["position"]), 60) for vector in chosen]
        report(f"Vectors that {'can' if winnable else 'cannot'} be won, 60 s each", runs)


def main():
    parts = {part.__name__: part for part in (microsoft, draw3, verdicts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    args = parser.parse_args()
    if not parts.keys() >= set(args.parts):
        parser.error(f"the parts are {', '.join(parts)}")
    for name in args.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
