"""How well each level of bot plays: `python -m tests.bench.bots [GAME...]`."""

import argparse
import random
import time
from statistics import mean, median
from typing import NamedTuple

from solrace import Game
from solrace.bots import LEVELS, mind_for
from solrace.games import PRESETS, rules_for
from solrace.view import visible

DEALS = {
    "klondike": 100,
    "yukon": 150,
    "freecell": 100,
    "clock": 200,
    "clock-swap": 200,
    "spider-gigantic": 4,
}


class Outcome(NamedTuple):
    game: Game
    seconds: float
    """How long the game would last at the bot's pace."""
    longest_thought: float
    """CPU seconds."""


def play(game, level, seed):
    """Let a bot play a game to its end, seeing only what is on screen."""
    mind = mind_for(game.rules, level, random.Random(seed))
    seconds = longest = 0
    while True:
        start = time.process_time()
        move = mind.choose(visible(game.now))
        longest = max(longest, time.process_time() - start)
        if move is None:
            return Outcome(game, seconds, longest)
        seconds += mind.pause(move)
        game.play(move)


def summary(rules, outcomes):
    wins = [outcome.seconds for outcome in outcomes if outcome.game.status == "won"]
    games = [outcome.game for outcome in outcomes]
    rate = f"{len(wins) / len(outcomes):.0%}"
    if rules.scores[0] == "points":
        return f"{mean(game.points for game in games):.0f} points, {rate}"
    if rules.scores[0] == "moves":
        return f"{mean(game.moves for game in games):.0f} moves, {rate}"
    pace = " in {}:{:02}".format(*divmod(round(median(wins)), 60)) if wins else ""
    return f"{rate}{pace} ({mean(game.progress for game in games):.0f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=PRESETS)
    parser.add_argument("--deals", type=int, help="for each game; by default it depends on cost")
    parser.add_argument("--level", choices=LEVELS, help="only this one")
    parser.add_argument("--seeds", default="bench", help="the seeds are SEEDS-0, SEEDS-1, ...")
    args = parser.parse_args()
    names = [args.level] if args.level else LEVELS
    print("| game | deals |", " | ".join(names), "| longest thought | CPU |")
    print("| --- " * (4 + len(names)) + "|")
    for spec in args.games:
        deals = args.deals or DEALS.get(spec) or (10 if spec.startswith("spider") else 30)
        seeds = [f"{args.seeds}-{n}" for n in range(deals)]
        start = time.process_time()
        levels = [[play(Game.deal(spec, s), level, s) for s in seeds] for level in names]
        cells = " | ".join(summary(rules_for(spec), outcomes) for outcomes in levels)
        longest = max(outcome.longest_thought for outcomes in levels for outcome in outcomes)
        cpu = time.process_time() - start
        print(f"| {spec} | {len(seeds)} | {cells} | {longest:.2f} s | {cpu:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
