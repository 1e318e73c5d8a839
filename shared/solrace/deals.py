"""Proves fresh deals of a chosen difficulty, and later shortens their lines for par.

The solver sees the face-down cards, so its wins can be hopeless for people. Deals are therefore
sorted by quick players that see only what a person sees, and whose wins are proofs as well.
"""

import math
import random

from solrace.bots.play import play_blind, strategy_with
from solrace.bots.skills import Skill
from solrace.difficulty import Difficulty, difficulties
from solrace.errors import BadInput, quoted
from solrace.moves import DRAW, Move, Position
from solrace.rules import Rules
from solrace.solver.solving import THOROUGH, find_win, par_line, replayed

_CAREFUL = Skill(effort=40_000, lookahead=2, persistence=150, fitted=True)
_CARELESS = _CAREFUL._replace(oversight=0.2, noise=0.4)
_PATIENT = _CAREFUL._replace(effort=80_000, lookahead=200, persistence=4_000, guesses=2, noise=0.2)

_CAREFUL_IN = {
    "freecell": _CAREFUL._replace(lookahead=20, persistence=300),
    "beleaguered-castle": _CAREFUL._replace(lookahead=20, persistence=800, thorough=True),
    "forty-thieves": _CAREFUL._replace(lookahead=20, persistence=200),
    "forty-thieves-1pass": _CAREFUL._replace(lookahead=100, persistence=2_000),
    "spider": _CAREFUL._replace(lookahead=20, persistence=300),
    "spider-1suit": _CAREFUL,
    "spider-loose": _CAREFUL,
    "spiderette": _CAREFUL._replace(lookahead=60, persistence=800),
    "yukon": _CAREFUL._replace(lookahead=20, persistence=300),  # Or it would play as the rookie.
}
"""By preset or else by family. In some, a longer search saves time, as it wins far more often."""

_SOLVER_ONLY: tuple[tuple[str, dict[str, str]], ...] = (
    ("black-hole", {}),  # Every card shows, so the solver knows no more than a person does.
    ("klondike", {"draw": "3", "passes": "1"}),
    ("pyramid", {"goal": "all", "waste": "no"}),
    *(("spider", {"suits": "4", "runs": "suit", "decks": decks}) for decks in "234"),
)
"""The games and options that the careful player next to never wins."""

_LONGEST_EASY = {"klondike": 120}
"""Where normal deals already forgive mistakes, an easy one must also be won in so few moves."""

_SLOWEST_START = {
    "klondike-1pass": (0.4, 0.3),
    "spider": (0.2, 0.5),
    "spider-relaxed": (0.2, 0.5),
    "spider-loose": (0.2, 0.5),
    "spiderette": (0.1, 0.2),
    "pyramid-strict": (0, 0.8),
    "golf": (0, 0.6),
    "forty-thieves-1pass": (0.2, 0.3),
}
"""Where most games are lost, one that falls behind is dropped early. After this part of the stock
is drawn, progress must keep up with the rest of it at this rate."""


def careful_player(rules: Rules) -> Skill:
    """The player whose win makes a deal normal."""
    return _CAREFUL_IN.get(rules.spec) or _CAREFUL_IN.get(rules.name, _CAREFUL)


def try_deal(rules: Rules, seed: str, difficulty: Difficulty) -> list[Move] | None:
    """A winning line, if one cheap attempt shows that this seed's deal is of this difficulty."""
    if difficulty not in (levels := difficulties(rules)):
        choices = ", ".join(levels)
        raise BadInput(f"{rules.spec} has no {quoted(difficulty)} deals; choose from {choices}")
    deal, rng, careful = rules.deal(seed), random.Random(seed), careful_player(rules)

    def wins(skill: Skill) -> bool:
        return _blind_win(rules, deal, skill, rng) is not None

    if not _is_proven_blind(rules):
        return find_win(rules, deal)
    if difficulty == "hard":
        # The cheapest tests come first.
        line = None if wins(careful) or wins(_CARELESS) else find_win(rules, deal)
        return None if not line or wins(_PATIENT) or wins(_PATIENT) else line
    line = _blind_win(rules, deal, careful, rng, drops_slow_games=True)
    if line and difficulty == "easy":
        is_short = len(line) <= _LONGEST_EASY.get(rules.spec, math.inf)
        if not (is_short and all(wins(_CARELESS) for _ in range(3))):
            return None
    return line and replayed(rules, deal, line)


def polish(rules: Rules, seed: str, line: list[Move]) -> list[Move]:
    """A winning line at least as short, to serve as par."""
    deal = rules.deal(seed)
    return par_line(rules, deal, min(line, find_win(rules, deal, THOROUGH) or line, key=len))


def _is_proven_blind(rules: Rules) -> bool:
    options = rules.chosen.items()
    listed = any(rules.name == name and some.items() <= options for name, some in _SOLVER_ONLY)
    return rules.needs_proof and rules.has_choices and not listed


def _blind_win(
    rules: Rules, deal: Position, skill: Skill, rng: random.Random, drops_slow_games: bool = False
) -> list[Move] | None:
    line: list[Move] = []
    for move, position in play_blind(strategy_with(rules, skill, rng), deal):
        line.append(move)
        if rules.won(position):
            return line
        if drops_slow_games and move is DRAW and _is_behind(rules, deal, position):
            break
    return None


def _is_behind(rules: Rules, deal: Position, position: Position) -> bool:
    if rules.spec not in _SLOWEST_START or rules.stock is None:
        return False
    start, rate = _SLOWEST_START[rules.spec]
    drawn = 1 - len(position.piles[rules.stock]) / len(deal.piles[rules.stock])
    return rules.progress(position) / rules.goal < rate * (drawn - start)
