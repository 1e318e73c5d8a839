"""How times, games and results are put into words."""

import re
from collections.abc import Sequence

from solrace.difficulty import difficulties
from solrace.games import rules_for
from solrace.rules import Rules, Score
from solrace.scoring import Outcome, Standing

AIMS: dict[Score, str] = {
    "time": "fastest wins",
    "moves": "fewest moves wins",
    "points": "most points wins",
}

FORM_LEGEND = "Recent races, oldest first: F first, S solved, L neither"


def clock(ms: int, tenths: bool = False) -> str:
    minutes, seconds = divmod(ms // 1000, 60)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    whole = f"{hours}:{seconds:02}"
    return f"{whole}.{ms % 1000 // 100}" if tenths else whole


def duration(seconds: int) -> str:
    for size, unit in (3600, "hour"), (60, "minute"):
        if seconds and not seconds % size:
            return counted(seconds // size, unit)
    return counted(seconds, "second")


def counted(count: float, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:.10g} {noun}s"


def listed(names: Sequence[str]) -> str:
    """`ann, bob and cat`; of a crowd, the first few."""
    *others, last = [*names[:3], f"{len(names) - 3} others"] if len(names) > 4 else names
    return f"{', '.join(others)} and {last}" if others else last


def ordinal(place: int) -> str:
    endings = {} if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"


def game_title(game: Rules | str) -> str:
    """`Klondike`, or `Klondike (draw 3)`."""
    rules = rules_for(game) if isinstance(game, str) else game
    changed = [
        _option(key, value)
        for key, value in rules.chosen.items()
        if value != rules.options[key].values[0]
    ]
    return f"{rules.title} ({', '.join(changed)})" if changed else rules.title


def deal_title(rules: Rules, difficulty: str) -> str:
    """`Klondike · hard`. A game with only one difficulty does not name it."""
    named = difficulty and len(difficulties(rules)) > 1
    return f"{game_title(rules)} · {difficulty}" if named else game_title(rules)


def _option(key: str, value: str) -> str:
    """`draw 3`, but `4 suits` and `1 pass`."""
    if not (value.isdecimal() and key.endswith("s")):
        return f"{key} {value}"
    return f"{value} {re.sub('(?<=ss)es$|s$', '', key) if value == '1' else key}"


def outcome_in_words(outcome: Outcome) -> str:
    """Somebody who solves the deal may still come last, so the protocol's `won` is not shown."""
    return "solved" if outcome == "won" else outcome


def recent_form(letters: str) -> str:
    """`Form.recent` in the letters of `FORM_LEGEND`."""
    return letters.replace("W", "S")


def result(standing: Standing, score: Score) -> str:
    """How a game ended, with the figure that counts, in a few cells."""
    if standing.outcome == "finished" or (standing.outcome == "won" and score == "points"):
        return counted(standing.points, "point")
    if standing.outcome == "won":
        return (
            counted(standing.moves, "move") if score == "moves" else f"solved {clock(standing.ms)}"
        )
    return standing.outcome
