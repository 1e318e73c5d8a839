"""FreeCell's numbered deals: Microsoft's, and the higher numbers that FreeCell Pro added."""

import re
import unicodedata

from solrace.cards import CLUBS, DIAMONDS, HEARTS, SPADES
from solrace.errors import BadInput, quoted

_FIRST_PRO = 1 << 31
_LAST = (1 << 33) - 1

_STORED = re.compile(r"(ms|fcpro)-([0-9]{1,10})")
_TYPED = re.compile(
    r"(?P<name>(?:(?:ms|microsoft|fcpro|freecell|pro|game|deal|number|no\.?|#)[ _:-]*)*)"
    r"(?P<number>[+-]?[0-9][0-9,.'’_ ]*)"
)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+|[0-9]{1,3}(?:[,.'’_ ][0-9]{3})+)")


def seed_of(number: int) -> str:
    """The higher numbers have their own spelling: as `ms-N` they were ordinary seeds already."""
    return f"ms-{number}" if number < _FIRST_PRO else f"fcpro-{number}"


def name_of(number: int) -> str:
    return f"{'Microsoft' if number < _FIRST_PRO else 'FreeCell Pro'} deal {number}"


def stored_number(seed: str) -> int | None:
    """The number of the deal that a stored seed stands for, if it stands for one."""
    match = _STORED.fullmatch(seed.strip().lower())
    if not match:
        return None
    number = int(match[2])
    first, last = (1, _FIRST_PRO - 1) if match[1] == "ms" else (_FIRST_PRO, _LAST)
    return number if first <= number <= last else None


def typed_number(text: str) -> int | None:
    """The deal that a person means by `617`, `#617` or `ms 11,982`. Other text is not a number."""
    match = _TYPED.fullmatch(" ".join(unicodedata.normalize("NFKC", text).lower().split()))
    if not match:
        return None
    if not _NUMBER.fullmatch(match["number"]):
        if match["name"]:
            raise BadInput(f"{quoted(text)} is not a deal's number; write it as in 11982")
        return None
    digits = re.sub(r"[^0-9]", "", match["number"]).lstrip("0")
    if match["number"][0] == "-" or not 0 < len(digits) <= len(str(_LAST)) or int(digits) > _LAST:
        raise BadInput(f"There is no deal {quoted(text)}; the numbers go from 1 to {_LAST:,}")
    return int(digits)


def cards_of(number: int) -> bytes:
    """A deal's cards, in the order that they are dealt across the table."""
    left = [suit << 4 | rank for rank in range(1, 14) for suit in (CLUBS, DIAMONDS, HEARTS, SPADES)]
    order, state = bytearray(), number % (1 << 32)
    while left:
        state = (state * 214013 + 2531011) % (1 << 32)
        if number < _FIRST_PRO:
            draw = state >> 16 & 0x7FFF
        elif number < 1 << 32:
            draw = state >> 16 | 0x8000
        else:
            draw = (state >> 16) + 1
        pick = draw % len(left)
        left[pick], left[-1] = left[-1], left[pick]
        order.append(left.pop())
    return bytes(order)
