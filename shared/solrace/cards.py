"""A card is one byte, so a pile is `bytes`: immutable, hashable and quick to slice.

Bits 0-3 hold the rank (1-13, or 0 for a card that the reader may not know), bits 4-5 the
suit, and bit 6 is set while the card lies face down.
"""

from collections.abc import Iterable

from solrace.errors import BadInput, quoted

ACE, JACK, QUEEN, KING = 1, 11, 12, 13
SPADES, HEARTS, CLUBS, DIAMONDS = range(4)
DOWN = 64
UNKNOWN = 0

RANKS = "?A23456789TJQK"
SUITS = "SHCD"
PIPS = "♠♥♣♦"

PACK = bytes(suit << 4 | rank for suit in range(4) for rank in range(ACE, KING + 1))

_TURN_UP = bytes(byte & ~DOWN for byte in range(256))
_TURN_DOWN = bytes(byte | DOWN for byte in range(256))
_CONCEAL = bytes(DOWN if byte & DOWN else byte for byte in range(256))
_RANKS_ONLY = bytes(byte & 15 for byte in range(256))
_RANK_WORDS = {ACE: "ace", JACK: "jack", QUEEN: "queen", KING: "king"}


def rank(card: int) -> int:
    return card & 15


def ranks_of(cards: bytes) -> bytes:
    return cards.translate(_RANKS_ONLY)


def suit(card: int) -> int:
    return card >> 4 & 3


def is_red(card: int) -> bool:
    return bool(card & 16)


def face_up(cards: bytes) -> bytes:
    return cards.translate(_TURN_UP)


def face_down(cards: bytes) -> bytes:
    return cards.translate(_TURN_DOWN)


def top_up(cards: bytes, count: int = 1) -> bytes:
    """The pile with its top cards face up and the rest face down."""
    return face_down(cards[:-count]) + face_up(cards[-count:])


def concealed(cards: bytes) -> bytes:
    """The pile as an onlooker sees it: the backs of face-down cards are all alike."""
    return cards.translate(_CONCEAL)


def count_down(cards: bytes) -> int:
    return concealed(cards).count(DOWN)


def card_text(card: int) -> str:
    """`TD`, `<4C>`, `??` or `<??>`."""
    face = RANKS[rank(card)] + SUITS[suit(card)] if rank(card) else "??"
    return f"<{face}>" if card & DOWN else face


_BY_TEXT = {card_text(card | side): card | side for card in (UNKNOWN, *PACK) for side in (0, DOWN)}
_PIPS_TO_SUITS = str.maketrans(PIPS, SUITS, "\ufe0e\ufe0f")  # Emoji keyboards add these selectors.


def parse_card(text: str) -> int:
    card = _BY_TEXT.get(text.upper().translate(_PIPS_TO_SUITS).replace("10", "T"))
    if card is None:
        raise BadInput(f"{quoted(text)} is not a card; write rank then suit, as in AS or TD")
    return card


def rank_label(card: int) -> str:
    return "10" if rank(card) == 10 else RANKS[rank(card)]


def label(card: int) -> str:
    """`10♦`, for people."""
    return rank_label(card) + PIPS[suit(card)] if rank(card) else "??"


def describe(cards: Iterable[int]) -> str:
    """A set of cards in a player's words: "a black 10", "an 8 or a 10", "7♥"."""
    by_rank: dict[int, list[int]] = {}
    for card in sorted(cards, key=rank):
        by_rank.setdefault(rank(card), []).append(card)
    phrases = []
    for value, alike in by_rank.items():
        word = _RANK_WORDS.get(value, str(value))
        if len(alike) == 4:
            phrases.append(f"{'an' if value in (ACE, 8) else 'a'} {word}")
        elif len(alike) == 2 and is_red(alike[0]) == is_red(alike[1]):
            phrases.append(f"a {'red' if is_red(alike[0]) else 'black'} {word}")
        else:
            phrases.extend(map(label, alike))
    return " or ".join(phrases)
