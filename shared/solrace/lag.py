"""How much of the time that a racer spent waiting for cards comes off their clock."""

from collections.abc import Mapping, Sequence
from statistics import median

MOST_A_CARD = 320
"""A round trip of 300 ms, with its jitter."""
_REACTION = 60
"""Nobody answers a card this quickly, so such a move was typed before the card arrived."""


def allowance(times: Sequence[int], waits: Mapping[int, int]) -> int:
    """In ms, for a game with moves at these times.

    `waits[n]` is how long the card that came before move `n` took to arrive: the deal for move 0,
    and otherwise whatever move `n - 1` showed. Only a wait that held the racer up counts.
    """
    gaps = [ms - before for before, ms in zip([0, *times], times, strict=False)]
    unhindered = [gap for n, gap in enumerate(gaps) if n not in waits and gap >= _REACTION]
    rhythm = median(unhindered) if unhindered else None

    def held_up(gap: int, wait: int) -> bool:
        kept_rhythm = rhythm is not None and abs(gap - rhythm) < wait / 2
        return gap - wait >= _REACTION and not kept_rhythm

    return sum(min(wait, MOST_A_CARD) for n, wait in waits.items() if held_up(gaps[n], wait))
