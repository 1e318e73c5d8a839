"""Which key means which pile."""

from functools import cache

from solrace.cards import ACE
from solrace.piles import RANK_KEYS
from solrace.rules import Rules

HOME = "h"
SHORTEN = "-"
FROM_RANK = "="
UNDO_KEY = "u"
LOCK_SECONDS = 1.0
RANKS_BY_KEY = {"a": ACE} | {key: rank for rank, key in enumerate(RANK_KEYS, ACE)}


@cache
def pile_keys(rules: Rules) -> dict[str, tuple[int, ...]]:
    """Each key that the game names, and the piles that share it."""
    keys = dict.fromkeys(pile.key for pile in rules.piles if pile.key)
    return {key: tuple(n for n, pile in enumerate(rules.piles) if pile.key == key) for key in keys}


def pile_for(rules: Rules, piles: tuple[bytes, ...], key: str) -> int:
    """The pile that a key means now: in a lane, the lowest card that is left."""
    sharing = pile_keys(rules)[key]
    if not in_lane(rules, sharing[0]):
        return sharing[0]
    return next((n for n in reversed(sharing) if piles[n]), sharing[0])


@cache
def in_lane(rules: Rules, pile: int) -> bool:
    """Whether a pile overlaps others, as in a pyramid."""
    return bool(rules.covers[pile]) or any(pile in covers for covers in rules.covers)


def picks_up(rules: Rules) -> bool:
    """Whether a move is a card picked up and then put somewhere, or paired."""
    return rules.presses == 2 and any(pile.gives for pile in rules.piles)


def answers_cards(rules: Rules) -> bool:
    """Whether a move is the key of the card just turned, because no pile gives cards to pick."""
    return rules.presses == 1 and not rules.givers


def moves_runs(rules: Rules) -> bool:
    return any(build.runs for _, build in rules.takers)


def sends_home(rules: Rules) -> bool:
    """Whether the player moves cards to a foundation by naming it."""
    return picks_up(rules) and any(rules.piles[n].takes for n in rules.foundations)


def has_draw_button(rules: Rules) -> bool:
    """Whether the stock both draws and has a top card to pick up."""
    return (
        rules.stock is not None and rules.waste is not None and bool(rules.piles[rules.stock].gives)
    )
