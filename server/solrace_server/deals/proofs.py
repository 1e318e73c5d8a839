"""The jobs that worker processes do for the dealer."""

import secrets
import time
from typing import cast

from msgspec.structs import replace

from solrace.deals import polish, try_deal
from solrace.difficulty import Difficulty
from solrace.game import Game
from solrace.games import rules_for
from solrace.solver import solve
from solrace_server.logic.deal import Deal, DealKind

_SECONDS_A_TURN = 0.2
"""After this long a search makes way for other rooms' searches."""
_SECONDS_FOR_A_CHOSEN_DEAL = 8


def fresh_seed() -> str:
    return secrets.token_hex(16)


def search(kind: DealKind) -> Deal | None:
    rules, until = rules_for(kind.game), time.monotonic() + _SECONDS_A_TURN
    while time.monotonic() < until:
        seed = fresh_seed()
        if line := try_deal(rules, seed, cast(Difficulty, kind.difficulty)):
            return Deal(kind.game, seed, "proven", [*map(str, line)], difficulty=kind.difficulty)
    return None


def prove_chosen(deal: Deal) -> Deal:
    """Its line is short enough for par, as far as the time allows."""
    rules, opening = rules_for(deal.game), deal.cards.opening()
    found = solve(rules, opening, _SECONDS_FOR_A_CHOSEN_DEAL)
    if found.result != "won":
        return replace(deal, proof="unproven", impossible=found.result == "impossible")
    return replace(deal, proof="proven", solution=[*map(str, found.moves)], polished=True)


def with_par(deal: Deal) -> Deal:
    game = Game.deal(deal.game, deal.seed)
    for move in deal.solution:
        game.play(move)
    line = polish(game.rules, deal.seed, game.line)
    return replace(deal, solution=[*map(str, line)], polished=True)
