"""Piles as data: where each lies, what may leave it and what may land on it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from solrace.cards import ACE, DOWN, KING, PACK, describe, is_red, label, rank, suit

Role = Literal["stock", "waste", "column", "cell", "foundation", "place"]
Fan = Literal["none", "down", "right", "left"]
Relation = Callable[[int, int], bool]
"""Whether the first card may lie on the second."""

COLUMN_KEYS = "1234567890asdfjkl"
RANK_KEYS = "1234567890jqk"

_ROLES: dict[str, Role] = {
    "s": "stock",
    "w": "waste",
    "t": "column",
    "c": "cell",
    "f": "foundation",
    "p": "place",
}


def never(card: int, under: int) -> bool:
    return False


def always(card: int, under: int) -> bool:
    return True


def down(card: int, under: int) -> bool:
    return rank(card) == rank(under) - 1


def down_in_suit(card: int, under: int) -> bool:
    return down(card, under) and suit(card) == suit(under)


def down_in_other_colour(card: int, under: int) -> bool:
    return down(card, under) and is_red(card) != is_red(under)


def up_in_suit(card: int, under: int) -> bool:
    return down_in_suit(under, card)


def next_in_rank(card: int, under: int) -> bool:
    return abs(rank(card) - rank(under)) == 1


def next_round_the_corner(card: int, under: int) -> bool:
    return abs(rank(card) - rank(under)) in (1, KING - ACE)


def _table(relation: Relation) -> list[bytes]:
    """For each byte, the cards that may lie on it. Face-down and unknown cards take none."""
    table = [b""] * (2 * DOWN)
    for under in PACK:
        table[under] = bytes(card for card in PACK if relation(card, under))
    return table


class Build:
    """What may land on a pile: on its top card by `relation`, and on the empty pile by `base`."""

    def __init__(
        self, relation: Relation, base: int | Literal["any", "none"] = "any", runs: bool = False
    ) -> None:
        self.on = _table(relation)
        self.on_empty = bytes(card for card in PACK if base in ("any", rank(card)))
        self.runs = runs
        self.up_from_ace = base == ACE and not runs and self.on == _table(up_in_suit)
        """Whether it takes one suit from the ace up, a card at a time, as most foundations do."""

    def why_not(self, card: int, pile: bytes, role: Role) -> str:
        if not pile:
            if not self.on_empty:
                return "Nothing can start that pile"
            verb = "start a foundation" if role == "foundation" else "fill a space"
            return f"Only {describe(self.on_empty)} can {verb}"
        if pile[-1] & DOWN:
            return "Nothing goes on a face-down card"
        if not any(self.on):
            return f"That {role} is taken"
        if role != "column" and self.on[pile[-1]]:
            return f"{label(pile[-1])} takes {describe(self.on[pile[-1]])}, not {label(card)}"
        if role != "column":
            return f"Nothing goes on {label(pile[-1])}"
        needed = describe(under for under in PACK if card in self.on[under])
        return f"{label(card)} needs {needed or 'a space'}"


class Grip:
    """What may leave a pile: its top card, and with it the cards that `relation` chains to it."""

    def __init__(self, relation: Relation = never, limit: str = "Cards move one at a time") -> None:
        self._on = _table(relation)
        self.limit = limit

    def reach(self, pile: bytes) -> int:
        """How many of the pile's top cards can be lifted together."""
        if not pile or pile[-1] & DOWN:
            return 0
        on, top = self._on, len(pile) - 1
        at = top
        while at and pile[at] in on[pile[at - 1]]:
            at -= 1
        return top - at + 1


TOP_CARD = Grip()
ONE_CARD = Build(never)
UP_FROM_ACE = Build(up_in_suit, base=ACE)


@dataclass(frozen=True, slots=True)
class Pile:
    """One pile of a game. `x` counts card widths from the left, and `y` card heights down."""

    name: str
    x: float
    y: float
    key: str = ""
    """What a player presses for it. Piles may share a key, and a key may be two presses."""
    fan: Fan = "none"
    shows: int = 0
    """How many of the top cards the fan spreads; 0 for all."""
    gives: Grip | None = None
    takes: Build | None = None
    covered_by: tuple[str, ...] = ()

    @property
    def role(self) -> Role:
        return _ROLES[self.name[0]]

    @property
    def up_from_ace(self) -> bool:
        return self.takes is not None and self.takes.up_from_ace


def columns(count: int, gives: Grip, takes: Build | None, y: float = 1) -> list[Pile]:
    """`t1…`, side by side and fanned down."""
    return [
        Pile(f"t{n + 1}", n, y, COLUMN_KEYS[n], "down", gives=gives, takes=takes)
        for n in range(count)
    ]


def foundations(count: int, x: float, keys: str = "") -> list[Pile]:
    """`f1…` along the top row. With `keys` of their own, their cards may come back down."""
    gives = TOP_CARD if keys else None
    return [
        Pile(f"f{n + 1}", x + n, 0, keys[n : n + 1], gives=gives, takes=UP_FROM_ACE)
        for n in range(count)
    ]


def cut(cards: bytes, sizes: Iterable[int]) -> tuple[list[bytes], bytes]:
    """Heaps of the given sizes, and the cards left over."""
    heaps = []
    for size in sizes:
        heaps.append(cards[:size])
        cards = cards[size:]
    return heaps, cards


def numbered(prefix: str, heaps: Iterable[bytes]) -> dict[str, bytes]:
    return {f"{prefix}{n}": heap for n, heap in enumerate(heaps, 1)}
