"""What the search knows about each kind of game: a heuristic, and pruning that loses no win."""

from solrace.rules import Rules
from solrace.solver.guides import (
    building,
    castle,
    chains,
    forty_thieves,
    freecell,
    klondike,
    memory,
    pairs,
    spider,
    squares,
)
from solrace.solver.guides.base import SearchGuide

__all__ = ["SearchGuide", "guide_for"]

# The most particular come first. The last two serve any new game.
_GUIDES: tuple[type[SearchGuide], ...] = (
    klondike.OnePassKlondikeGuide,
    klondike.FewPassesKlondikeGuide,
    klondike.KlondikeGuide,
    freecell.FreeCellGuide,
    castle.CastleGuide,
    forty_thieves.OnePassThievesGuide,
    forty_thieves.ThievesGuide,
    spider.SpiderGuide,
    chains.ChainGuide,
    pairs.PairsGuide,
    memory.MemoryGuide,
    squares.SquaresGuide,
    building.BuildingGuide,
    SearchGuide,
)


def guide_for(rules: Rules) -> SearchGuide:
    return next(guide for guide in _GUIDES if guide.suits(rules))(rules)
