"""Proves fresh deals of a chosen difficulty, and later shortens their lines for par."""

import random

from solrace.bots import play_game
from solrace.difficulty import Difficulty, difficulties
from solrace.errors import BadInput, quoted
from solrace.game import Game
from solrace.moves import Move, Position
from solrace.rules import Rules
from solrace.solver.solving import find_win, par_line


def try_deal(rules: Rules, seed: str, difficulty: Difficulty) -> list[Move] | None:
    """A winning line, if one cheap attempt shows that this seed's deal is of this difficulty."""
    if difficulty not in (levels := difficulties(rules)):
        choices = ", ".join(levels)
        raise BadInput(f"{rules.spec} has no {quoted(difficulty)} deals; choose from {choices}")
    deal = rules.deal(seed)
    if levels == ("normal",):
        return find_win(rules, deal)
    line = _blind_win(rules, deal, 0)
    if difficulty == "hard":
        return None if line else find_win(rules, deal)
    return line if line and (difficulty == "normal" or _blind_win(rules, deal, 1)) else None


def polish(rules: Rules, seed: str, line: list[Move]) -> list[Move]:
    """A winning line at least as short, to serve as par."""
    return par_line(rules, rules.deal(seed), line)


def _blind_win(rules: Rules, deal: Position, attempt: int) -> list[Move] | None:
    game = Game(rules, deal)
    for _, move in play_game(rules, deal, "rookie", random.Random(attempt)):
        if move:
            game.play(move)
    return game.line if game.status == "won" else None
