"""Advice for a player, from no more than the cards that they have seen."""

import random
from collections.abc import Iterable
from functools import reduce

from solrace.bots.knowledge import count_unknown
from solrace.bots.play import strategy_with
from solrace.bots.skills import SKILLS
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver import solve
from solrace.view import visible

_SOLVER_SECONDS = 0.4
_SKILL = SKILLS["expert"]._replace(effort=20_000, lookahead=1_000, persistence=3_000, guesses=20)
"""The best bot, with searches that end well within a second."""


def has_hints(rules: Rules) -> bool:
    """Where the game is to remember the cards, the table holds nothing to advise from."""
    return rules.remembers


def hint(rules: Rules, known: Position, visited: Iterable[Position] = ()) -> list[Move]:
    """The next few moves, or none if nothing looks useful. Unseen cards in `known` are blanks.

    `visited` has the positions that led here. Advice that only goes back to one is no use.
    """
    if rules.status(known) != "playing":
        return []
    all_seen = rules.needs_proof and not count_unknown(known)
    if all_seen and (found := solve(rules, known, _SOLVER_SECONDS)).result == "won":
        return found.moves
    strategy = strategy_with(rules, _SKILL, random.Random(0))
    strategy.visits.update(visible(position).piles for position in visited)
    line = list(strategy.think(known))
    return [] if visible(reduce(rules.apply, line, known)).piles in strategy.visits else line
