"""A game and its deal, as people type them one after the other."""

from solrace.errors import BadInput
from solrace.games import rules_for


def game_and_deal(words: list[str]) -> tuple[list[str], str | None]:
    """`freecell 617` is a game and a deal's number. A number that is part of a game stays so."""
    for end in range(len(words), 0, -1):
        try:
            rules, rest = rules_for(" ".join(words[:end])), " ".join(words[end:])
        except BadInput:
            continue
        if rest and rules.deal_name(rules.read_seed(rest)):
            return words[:end], rest
        if rest.removeprefix("#").isdecimal():
            raise BadInput(f"{rules.title} has no numbered deals; choose one with --seed {rest}")
        break
    return words, None
