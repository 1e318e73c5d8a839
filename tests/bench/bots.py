"""How well each level of bot plays: `python -m tests.bench.bots [GAME...]`."""

import argparse
import random
import time
from statistics import mean, median
from typing import NamedTuple

from solrace import Game
from solrace.bots import LEVELS, play_game
from solrace.games import PRESETS, rules_for


class Outcome(NamedTuple):
    game: Game
    seconds: float
    """How long the game would last at the bot's pace."""
    cpu: float
    """The seconds that it took to work out."""


def play(game, level, seed):
    """Let a bot play a game to its end, and check each move as a server would."""
    start = time.process_time()
    moves = list(play_game(game.rules, game.now, level, random.Random(seed)))
    cpu = time.process_time() - start
    for _, move in moves:
        if move:
            game.play(move)
    return Outcome(game, moves[-1][0] / 1000, cpu)


def sample(spec, level, args):
    outcomes, stop = [], time.process_time() + args.seconds
    while len(outcomes) < args.deals and time.process_time() < stop:
        seed = f"{args.seeds}-{len(outcomes)}"
        outcomes.append(play(Game.deal(spec, seed), level, seed))
    return outcomes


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
    parser.add_argument("--deals", type=int, default=100, help="the most for each level")
    parser.add_argument("--seconds", type=float, default=30, help="of CPU for each level")
    parser.add_argument("--level", choices=LEVELS, help="only this one")
    parser.add_argument("--seeds", default="bench", help="the seeds are SEEDS-0, SEEDS-1, ...")
    args = parser.parse_args()
    names = [args.level] if args.level else LEVELS
    print("| game | deals |", " | ".join(names), f"| {names[-1]}'s ms a game: mean, most |")
    print("| --- " * (3 + len(names)) + "|")
    for spec in args.games:
        levels = [sample(spec, level, args) for level in names]
        deals = ", ".join(str(len(outcomes)) for outcomes in levels)
        cells = " | ".join(summary(rules_for(spec), outcomes) for outcomes in levels)
        cpu = [outcome.cpu * 1000 for outcome in levels[-1]]
        print(f"| `{spec}` | {deals} | {cells} | {mean(cpu):.0f}, {max(cpu):.0f} |", flush=True)


if __name__ == "__main__":
    main()
