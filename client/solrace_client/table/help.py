"""A game's rules and keys, laid out for a terminal."""

from textwrap import wrap

from solrace.key_help import USUAL_KEYCAPS, Keycaps, how_to_move, key_table
from solrace.rules import Rules

_SCREEN_KEYS = "? help · / chat · Ctrl-G give up · Ctrl-C quit"


def help_lines(
    rules: Rules, width: int = 80, keycaps: Keycaps = USUAL_KEYCAPS, one_key: bool = False
) -> list[str]:
    """Rules and keys for a newcomer, as plain text: at most 22 lines at a width of 76 or more.

    The first line is the title. Pass each through `Theme.text` for ASCII.
    """
    width = max(width, 30)
    lines = [rules.title if rules.spec == rules.name else f"{rules.title} ({rules.spec})", ""]
    for paragraph in rules.explain():
        lines += wrap(paragraph, width, initial_indent="• ", subsequent_indent="  ")
    lines += ["", *wrap(how_to_move(rules, keycaps, one_key), width)]
    table = key_table(rules, keycaps)
    margin = max(len(keys) for keys, _ in table) + 4
    for keys, meaning in table:
        lines += wrap(
            meaning, width, initial_indent=f"  {keys}".ljust(margin), subsequent_indent=" " * margin
        )
    return [*lines, "", *wrap(_SCREEN_KEYS, width)]
