"""Endings that are certainly won, in the games whose foundations do not go up from the ace.

An ending is certain if the obvious moves win it: whichever of them is made each time, and however
the unseen cards lie. So a choice that matters is never made for the player.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache

from solrace.cards import DOWN, UNKNOWN, face_down, face_up
from solrace.errors import IllegalMove
from solrace.moves import DRAW, Move, Position
from solrace.rules import Rules

_MOST_CARDS = 12
"""With more to clear, some choice nearly always matters, and to look would slow every key."""
_MOST_MOVES = 64
"""That the search may try: it runs between a key and the screen."""


class _TooLarge(Exception):
    pass


def obvious_line(rules: Rules, position: Position) -> Iterator[tuple[Move, Position]]:
    """Each move of a certain ending, and what it leads to."""
    while not rules.won(position):
        move = _obvious_moves(rules, position)[0]
        position = rules.apply(position, move)
        yield move, position


@lru_cache(maxsize=64)
def is_certain(rules: Rules, position: Position, by_moves: bool) -> bool | None:
    """None if there are too many ways to try. With `by_moves`, no win may be shorter either."""
    if not _is_near_the_end(rules, position) or UNKNOWN in b"".join(position.piles):
        return False
    try:
        return _Search(rules, by_moves).wins(position, _unseen(rules, position))
    except _TooLarge:
        return None


def _is_near_the_end(rules: Rules, position: Position) -> bool:
    if not rules.has_choices or "points" in rules.scores:
        return False  # There the game is the keys themselves, or how well the last cards lie.
    if _builds(rules):
        return rules.stock is None or not position.piles[rules.stock]
    return rules.cards_left(position) <= _MOST_CARDS


@cache
def _builds(rules: Rules) -> bool:
    return any(rules.piles[n].takes for n in rules.columns)


@cache
def _to_clear(rules: Rules) -> frozenset[int]:
    return frozenset(rules.to_clear())


def _obvious_moves(rules: Rules, position: Position) -> list[Move]:
    """In Spider, the first join. Elsewhere, all that take a card off the table, or else a draw."""
    if _builds(rules):
        return [join] if (join := _join(rules, position)) else []
    moves, table = list(rules.moves(position)), _to_clear(rules)
    taking = [m for m in moves if m is not DRAW and (m.source in table or m.target in table)]
    return taking or [move for move in moves if move is DRAW]


def _join(rules: Rules, position: Position) -> Move | None:
    """Puts a whole run of one suit on the next higher card of that suit.

    That leaves one run fewer, and no move does more, so a win by joins alone is a shortest one.
    """
    piles = position.piles
    tops = {piles[n][-1]: n for n in rules.columns if piles[n]}
    for source in rules.columns:
        if cards := piles[source]:
            size = 1
            while size < len(cards) and cards[-size - 1] == cards[-size] + 1:
                size += 1
            if (target := tops.get(cards[-size] + 1)) is not None:
                with suppress(IllegalMove):
                    return rules.check(position, rules.notation.transfer(source, target, size))
    return None


def _may_be_saved(rules: Rules, position: Position, move: Move) -> bool:
    """Whether it is a draw, or a pair that clears one card where it could have cleared two."""
    if move.kind != "pair":
        return move is DRAW
    return not _to_clear(rules) >= {move.source, move.target} and rules.cards_left(position) > 1


def _unseen(rules: Rules, position: Position) -> bytes:
    """What the blanks are, in order. Empty if cards are missing, since then nobody can tell."""
    cards = face_up(b"".join(position.piles))
    if UNKNOWN not in cards or len(cards) < len(rules.pack):
        return b""
    unseen = bytes(sorted((Counter(rules.pack) - Counter(cards)).elements()))
    build = None if rules.waste is None else rules.piles[rules.waste].takes
    table = set(face_up(b"".join(position.piles[n] for n in _to_clear(rules))))
    if build is None or UNKNOWN in table:
        return unseen
    # All that matters about a card of the stock is what could be played on it. One card can stand
    # for all that are alike in that, which spares trying each.
    first: dict[frozenset[int], int] = {}
    alike = (first.setdefault(frozenset(table.intersection(build.on[c])), c) for c in unseen)
    return bytes(sorted(alike))


class _Search:
    def __init__(self, rules: Rules, by_moves: bool) -> None:
        self._rules, self._by_moves = rules, by_moves
        self._wins: dict[object, bool] = {}
        self._tried = 0

    def wins(self, position: Position, unseen: bytes) -> bool:
        rules = self._rules
        if rules.won(position):
            return True
        key = _what_matters(rules, position), unseen
        if key not in self._wins:
            self._wins[key] = False  # To come round to it again is a way of never winning.
            moves = _obvious_moves(rules, position)
            if moves and not (
                self._by_moves and any(_may_be_saved(rules, position, m) for m in moves)
            ):
                self._wins[key] = all(self._wins_after(position, move, unseen) for move in moves)
        return self._wins[key]

    def _wins_after(self, position: Position, move: Move, unseen: bytes) -> bool:
        """Whatever the move turns up. A blank is named before the move, which may depend on it."""
        self._tried += 1
        if self._tried > _MOST_MOVES:
            raise _TooLarge
        after = self._rules.apply(position, move)
        if UNKNOWN not in b"".join(after.piles):
            return self.wins(after, unseen)
        source = next(
            n
            for n, (was, now) in enumerate(zip(position.piles, after.piles, strict=True))
            if now.count(DOWN) < was.count(DOWN)
        )
        return bool(unseen) and all(
            self._wins_after(_named(position, source, card), move, unseen.replace(card, b"", 1))
            for card in (bytes([card]) for card in dict.fromkeys(unseen))
        )


def _named(position: Position, n: int, card: bytes) -> Position:
    """With a card in place of the top blank of pile `n`."""
    piles = list(position.piles)
    below, _, above = piles[n].rpartition(bytes([DOWN]))
    piles[n] = below + face_down(card) + above
    return Position(tuple(piles), position.stage)


def _what_matters(rules: Rules, position: Position) -> Position:
    """A pile that cards never leave counts only by what it takes next, so that more ways meet."""
    piles = list(position.piles)
    for n in _out_of_play(rules):
        build, cards = rules.piles[n].takes, piles[n]
        if build is None:
            piles[n] = b""
        else:
            piles[n] = build.on[cards[-1]] if cards else build.on_empty
    return Position(tuple(piles), position.stage)


@cache
def _out_of_play(rules: Rules) -> list[int]:
    redealt = None if rules.passes == 1 else rules.waste
    ends = *rules.foundations, *rules.with_role("waste")
    return [n for n in ends if n != redealt and not rules.piles[n].gives]
