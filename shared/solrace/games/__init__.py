"""The registry of games, and the specs that name them."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache

from solrace.errors import BadInput, quoted
from solrace.games import (
    black_hole,
    castle,
    clock,
    forty_thieves,
    freecell,
    golf,
    klondike,
    memory,
    pyramid,
    spider,
    squares,
    tripeaks,
    wish,
    yukon,
)
from solrace.rules import Rules

FAMILIES: tuple[type[Rules], ...] = (
    klondike.Klondike,
    freecell.FreeCell,
    spider.Spider,
    pyramid.Pyramid,
    tripeaks.TriPeaks,
    golf.Golf,
    black_hole.BlackHole,
    castle.BeleagueredCastle,
    forty_thieves.FortyThieves,
    clock.ClockPatience,
    wish.Wish,
    memory.Memory,
    squares.PokerSquares,
    squares.CribbageSquares,
    yukon.Yukon,
)

PRESETS = tuple(name for family in FAMILIES for name in (family.name, *family.presets))
"""The name of every game and of each of its presets."""

_NAMES = {
    name: family for family in FAMILIES for name in (family.name, *family.presets, *family.aliases)
}


def rules_for(spec: str) -> Rules:
    """The rules that a spec such as `freecell cells=2` names."""
    if len(spec) > 200:
        raise BadInput("A game and its options take at most 200 characters")
    words = re.sub(r"\s*=\s*", "=", spec.lower().replace("color", "colour")).split()
    name = "-".join(word for word in words if "=" not in word).replace("_", "-")
    if name not in _NAMES:
        names = get_close_matches(name, PRESETS, 5) or [family.name for family in FAMILIES]
        raise BadInput(f"There is no game {quoted(name)}; choose from {', '.join(names)}")
    family = _NAMES[name]
    settings = family.presets.get(name, "").split() + [word for word in words if "=" in word]
    return _build(family.name, tuple(_choose(family, settings).items()))


def _choose(family: type[Rules], settings: list[str]) -> Mapping[str, str]:
    chosen = {key: option.values[0] for key, option in family.options.items()}
    for key, _, value in (setting.partition("=") for setting in settings):
        if key not in chosen:
            valid = f"its options are {', '.join(chosen)}" if chosen else "it has none"
            raise BadInput(f"{family.title} has no option {quoted(key)}; {valid}")
        if value not in family.options[key].values:
            valid = ", ".join(family.options[key].values)
            raise BadInput(f"{family.title}'s {key} cannot be {quoted(value)}; choose from {valid}")
        chosen[key] = value
    return chosen


@cache
def _build(name: str, choices: tuple[tuple[str, str], ...]) -> Rules:
    family, chosen = _NAMES[name], dict(choices)
    for preset, settings in family.presets.items():
        if _choose(family, settings.split()) == chosen:
            return family(preset, chosen)
    changed = [f"{key}={value}" for key, value in choices if value != family.options[key].values[0]]
    return family(" ".join([family.name, *changed]), chosen)
