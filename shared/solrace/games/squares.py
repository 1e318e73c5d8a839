"""Poker Squares and Cribbage Squares: fill a grid so that its rows and columns score."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import combinations
from math import prod

from solrace.cards import ACE, DOWN, JACK, rank, ranks_of, suit, top_up
from solrace.moves import Move, Position
from solrace.piles import ONE_CARD, TOP_CARD, Pile
from solrace.rules import Option, Rules

_SUITS = bytes(map(suit, range(256)))


class Squares(Rules):
    """The piles are the stock and then the grid."""

    scores = ("points", "time")
    undoable = False
    needs_proof = False
    presses = 1
    keys: tuple[str, ...]
    """The keys of the grid, row by row."""
    target: int
    spare = 0

    def score_line(self, cards: bytes, stock: bytes) -> tuple[str, int]:
        """What a full row or column is called, and what it earns."""
        raise NotImplementedError

    def configure(self) -> None:
        side = len(self.keys)
        self.goal = side * side
        self.caption_spots = (
            *((_across(side - 1) + 1.125, y) for y in range(side)),
            *((_across(x), side) for x in range(side)),
            (0, 3),
        )

    def lay_out(self) -> list[Pile]:
        grid = [
            (_across(x), y, key) for y, row in enumerate(self.keys) for x, key in enumerate(row)
        ]
        return [
            Pile("s", 0.25, 1, gives=TOP_CARD),
            *(Pile(f"p{n}", *spot, takes=ONE_CARD) for n, spot in enumerate(grid, 1)),
        ]

    def arrange(self, cards: bytes) -> dict[str, bytes]:
        return {"s": top_up(cards[: self.goal + self.spare])}

    @cached_property
    def lines(self) -> list[slice]:
        """The rows and then the columns, as slices of a position's piles."""
        side = len(self.keys)
        rows = [slice(1 + side * n, 1 + side * (n + 1)) for n in range(side)]
        return rows + [slice(1 + n, None, side) for n in range(side)]

    def _hands(self, position: Position) -> list[tuple[str, int] | None]:
        piles = position.piles
        left_over = piles[0] if all(piles[1:]) else b""
        return [
            None if b"" in piles[line] else self.score_line(b"".join(piles[line]), left_over)
            for line in self.lines
        ]

    def moves(self, position: Position) -> Iterator[Move]:
        piles = position.piles
        if piles[0] and piles[0][-1] in ONE_CARD.on_empty:
            yield from (self.notation.transfer(0, n, 1) for n in self.places if not piles[n])

    def why_no_draw(self, position: Position) -> str:
        return "Put the card in an empty place; the next one then turns up"

    def progress(self, position: Position) -> int:
        return self.goal - position.piles[1:].count(b"")

    def points(self, position: Position) -> int:
        return sum(hand[1] for hand in self._hands(position) if hand)

    def won(self, position: Position) -> bool:
        return all(position.piles[1:]) and self.points(position) >= self.target

    def captions(self, position: Position) -> tuple[str, ...]:
        hands = (f"{hand[1]:+} {hand[0]}".strip() if hand else "" for hand in self._hands(position))
        return (*hands, f"{self.points(position)}/{self.target} points")

    def gesture(self, position: Position, move: Move) -> tuple[int, ...]:
        return (move.target,)


_POKER = {  # The American and English points of each hand.
    "royal flush": (100, 30),
    "straight flush": (75, 30),
    "four": (50, 16),
    "full house": (25, 10),
    "flush": (20, 5),
    "straight": (15, 12),
    "three": (10, 6),
    "two pairs": (5, 3),
    "pair": (2, 1),
}
_SETS = {(4, 1): "four", (3, 2): "full house", (3, 1): "three", (2, 2): "two pairs", (2, 1): "pair"}


class PokerSquares(Squares):
    name = "poker-squares"
    title = "Poker Squares"
    summary = "Place 25 cards to make ten poker hands"
    options = {"scoring": Option("Scoring", ("american", "english"))}
    presets = {"poker-squares-english": "scoring=english"}
    aliases = ("poker-patience",)
    keys = ("abcde", "fghij", "klmno", "pqrst", "vwxyz")  # No u, which is undo in other games.

    def configure(self) -> None:
        super().configure()
        english = self.chosen["scoring"] == "english"
        self.target = 70 if english else 200
        self.prices = {hand: points[english] for hand, points in _POKER.items()}

    def score_line(self, cards: bytes, stock: bytes) -> tuple[str, int]:
        hand = _poker_hand(_sorted_ranks(cards), _one_suit(cards))
        return hand, self.prices.get(hand, 0)

    def explain(self) -> list[str]:
        return [
            "Put each card in an empty place, for good. Every full row and column scores as a "
            f"poker hand, with the ace high or low. {self.target} points win.",
            ", ".join(f"{hand} {points}" for hand, points in self.prices.items()).capitalize()
            + ".",
        ]


class CribbageSquares(Squares):
    name = "cribbage-squares"
    title = "Cribbage Squares"
    summary = "Place 16 cards to make eight cribbage hands"
    keys = ("abcd", "efgh", "ijkl", "mnop")
    target = 61
    spare = 1

    def score_line(self, cards: bytes, stock: bytes) -> tuple[str, int]:
        flush = 4 if _one_suit(cards) else 0
        if len(stock) != 1 or stock[0] & DOWN or not rank(stock[0]):
            return _cribbage_hand(_sorted_ranks(cards), flush, False)
        nob = suit(stock[0]) << 4 | JACK in cards
        cards += stock
        return _cribbage_hand(_sorted_ranks(cards), flush + _one_suit(cards), nob)

    def explain(self) -> list[str]:
        return [
            "Put each of 16 cards in an empty place, for good. The 17th is the starter: every row "
            f"and column scores with it as a cribbage hand. {self.target} points win.",
            "Each set of cards that adds up to 15 scores 2 (court cards are 10), each pair 2, and "
            "each run of three or more its length (the ace is low).",
            "A line of one suit scores 4, or 5 with the starter. "
            "The jack of the starter's suit scores 1.",
        ]


def _across(column: int) -> float:
    """Right of the stock, and far enough apart to write each column's hand underneath."""
    return 1.625 + 1.25 * column


def _sorted_ranks(cards: bytes) -> bytes:
    return bytes(sorted(ranks_of(cards)))


def _one_suit(cards: bytes) -> bool:
    return cards.translate(_SUITS).count(suit(cards[0])) == len(cards)


@cache
def _poker_hand(ranks: bytes, flush: bool) -> str:
    if len(set(ranks)) < 5:
        counts = [*sorted(Counter(ranks).values(), reverse=True), 0]
        return _SETS.get((counts[0], counts[1]), "")
    ace_high = ranks[0] == ACE and ranks[1] == 10
    if not (ace_high or ranks[4] - ranks[0] == 4):
        return "flush" if flush else ""
    return ("royal flush" if ace_high else "straight flush") if flush else "straight"


@cache
def _cribbage_hand(ranks: bytes, flush: int, nob: bool) -> tuple[str, int]:
    values = [min(value, 10) for value in ranks]
    fifteens = sum(sum(some) == 15 for n in range(2, 6) for some in combinations(values, n))
    pairs = sum(one == other for one, other in combinations(ranks, 2))
    for length in (5, 4, 3):
        runs = sum(prod(map(ranks.count, range(low, low + length))) for low in set(ranks))
        if runs:
            break
    parts = {
        "fifteen": 2 * fifteens,
        "pair": 2 * pairs,
        "run": length * runs,
        "flush": flush,
        "nob": nob,
    }
    return " ".join(name for name, points in parts.items() if points), sum(parts.values())
