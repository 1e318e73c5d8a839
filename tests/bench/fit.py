"""Tunes the weights of a heuristic on random deals: `python -m tests.bench.fit solver klondike`.

The method is SPSA. Each deal is played twice, with all the weights moved at random one way and
then the opposite way, and the weights take a small step towards the better of the two.
"""

import argparse
import math
import random
from statistics import fmean, stdev

from solrace.bots.lookahead import LookaheadStrategy
from solrace.bots.play import play_blind
from solrace.bots.weights import weights_for
from solrace.deals import careful_player
from solrace.games import rules_for
from solrace.moves import DRAW
from solrace.solver.evaluation import Evaluator, Weights
from solrace.solver.guides import guide_for
from solrace.solver.search import Budget
from solrace.solver.solving import decide

PROBE = 0.2
"""How far a trial moves each weight, as a part of what a typical move changes the cost by."""
TRAVEL = 1.5
"""How many such trial distances a weight would drift in a whole run if the scores were noise."""


def solver_score(rules, weights, seed):
    """1 for a win found at once, falling to 0 for none found within the guide's effort."""
    guide = guide_for(rules)
    guide.evaluator, budget = Evaluator(rules, weights), Budget(positions=guide.effort)
    won = decide(guide, rules.deal(seed), budget).result == "won"
    return max(0, budget.positions_left / guide.effort) if won else 0


def bot_score(rules, weights, seed):
    """Half for a win by the player that picks deals, and half for its progress."""
    strategy, end = (
        LookaheadStrategy(rules, careful_player(rules), random.Random(seed)),
        rules.deal(seed),
    )
    strategy.evaluator = Evaluator(rules, weights)
    for _, after in play_blind(strategy, end):
        end = after
    return (rules.won(end) + rules.progress(end) / rules.goal) / 2


def probe_sizes(rules, weights, rng):
    """For each weight, a change that matters about as much; 0 if this game has no use for it."""
    transfers, draws = [], []
    for _ in range(20):
        strategy = LookaheadStrategy(rules, careful_player(rules), rng)
        for _, position in play_blind(strategy, rules.deal(str(rng.random()))):
            for move in rules.moves(position):
                steps = draws if move is DRAW else transfers
                steps.append((position, rules.apply(position, move)))

    def typical_change(weights, steps):
        cost = Evaluator(rules, weights).cost
        return math.sqrt(fmean((cost(after) - cost(before)) ** 2 for before, after in steps))

    whole, fields = typical_change(weights, transfers), Weights._fields
    units = (Weights._make(int(one == name) for one in fields) for name in fields)
    alone = [typical_change(unit, transfers + draws) for unit in units]
    return [PROBE * whole / max(change, 0.2) if change else 0 for change in alone]


def moved(weights, changes, times):
    return Weights._make(each + times * by for each, by in zip(weights, changes, strict=True))


def fit(rules, score, weights, deals, rng):
    """The mean of the weights over the second half of the run."""
    sizes, squares, history = probe_sizes(rules, weights, rng), 0, []
    for count in range(1, deals + 1):
        seed, probe = f"fit-{rng.random()}", [rng.choice((-size, size)) for size in sizes]
        one, other = (score(rules, moved(weights, probe, way), seed) for way in (1, -1))
        squares += (one - other) ** 2
        if one != other:
            gain = (one - other) / math.sqrt(squares / count)
            weights = moved(weights, probe, TRAVEL * gain / math.sqrt(deals))
        history.append(weights)
    return Weights._make(round(fmean(each), 2) for each in zip(*history[deals // 2 :], strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("player", choices=("solver", "bot"))
    parser.add_argument("game", type=rules_for, help="one that builds on columns")
    parser.add_argument("--deals", type=int, default=2000, help="to fit on")
    parser.add_argument("--check", type=int, default=300, help="other deals, to compare on")
    parser.add_argument("--seed", type=int, default=0, help="chooses the deals and the trials")
    args = parser.parse_args()
    rules, rng = args.game, random.Random(args.seed)
    if not hasattr(guide_for(rules), "weights"):
        parser.error(f"{rules.title} does not build on columns, so it has no weights")
    if args.deals < 1 or args.check < 2:
        parser.error("it needs at least one deal to fit on and two to compare on")
    if args.player == "solver":
        score, old = solver_score, guide_for(rules).weights
    else:
        score, old = bot_score, weights_for(rules, fitted=True)
    new = fit(rules, score, old, args.deals, rng)
    seeds = [f"check-{rng.random()}" for _ in range(args.check)]
    before, after = ([score(rules, weights, seed) for seed in seeds] for weights in (old, new))
    margin = 2 * stdev(b - a for a, b in zip(before, after, strict=True)) / math.sqrt(args.check)
    print(new)
    print(f"Mean score on {args.check} other deals: {fmean(before):.3f} before,", end=" ")
    print(f"{fmean(after):.3f} after. A difference under {margin:.3f} may be chance.")


if __name__ == "__main__":
    main()
