"""Winning lines for tests to play."""

from functools import cache

from solrace import Game
from solrace.solver import solve


@cache
def winning_line(spec="freecell", seed="ms-1"):
    game = Game.deal(spec, seed)
    verdict = solve(game.rules, game.now, 60)
    assert verdict.result == "won"
    return tuple(map(str, verdict.moves))
