"""A game's keys in words, worked out from its piles."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from solrace.keys import (
    FROM_RANK,
    HOME,
    SHORTEN,
    UNDO_KEY,
    answers_cards,
    has_draw_button,
    in_lane,
    moves_runs,
    picks_up,
    pile_keys,
    sends_home,
)
from solrace.piles import COLUMN_KEYS
from solrace.rules import Rules

Keycaps = Mapping[str, str]
"""From a game's key to the one that the player presses for it."""

USUAL_KEYCAPS: Keycaps = MappingProxyType({})


def key_hint(
    rules: Rules, width: int = 80, keycaps: Keycaps = USUAL_KEYCAPS, one_key: bool = False
) -> str:
    """The keys that matter most, on one line of at most `width` cells."""
    hints = [f"Press {_first_hint(rules)}"]
    if one_key and picks_up(rules):
        hints = [f"Press a card's key · {keycaps.get(SHORTEN, SHORTEN)} first: choose"]
    if _draws(rules):
        hints.append(f"{keycaps.get('space', 'Space')} draw")
    if _has_safe_moves(rules):
        hints.append(f"{keycaps.get('tab', 'Tab')} home")
    if rules.undoable:
        hints.append(f"{_undo_keys(keycaps)[-1]} undo")
    hints.append("/ chat")
    while hints and len(" · ".join([*hints, "? help"])) > width:
        hints.pop()
    return " · ".join([*hints, "? help"])[: max(0, width)]


def key_table(rules: Rules, keycaps: Keycaps) -> list[tuple[str, str]]:
    """The game's own keys, and what each means."""

    def cap(key: str) -> str:
        return keycaps.get(key.lower(), key)

    table = []
    if _two_part_keys(rules):
        for part, name in enumerate(("row", "column")):
            table.append((_span(cap(key[part]) for key in pile_keys(rules)), f"a {name}"))
    else:
        names: dict[str, list[str]] = {}
        for key, (pile, *_) in sorted(
            pile_keys(rules).items(), key=lambda item: _order(rules, item[1][0])
        ):
            names.setdefault(_pile_name(rules, pile), []).append(cap(key))
        table += [(_span(keys), name) for name, keys in names.items()]
    if _has_safe_moves(rules):
        table += [(cap(HOME), "home, to a foundation"), (cap("Tab"), "send every safe card home")]
    if moves_runs(rules):
        keys = f"{cap(SHORTEN)}, {cap(FROM_RANK)}9"
        table.append((keys, "between the two keys: one card fewer; the run from the 9"))
    if _draws(rules):
        button = " (or click [space])" if has_draw_button(rules) else ""
        table.append((cap("Space"), "draw from the stock" + button))
    elif answers_cards(rules):
        table.append((cap("Space"), "turn the first card"))
    if rules.undoable:
        table.append((", ".join(_undo_keys(keycaps)), "undo"))
    return table


def _undo_keys(keycaps: Keycaps) -> list[str]:
    """The letter is left out if the player has given it another meaning."""
    taken = UNDO_KEY in keycaps.values() and UNDO_KEY not in keycaps
    backspace = keycaps.get("backspace", "Backspace")
    return [backspace] if taken else [backspace, keycaps.get(UNDO_KEY, UNDO_KEY)]


def how_to_move(rules: Rules, keycaps: Keycaps, one_key: bool) -> str:
    if rules.presses == 1 or _two_part_keys(rules):
        how = f"Press {_first_hint(rules)}, or click, or use the arrows and Enter."
        return f"{how} A wrong key locks your keys for a second." if rules.presses == 1 else how
    second = (
        "where it goes" if any(rules.piles[n].takes for n in rules.columns) else "its partner's"
    )
    if one_key:
        return (
            "A card's key makes its best move, or locks your keys for a second if it has none. "
            f"To choose, press {keycaps.get(SHORTEN, SHORTEN)}, the card's key, then {second}."
        )
    alone = ""
    if sends_home(rules) and not _has_safe_moves(rules):
        alone = " A card that leaves alone takes its key twice."
    return (
        f"Press a card's key, then {second}; one key twice makes the best move, and Esc cancels."
        f"{alone} Or click, drag, right-click, or use the arrows and Enter."
    )


def _first_hint(rules: Rules) -> str:
    if answers_cards(rules):
        return "the rank of the card just turned"
    if _two_part_keys(rules):
        return "a row, then a column"
    if rules.presses == 1:
        placing = any(rules.piles[n].takes for n in rules.places)
        return "a letter to place the card" if placing else "a card's key to play it"
    building = any(rules.piles[n].takes for n in rules.columns)
    return f"{'from, to' if building else 'two cards'} · twice: best"


def _order(rules: Rules, n: int) -> tuple[bool, int]:
    """Columns and places come first, and lanes go by their keys."""
    pile = rules.piles[n]
    place = COLUMN_KEYS.find(pile.key) if in_lane(rules, n) else n
    return pile.role not in ("column", "place"), place


def _pile_name(rules: Rules, n: int) -> str:
    pile = rules.piles[n]
    if answers_cards(rules):
        return "the ranks: 1 is the ace and 0 the ten"
    if in_lane(rules, n):
        return "a lane: the free card that has this key under it"
    if pile.role == "column":
        return "a column" if pile.fan == "down" else "a fan of cards"
    return {
        "stock": "the stock's top card",
        "waste": "the waste",
        "cell": "a free cell",
        "foundation": "a foundation, to take its top card back",
        "place": "an empty place",
    }[pile.role]


def _span(keys: Iterable[str]) -> str:
    """`1-7`, `1-0 asd`, `zxcv`."""
    unique = "".join(dict.fromkeys(keys))
    if any(key.isdigit() for key in unique.lstrip("1234567890")):  # Remapped: keep their order.
        return unique
    parts = ("".join(filter(str.isdigit, unique)), "".join(k for k in unique if not k.isdigit()))
    runs = "1234567890", "abcdefghijklmnopqrstuvwxyz"
    return " ".join(
        f"{part[0]}-{part[-1]}" if len(part) > 3 and part in run else part
        for part, run in zip(parts, runs, strict=True)
        if part
    )


def _two_part_keys(rules: Rules) -> bool:
    return any(len(key) > 1 for key in pile_keys(rules))


def _draws(rules: Rules) -> bool:
    return rules.stock is not None and (
        has_draw_button(rules) or not rules.piles[rules.stock].gives
    )


def _has_safe_moves(rules: Rules) -> bool:
    return any(pile.up_from_ace for pile in rules.piles)
