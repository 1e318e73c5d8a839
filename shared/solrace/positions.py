"""Positions as text: a `name: cards` line for each pile."""

from collections import Counter

from solrace.cards import DOWN, card_text, count_down, face_up, parse_card, rank
from solrace.errors import BadInput, quoted
from solrace.games import rules_for
from solrace.moves import Position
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


def read_position(text: str) -> tuple[Rules, Position]:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"A position is at most {MAX_CHARACTERS:,} characters long")
    fields = _fields(text)
    if "game" not in fields:
        raise BadInput("A position needs a line that names its game, such as 'game: klondike'")
    rules = rules_for(fields.pop("game")[1])
    piles, stage = [b""] * len(rules.piles), 1
    for key, (number, value) in fields.items():
        try:
            if key in rules.index:
                piles[rules.index[key]] = _pile(rules, key, value)
            elif stated := rules.read_stage(key, value.lower()):
                stage = stated
            else:
                raise BadInput(f"{rules.spec} has no pile {quoted(key)}")
        except BadInput as error:
            raise BadInput(f"Line {number}: {error}") from None
    known = Counter(card for card in face_up(b"".join(piles)) if rank(card))
    for card in known - Counter(rules.pack):
        held = rules.pack.count(card)
        raise BadInput(f"The position has {known[card]} of {card_text(card)}; the game has {held}")
    if sum(map(len, piles)) > len(rules.pack):
        raise BadInput(f"The position has more than the game's {len(rules.pack)} cards")
    return rules, Position(tuple(piles), stage)


def _fields(text: str) -> dict[str, tuple[int, str]]:
    fields = {}
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        key, colon, value = line.partition(":")
        key = key.strip().lower()
        if not colon:
            raise BadInput(f"Line {number}: expected 'name: cards', not {quoted(line)}")
        if key in fields:
            raise BadInput(f"Line {number}: {quoted(key)} is given twice")
        fields[key] = number, value.strip()
    return fields


def _pile(rules: Rules, name: str, text: str) -> bytes:
    cards = bytes(map(parse_card, text.split()))
    role = rules.piles[rules.index[name]].role
    if role in ("cell", "place") and len(cards) > 1:
        raise BadInput(f"{name} holds one card")
    if any(card & DOWN for card in cards[count_down(cards) :]):
        raise BadInput(f"{name} has a face-down card on a face-up one")
    return cards
