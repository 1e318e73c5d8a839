"""Long legal lines of single-card moves, the same for every server."""

import json
import random
from functools import cache
from pathlib import Path

from solrace.games import rules_for

DEALS = json.loads((Path(__file__).parent / "servers" / "deals.json").read_text())


@cache
def long_line(spec, number, length):
    """In FreeCell, most of a solution and then a random walk that sends nothing more home."""
    rules, rng = rules_for(spec), random.Random(number)
    solution = DEALS[number - 1]["solution"].split() if spec == "freecell" else []
    opening = solution[: len(solution) * 2 // 3]

    def idle_moves(position):
        moves = rules.moves(position)
        return [move for move in moves if move.size == 1 and move.target not in rules.foundations]

    deal = rules.deal(f"ms-{number}")
    line, trail = [], [(deal, idle_moves(deal))]
    while len(line) < length:
        position, untried = trail[-1]
        if opening:
            move = rules.check(position, rules.notation.parse(opening.pop(0)))
        elif untried:
            move = untried.pop(rng.randrange(len(untried)))
        else:  # A dead end: step back.
            del line[-1], trail[-1]
            continue
        line.append(str(move))
        position = rules.apply(position, move)
        trail.append((position, idle_moves(position)))
    return line
