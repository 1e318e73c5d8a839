"""The levels of difficulty that each game has. `solrace.deals` finds deals for them."""

from typing import Literal

from solrace.rules import Rules

Difficulty = Literal["easy", "normal", "hard"]

_ALL_THREE = ("klondike", "freecell")


def difficulties(rules: Rules) -> tuple[Difficulty, ...]:
    """The levels that really differ in this game, the easiest first. Normal is always one."""
    return ("easy", "normal", "hard") if rules.spec in _ALL_THREE else ("normal",)
