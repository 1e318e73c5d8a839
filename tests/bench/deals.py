"""What a proven deal costs, and how hard it is: `python -m tests.bench.deals [GAME...]`."""

import argparse
import itertools
import random
import time
from statistics import mean, median

from solrace.bots import play_game
from solrace.deals import polish, try_deal
from solrace.difficulty import difficulties
from solrace.games import PRESETS, rules_for

JUDGES = ("rookie", "regular")


def moves_to_win(rules, seed, level):
    """None if the bot gives up."""
    game = list(play_game(rules, rules.deal(seed), level, random.Random(seed)))
    return len(game) if game[-1][1] else None


def summary(games):
    wins = list(filter(None, games))
    rate = f"{len(wins) / len(games):.0%}"
    return f"{rate} in {median(wins):.0f}" if wins else rate


def row(rules, difficulty, args):
    """Prove deals and have each one judged, until there are enough or the time is up."""
    lines, games, costs, spent, stop = {}, [], [], 0, time.process_time() + args.seconds
    for tried in itertools.count(1):
        seed, start = f"{args.seeds}-{difficulty}-{tried}", time.process_time()
        line = try_deal(rules, seed, difficulty)
        spent += time.process_time() - start
        if line:
            lines[seed] = line
            costs.append(1000 * spent)
            spent = 0
            games.append([moves_to_win(rules, seed, level) for level in JUDGES])
            if len(lines) == args.deals or time.process_time() > stop:
                break
    polished = list(lines)[: args.pars] if difficulty == "normal" else []
    pars = [len(polish(rules, seed, lines[seed])) for seed in polished]
    results = " | ".join(map(summary, zip(*games, strict=True)))
    return (
        f"| `{rules.spec}` | {difficulty} | {len(lines)} | {len(lines) / tried:.1%} "
        f"| {mean(costs):.0f}, {median(costs):.0f} | {results} | {median(pars) if pars else ''} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=PRESETS)
    parser.add_argument("--deals", type=int, default=200, help="the most for each level")
    parser.add_argument("--seconds", type=float, default=60, help="of CPU for each level")
    parser.add_argument("--pars", type=int, default=10, help="normal deals to polish")
    parser.add_argument("--only", choices=("easy", "normal", "hard"), help="one level")
    parser.add_argument("--seeds", default="bench", help="what every seed starts with")
    args = parser.parse_args()
    judges = " | ".join(JUDGES)
    print(f"| game | level | deals | accepted | ms a deal: mean, median | {judges} | median par |")
    print("| --- " * 8 + "|")
    for rules in map(rules_for, args.games):
        for difficulty in difficulties(rules):
            if args.only in (None, difficulty):
                print(row(rules, difficulty, args), flush=True)


if __name__ == "__main__":
    main()
