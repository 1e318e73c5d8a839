"""What the controls and the drawing tell each other."""

from typing import NamedTuple


class Spot(NamedTuple):
    """Something to point at: the top `size` cards of a pile, or with 0 the pile as a whole."""

    pile: int
    size: int = 0


DRAW_BUTTON = Spot(-1)
"""Stands beside a stock whose top card plays, since a click on that card picks it up."""


class Marks(NamedTuple):
    """What to show besides the cards. `Marks()` is a bare table, as a watcher sees it."""

    keys: bool = False
    """Print each pile's key."""
    selection: Spot | None = None
    targets: frozenset[int] = frozenset()
    best: int | None = None
    cursor: int | None = None
    redeal: bool = False
    """An empty stock can be turned over."""
