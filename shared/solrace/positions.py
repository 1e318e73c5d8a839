"""Positions as text: a `name: cards` row for each pile."""

from collections import Counter
from collections.abc import Iterator, Sequence

from solrace.cards import DOWN, card_text, count_down, face_up, parse_card, rank
from solrace.errors import BadInput, quoted
from solrace.games import rules_for
from solrace.moves import Position
from solrace.piles import Pile
from solrace.rules import Rules

MAX_CHARACTERS = 20_000


def write_position(rules: Rules, position: Position) -> str:
    lines = [f"game: {rules.spec}"]
    if position.stage != 1:
        lines.append(rules.stage_line(position.stage))
    for pile, cards in zip(rules.piles, position.piles, strict=True):
        if cards:
            lines.append(f"{pile.name}: {' '.join(map(card_text, cards))}")
    return "\n".join(lines) + "\n"


def read_position(text: str, rules: Rules | None = None) -> tuple[Rules, Position]:
    """With `rules`, the text need not name its game, and may name only that one."""
    check_length(text)
    fields = _fields(text)
    if "game" in fields:
        named = rules_for(fields.pop("game")[1])
        if rules not in (None, named):
            raise BadInput(f"The position is for {named.spec}; name that game, or none")
        rules = named
    elif rules is None:
        raise BadInput("A position needs a line that names its game, such as 'game: klondike'")
    piles, stage = [b""] * len(rules.piles), 1
    for key, (number, value) in fields.items():
        try:
            if key in rules.index:
                cards = bytes(map(parse_card, value.split()))
                _check_pile(rules.piles[rules.index[key]], cards)
                piles[rules.index[key]] = cards
            elif stated := rules.read_stage(key, value.lower()):
                stage = stated
            else:
                raise BadInput(f"{rules.spec} has no pile {quoted(key)}")
        except BadInput as error:
            raise BadInput(f"Line {number}: {error}") from None
    return rules, checked_position(rules, piles, stage)


def checked_position(rules: Rules, piles: Sequence[bytes], stage: int = 1) -> Position:
    """The position, if its cards are all from the game's pack and can lie as they do."""
    for pile, cards in zip(rules.piles, piles, strict=True):
        _check_pile(pile, cards)
    known = Counter(card for card in face_up(b"".join(piles)) if rank(card))
    for card in known - Counter(rules.pack):
        held = rules.pack.count(card)
        raise BadInput(f"The position has {known[card]} of {card_text(card)}; the game has {held}")
    if sum(map(len, piles)) > len(rules.pack):
        raise BadInput(f"The position has more than the game's {len(rules.pack)} cards")
    return Position(tuple(piles), stage)


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"A position is at most {MAX_CHARACTERS:,} characters long")


def content_rows(text: str) -> Iterator[tuple[int, str]]:
    """Each row that is not blank or a comment, with its number."""
    for number, row in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if row.strip() and not row.lstrip().startswith("#"):
            yield number, row.strip()


def _fields(text: str) -> dict[str, tuple[int, str]]:
    fields = {}
    for number, row in content_rows(text):
        key, colon, value = row.partition(":")
        key = key.strip().lower()
        if not colon:
            raise BadInput(f"Line {number}: expected 'name: cards', not {quoted(row)}")
        if key in fields:
            raise BadInput(f"Line {number}: {quoted(key)} is given twice")
        fields[key] = number, value.strip()
    return fields


def _check_pile(pile: Pile, cards: bytes) -> None:
    if pile.role in ("cell", "place") and len(cards) > 1:
        raise BadInput(f"{pile.name} holds one card")
    if any(card & DOWN for card in cards[count_down(cards) :]):
        raise BadInput(f"{pile.name} has a face-down card on a face-up one")
