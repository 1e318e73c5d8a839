"""For Poker Squares and Cribbage Squares."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

from solrace.bots.knowledge import unseen
from solrace.bots.strategy import Strategy
from solrace.cards import rank, suit
from solrace.games.squares import Squares
from solrace.moves import Move, Position

_STEERING = 3
"""Extra weight for the cards that suit a line, since the player will steer them to it."""


class SquaresStrategy(Strategy):
    """Puts each card where it adds most to what its row and column may come to score."""

    rules: Squares
    tempo = 2.5

    def think(self, position: Position) -> Sequence[Move]:
        rules, piles = self.rules, position.piles
        pool, card = unseen(rules, position), piles[0][-1:]
        gains = dict.fromkeys(rules.places, 0.0)
        for number, line in enumerate(rules.lines):
            if b"" in piles[line]:
                # Rows collect ranks and columns suits, so that they seldom want the same card.
                prospect = partial(self._prospect, pool, rank if number < len(rules.keys) else suit)
                hand = b"".join(piles[line])
                gain = prospect(hand + card) - prospect(hand)
                for place in range(len(piles))[line]:
                    gains[place] += gain
        return [max(rules.moves(position), key=lambda move: gains[move.target])]

    def _prospect(self, pool: list[int], trait: Callable[[int], int], hand: bytes) -> float:
        """The mean score of a line, over guesses at the cards that will complete it."""
        rules, wanted = self.rules, set(map(trait, hand))
        pool = pool + [card for card in pool if trait(card) in wanted] * _STEERING
        missing = len(rules.keys) - len(hand)
        guesses = 6 + 12 * self.level.guesses  # Scoring a hand costs far less than playing a game.
        fills = (bytes(self.rng.choices(pool, k=missing + rules.spare)) for _ in range(guesses))
        return fmean(rules.score_line(hand + fill[:missing], fill[missing:])[1] for fill in fills)
