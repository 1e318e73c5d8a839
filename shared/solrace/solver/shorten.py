"""Makes a winning line short enough to serve as par."""

from collections.abc import Hashable
from itertools import product

from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver.guides import SearchGuide
from solrace.solver.search import Budget, search

_FRESH_STARTS = 3
_MOST_DROPPED = 6

_Intent = tuple[Hashable, Move]
"""What a move is for, and the move that did it before."""


def shortened(
    guide: SearchGuide, start: Position, line: list[Move], budget: Budget, widening: int = 1
) -> list[Move]:
    """Search for a shorter finish from a few points on the line, then drop needless moves."""
    rules = guide.rules
    for part, polish in product(range(_FRESH_STARTS), guide.polish):
        kept = line[: len(line) * part // _FRESH_STARTS]
        sweep = polish.widened(widening)._replace(most_moves=len(line) - len(kept) - 1)
        found = search(guide, positions_along(rules, start, kept)[-1], sweep, budget)
        if found.result == "won":
            line = kept + found.moves
    return _without_detours(rules, start, line, budget)


def positions_along(rules: Rules, start: Position, line: list[Move]) -> list[Position]:
    """The position before each move, and the one after the last."""
    positions = [start]
    for move in line:
        positions.append(rules.apply(positions[-1], rules.check(positions[-1], move)))
    return positions


def _without_detours(rules: Rules, start: Position, line: list[Move], budget: Budget) -> list[Move]:
    """Leave out each move to a column or cell in turn, and see whether the rest still wins."""
    position, done, intents = start, [], _intents(rules, start, line)
    while intents:
        move = intents[0][1]
        optional = move.kind == "transfer" and move.target in rules.columns + rules.cells
        if optional and (rest := _run(rules, position, intents[1:], budget)):
            intents = _intents(rules, position, rest)
        else:
            done.append(intents.pop(0)[1])
            position = rules.apply(position, move)
    return done


def _intents(rules: Rules, start: Position, line: list[Move]) -> list[_Intent]:
    positions = positions_along(rules, start, line)
    return [(_purpose(rules, at, move), move) for at, move in zip(positions, line, strict=False)]


def _purpose(rules: Rules, position: Position, move: Move) -> Hashable:
    """This card onto that one, wherever the two now lie."""
    if move.kind != "transfer":
        return move
    piles = position.piles
    return piles[move.source][-move.size], piles[move.target][-1:], rules.piles[move.target].role


def _run(
    rules: Rules, position: Position, intents: list[_Intent], budget: Budget
) -> list[Move] | None:
    """The moves with these purposes, except a few that cannot be made, if that wins."""
    line: list[Move] = []
    for tried, (purpose, before) in enumerate(intents):
        if tried - len(line) > _MOST_DROPPED or budget.is_over:
            break
        legal = list(rules.moves(position))
        budget.spend(len(legal))
        ways = [move for move in legal if _purpose(rules, position, move) == purpose]
        if ways:
            line.append(ways[ways.index(before) if before in ways else 0])
            position = rules.apply(position, line[-1])
            if rules.won(position):
                return line
    return None
