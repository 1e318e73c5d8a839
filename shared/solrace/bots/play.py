"""Choosing the strategy for a game, and letting it play."""

import random
from collections.abc import Iterator

from solrace.assist import finishing_line
from solrace.bots.lookahead import LookaheadStrategy
from solrace.bots.memory import MemoryStrategy
from solrace.bots.monte_carlo import MonteCarloStrategy
from solrace.bots.skills import SKILLS, Skill
from solrace.bots.squares import SquaresStrategy
from solrace.bots.strategy import Strategy
from solrace.errors import BadInput, quoted
from solrace.games.memory import Memory
from solrace.games.squares import Squares
from solrace.moves import DRAW, Move, Position
from solrace.rules import Rules
from solrace.view import Board, visible

_MOST_MOVES = 1_500
"""No game takes nearly so many. It is what ends a game whose effort is used up, if nothing else."""


def strategy_for(rules: Rules, level: str, rng: random.Random) -> Strategy:
    """A built-in bot's strategy, fresh for one game."""
    if level not in SKILLS:
        raise BadInput(f"There is no level {quoted(level)}; choose from {', '.join(SKILLS)}")
    return strategy_with(rules, SKILLS[level], rng)


def strategy_with(rules: Rules, skill: Skill, rng: random.Random) -> Strategy:
    if isinstance(rules, Memory):
        return MemoryStrategy(rules, skill, rng)
    if isinstance(rules, Squares):
        return SquaresStrategy(rules, skill, rng)
    builds = any(rules.piles[column].takes for column in rules.columns)
    return (LookaheadStrategy if builds else MonteCarloStrategy)(rules, skill, rng)


def play_blind(strategy: Strategy, position: Position) -> Iterator[tuple[Move, Position]]:
    """Each move and the position after it. The strategy sees only the backs of face-down cards."""
    rules = strategy.rules
    for _ in range(_MOST_MOVES):
        move = strategy.choose(visible(position))
        if move is None:
            return
        position = rules.apply(position, rules.check(position, move))
        yield move, position


def play_game(
    rules: Rules, deal: Position, level: str, rng: random.Random, by_moves: bool = False
) -> Iterator[tuple[int, Move | None]]:
    """A bot's whole game: each move with its time in ms, and at last None unless it has won.

    A game finishes by itself, in no time, where a person's would. `by_moves` says that moves are
    scored, which makes that later.
    """
    strategy, board, seconds = strategy_for(rules, level, rng), Board(rules, deal), 0.0
    line: list[Move] = []
    while board.moves < _MOST_MOVES:
        if not line:
            if (chosen := strategy.choose(visible(board.now))) is None:
                break
            line, seconds = [chosen], seconds + strategy.pause(chosen)
        move, before = line.pop(0), board.now
        board.advance(move)
        board.reveal(before)
        yield round(seconds * 1000), move
        line = line or finishing_line(rules, board.known(board.now), by_moves)
    if not rules.won(board.now):
        yield round((seconds + strategy.pause(DRAW)) * 1000), None
