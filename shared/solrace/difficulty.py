"""The levels of difficulty that each game has. `solrace.deals` finds deals for them."""

from typing import Literal

from solrace.rules import Rules

Difficulty = Literal["easy", "normal", "hard"]

# A preset has a level only where `tests.bench.deals` showed that it differs from normal.
_LEVELS: dict[str, tuple[Difficulty, ...]] = {
    "klondike": ("easy", "normal", "hard"),
    "klondike-1pass": ("normal", "hard"),
    "klondike-3pass": ("normal", "hard"),
    "klondike-draw3": ("normal", "hard"),
    "klondike-draw3-3pass": ("normal", "hard"),
    "freecell": ("easy", "normal", "hard"),
    "freecell-2": ("easy", "normal", "hard"),
    "freecell-relaxed": ("normal", "hard"),
    "spider": ("normal", "hard"),
    "spider-1suit": ("normal", "hard"),
    "pyramid": ("normal", "hard"),
    "pyramid-traditional": ("normal", "hard"),
    "tripeaks": ("normal", "hard"),
    "tripeaks-open": ("normal", "hard"),
    "forty-thieves": ("easy", "normal"),
    "wish": ("easy", "normal", "hard"),
    "yukon": ("normal", "hard"),
}


def difficulties(rules: Rules) -> tuple[Difficulty, ...]:
    """The levels that really differ in this game, the easiest first. Normal is always one."""
    return _LEVELS.get(rules.spec, ("normal",))
