"""What a player can know or guess about the cards that lie face down."""

import random
from collections import Counter

from solrace.cards import DOWN, UNKNOWN, face_down, face_up
from solrace.moves import Position
from solrace.rules import Rules


def count_unknown(position: Position) -> int:
    return face_up(b"".join(position.piles)).count(UNKNOWN)


def unseen(rules: Rules, position: Position) -> list[int]:
    """The cards of the pack that are not known to be anywhere."""
    return list((Counter(rules.pack) - Counter(face_up(b"".join(position.piles)))).elements())


def guess(rules: Rules, position: Position, rng: random.Random) -> Position:
    """One of the ways that the unknown cards might lie."""
    cards = unseen(rules, position)
    rng.shuffle(cards)
    piles = (
        bytes(cards.pop() | DOWN if card == DOWN else card for card in pile)
        for pile in position.piles
    )
    return Position(tuple(piles), position.stage)


class StockMemory:
    """The order of the stock, learnt by watching the waste turn over."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._order, self._stage = b"", 0

    def recall(self, position: Position) -> Position:
        """The position with its stock filled in, if this pass was seen to begin."""
        stock, waste = self._rules.stock, self._rules.waste
        if stock is None or waste is None:
            return position
        piles = list(position.piles)
        if not piles[stock]:
            self._order, self._stage = face_down(piles[waste][::-1]), position.stage + 1
        elif position.stage == self._stage:
            hidden = piles[stock].count(DOWN)
            # A teammate may have played from the waste just before it turned.
            if Counter(face_up(self._order[:hidden])) <= Counter(unseen(self._rules, position)):
                piles[stock] = self._order[:hidden] + piles[stock][hidden:]
        return Position(tuple(piles), position.stage)
