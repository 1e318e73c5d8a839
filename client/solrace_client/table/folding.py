"""Fitting a long pile into a short fan, giving up the least useful cards first."""

from typing import Literal, NamedTuple

from solrace.cards import count_down


class Strip(NamedTuple):
    """One step of a fan: a card, or several that are folded together."""

    kind: Literal["card", "backs", "run", "more"]
    cards: range
    """Indexes into the pile."""


def fold(pile: bytes, room: int, fold_backs: bool) -> list[Strip]:
    """At most `room` strips (three or more), bottom first. The top card is always the last."""
    strips = [Strip("card", range(n, n + 1)) for n in range(len(pile))]
    down = min(count_down(pile), len(pile) - 1)
    backs, faces = strips[:down], strips[down:]
    if down and (fold_backs or len(pile) > room):
        backs = [Strip("backs", range(down))]
    room -= len(backs)
    for run in _insides_of_runs(pile, down):
        if len(faces) <= room:
            break
        hidden = run[: len(faces) - room + 1]
        at = faces.index(strips[hidden.start])
        faces[at : at + len(hidden)] = [Strip("run", hidden)]
    if len(faces) > room:
        kept = faces[len(faces) - room + 1 :]
        if kept[0].kind == "run":  # Without its upper end, a folded run says nothing.
            kept[0] = strips[kept[0].cards[-1]]
        faces = [Strip("more", range(down, kept[0].cards.start)), *kept]
    return backs + faces


def _insides_of_runs(pile: bytes, start: int) -> list[range]:
    """For each descending run of one suit that is worth folding, the cards between its ends."""
    insides = []
    for end in range(start + 1, len(pile) + 1):
        if end == len(pile) or pile[end] != pile[end - 1] - 1:
            if end - start > 3:
                insides.append(range(start + 1, end - 1))
            start = end
    return insides
