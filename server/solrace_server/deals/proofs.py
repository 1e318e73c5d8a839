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
_SECONDS_FOR_A_CHOSEN_DEAL, _SECONDS_FOR_A_LONG_SEARCH = 4, 20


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
    seconds = _SECONDS_FOR_A_LONG_SEARCH if deal.undecided else _SECONDS_FOR_A_CHOSEN_DEAL
    found = solve(deal.rules, deal.cards.opening(), seconds)
    undecided = found.result == "unknown" and not deal.undecided
    return replace(
        deal,
        proof="proven" if found.result == "won" else "unproven",
        solution=[*map(str, found.moves)],
        polished=not undecided,
        impossible=found.result == "impossible",
        undecided=undecided,
    )


def with_par(deal: Deal) -> Deal:
    if deal.undecided:
        return prove_chosen(deal)
    game = Game.deal(deal.game, deal.seed)
    for move in deal.solution:
        game.play(move)
    line = polish(game.rules, deal.seed, game.line)
    return replace(deal, solution=[*map(str, line)], polished=True)
