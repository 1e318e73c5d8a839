"""What the times of a game say: its pace, its pauses, and how it stood against another."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from solrace.moves import UNDO
from solrace.record import TimedMove
from solrace.scoring import Standing
from solrace.words import clock, counted

Curve = Sequence[tuple[int, int]]
"""The time and progress of each new best."""


class MovePause(NamedTuple):
    ms: int
    began: int
    move: int
    """The number of the move that ended it, counting from 1."""


def longest_pauses(times: Sequence[int], count: int = 3) -> list[MovePause]:
    """From the times of a board's moves: those of a second or more, the longest first."""
    gaps = enumerate(pairwise([0, *times]), 1)
    pauses = (MovePause(end - began, began, move) for move, (began, end) in gaps)
    return nlargest(count, (pause for pause in pauses if pause.ms >= 1000))


def split(own: Curve, rival: Curve, now: int) -> int | None:
    """How many ms we are behind a rival's whole game; below 0, ahead. None until either leads."""
    reached, progress = own[-1]
    gaps = []
    if own[1:] and (level := next((ms for ms, best in rival if best >= progress), None)):
        gaps.append(reached - level)
    passed = next((ms for ms, best in rival if best > progress), now)
    if passed < now:
        gaps.append(now - passed)
    return max(gaps, default=None)


def pulled_away(winner: Curve, rivals: Sequence[Curve]) -> int | None:
    """When the winner took a lead in progress that nobody drew level with again."""
    steps = [(ms, False, best) for curve in rivals for ms, best in curve]
    steps += [(ms, True, best) for ms, best in winner]
    since, lead, chase = None, 0, 0
    for ms, is_winner, best in sorted(step for step in steps if step[0] <= winner[-1][0]):
        lead, chase = (best, chase) if is_winner else (lead, max(chase, best))
        if lead <= chase:
            since = None
        elif since is None:
            since = ms
    return since


def game_in_words(moves: Sequence[TimedMove]) -> list[str]:
    if not (moves and moves[-1].ms):
        return []
    words = [
        f"{counted(round(60_000 * len(moves) / moves[-1].ms), 'move')} a minute",
        counted(sum(move.move == UNDO.text for move in moves), "undo"),
    ]
    if pauses := longest_pauses([move.ms for move in moves]):
        lengths = ", ".join(f"{pause.ms / 1000:.1f}" for pause in pauses)
        words.append(f"longest {'pauses' if pauses[1:] else 'pause'} {lengths} s")
    return words


def race_in_words(ranked: Sequence[Standing], leader: str = "") -> list[str]:
    """Where the first of these pulled away from the rest, if they did. `leader` renames them."""
    winner, *rivals = ranked
    since = pulled_away(winner.curve, [each.curve for each in rivals]) if rivals else None
    return [] if since is None else [f"{leader or winner.label} pulled away at {clock(since)}"]
