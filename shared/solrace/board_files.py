"""A board from a file, in our position text, fc-solve's layout or Solvitaire's JSON."""

import re
from collections.abc import Sequence

import msgspec

from solrace.cards import (
    ACE,
    DOWN,
    RANKS,
    concealed,
    face_down,
    label,
    parse_card,
    rank,
)
from solrace.errors import BadInput, quoted
from solrace.moves import Position
from solrace.positions import check_length, checked_position, content_rows, read_position
from solrace.rules import Rules

_OUR_ROW = re.compile(r"(game|pass|swap|[swf]|[tcfp][0-9]+)\s*:", re.IGNORECASE)
_FC_SOLVE_ROWS = {
    "foundations": "foundations",
    "founds": "foundations",
    "freecells": "cells",
    "fc": "cells",
    "talon": "stock",
}


class _Parts(msgspec.Struct, forbid_unknown_fields=True):
    """A board as other programs divide it, under Solvitaire's names. Bottom cards come first."""

    columns: list[list[str]] = msgspec.field(name="tableau piles")
    foundations: list[list[str] | str] = []
    cells: list[str] = []
    stock: list[str] = []
    waste: list[str] = []
    hole: str = ""


def read_board(text: str, rules: Rules | None = None) -> tuple[Rules, Position]:
    """The position in a file, which may hold less than a full pack. BadInput says what is wrong.

    Only our own text names its game, so the other layouts need `rules`.
    """
    check_length(text)
    rows = list(content_rows(text))
    if not rows:
        raise BadInput("The file has no cards")
    if any(_OUR_ROW.match(row) for _, row in rows):
        return read_position(text, rules)
    if rules is None:
        raise BadInput("The file does not name its game; give the game first, as in: freecell FILE")
    if not rules.columns or not rules.has_choices:
        raise BadInput(f"A board of {rules.title} must name its piles, as Solrace's own text does")
    if rows[0][1].startswith(("{", "[")):
        parts = _from_solvitaire("\n".join(row for _, row in rows), rules)
    else:
        parts = _from_fc_solve(rows)
    return rules, _laid_out(parts, rules)


def _from_fc_solve(rows: Sequence[tuple[int, str]]) -> _Parts:
    parts = _Parts([])
    for number, row in rows:
        name, _, rest = row.rpartition(":")
        kind, words = _FC_SOLVE_ROWS.get(name.strip().lower()), rest.replace(",", " ").split()
        try:
            if kind == "foundations":
                parts.foundations += map(_foundation, words)
            elif kind == "cells":
                parts.cells += (word.strip("-") and _checked(word) for word in words)
            elif kind == "stock":
                parts.stock[:0] = map(_checked, reversed(words))  # The next card comes first.
            elif name.strip():
                raise BadInput(f"expected Foundations, Freecells or Talon, not {quoted(name)}")
            else:
                parts.columns.append([_checked(word) for word in words])
        except BadInput as error:
            raise BadInput(f"Line {number}: {error}") from None
    return parts


def _checked(word: str) -> str:
    parse_card(word)
    return word


def _foundation(word: str) -> list[str]:
    """`H-5` is the hearts up to the five, and `H-0` none. A plain card stands for itself."""
    letter, dash, top = word.upper().replace("10", "T").partition("-")
    if not dash:
        return [_checked(word)]
    height = 0 if top == "0" else rank(parse_card(top.replace("1", "A") + letter))
    return [RANKS[n + 1] + letter for n in range(height)]


def _from_solvitaire(text: str, rules: Rules) -> _Parts:
    try:
        parts = msgspec.json.decode(text, type=_Parts)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"This is not a board in Solvitaire's JSON: {error}") from None
    dealt = rules.deal("").piles
    if any(DOWN in concealed(dealt[n]) for n in rules.columns):  # Lower case is face down.
        parts.columns = [
            [f"<{card}>" if card[-1:].islower() else card for card in column]
            for column in parts.columns
        ]
    return parts


def _cards(words: Sequence[str]) -> bytes:
    """Solvitaire may also give an ace or a court card by its number."""
    numbers = {"1": "A", "11": "J", "12": "Q", "13": "K"}
    spelled = (re.sub(r"[0-9]+", lambda n: numbers.get(n[0], n[0]), word) for word in words if word)
    return bytes(map(parse_card, spelled))


def _laid_out(parts: _Parts, rules: Rules) -> Position:
    if len(parts.columns) != len(rules.columns):
        raise BadInput(
            f"{rules.title} has {len(rules.columns)} columns, and the file has "
            f"{len(parts.columns)}; write each column on a line of its own, or ':' if it is empty"
        )
    piles = dict(zip(rules.columns, map(_cards, parts.columns), strict=True))
    cells = [_cards([word]) for word in parts.cells]
    if any(cells[len(rules.cells) :]):
        raise BadInput(f"{rules.spec} has {len(rules.cells)} free cells, and the file fills more")
    piles.update(zip(rules.cells, cells, strict=False))
    heaps = [[heap] if isinstance(heap, str) else heap for heap in (*parts.foundations, parts.hole)]
    waste, home = _cards(parts.waste), b"".join(map(_cards, heaps))
    if rules.foundations:
        if not home:  # Both programs may leave out the cards that a deal starts with there.
            dealt = rules.deal("").piles
            home = b"".join(dealt[n] for n in rules.foundations)
        piles.update(zip(rules.foundations, _on_foundations(home, rules), strict=False))
    else:
        waste += home  # What Golf builds on is its waste here, and a foundation or hole elsewhere.
    for name, cards in ("stock", face_down(_cards(parts.stock))), ("waste", waste):
        if cards and name[0] not in rules.index:
            raise BadInput(f"{rules.title} has no {name}")
        if cards:
            piles[rules.index[name[0]]] = cards
    return checked_position(rules, [piles.get(n, b"") for n in range(len(rules.piles))])


def _on_foundations(cards: bytes, rules: Rules) -> list[bytes]:
    """Each card goes on the first pile where it follows in suit, or else starts a pile."""
    if len(rules.foundations) == 1:
        return [cards]
    piles: list[bytes] = []
    for card in cards:
        n = next((n for n, pile in enumerate(piles) if pile[-1] == card - 1), len(piles))
        if n == len(piles):
            if rank(card) != ACE or n == len(rules.foundations):
                raise BadInput(f"{label(card)} is on a foundation without the cards below it")
            piles.append(b"")
        piles[n] += bytes([card])
    return piles
