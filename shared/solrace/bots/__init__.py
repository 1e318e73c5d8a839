"""How bots think. A strategy sees what a person sees, and picks one move at a time."""

import random
from collections.abc import Iterator

from solrace.bots.lookahead import LookaheadStrategy
from solrace.bots.memory import MemoryStrategy
from solrace.bots.monte_carlo import MonteCarloStrategy
from solrace.bots.squares import SquaresStrategy
from solrace.bots.strategy import LEVELS, Strategy
from solrace.errors import BadInput, quoted
from solrace.games.memory import Memory
from solrace.games.squares import Squares
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.view import visible

__all__ = ["LEVELS", "Strategy", "mind_for", "play_game"]


def mind_for(rules: Rules, level: str, rng: random.Random) -> Strategy:
    """A fresh strategy for one game."""
    if level not in LEVELS:
        raise BadInput(f"There is no level {quoted(level)}; choose from {', '.join(LEVELS)}")
    if isinstance(rules, Memory):
        return MemoryStrategy(rules, level, rng)
    if isinstance(rules, Squares):
        return SquaresStrategy(rules, level, rng)
    builds = any(rules.piles[column].takes for column in rules.columns)
    return (LookaheadStrategy if builds else MonteCarloStrategy)(rules, level, rng)


def play_game(
    rules: Rules, deal: Position, level: str, rng: random.Random
) -> Iterator[tuple[int, Move | None]]:
    """A bot's whole game: each move with its time in ms, and at last None if it does not win."""
    strategy, position, seconds = mind_for(rules, level, rng), deal, 0.0
    while not rules.won(position):
        move = strategy.choose(visible(position))
        if move is None:
            yield round(seconds * 1000) + 1000, None
            return
        seconds += strategy.pause(move)
        yield round(seconds * 1000), move
        position = rules.apply(position, rules.check(position, move))
