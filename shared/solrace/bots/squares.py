"""For Poker Squares and Cribbage Squares."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean

from solrace.bots.knowledge import unseen
from solrace.bots.skills import Skill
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

    def __init__(self, rules: Squares, skill: Skill, rng: random.Random) -> None:
        super().__init__(rules, skill, rng)
        self._pool: list[int] = []
        # One card changes the pool little, so a hand's prospect is worked out only once.
        self._prospect = cache(self._mean_score)

    def think(self, position: Position) -> Sequence[Move]:
        rules, piles = self.rules, position.piles
        self._pool, card = unseen(rules, position), piles[0][-1:]
        gains = dict.fromkeys(rules.places, 0.0)
        for number, line in enumerate(rules.lines):
            if b"" in piles[line]:
                # Rows collect ranks and columns suits, so that they seldom want the same card.
                trait = rank if number < len(rules.keys) else suit
                hand = bytes(sorted(b"".join(piles[line])))
                with_card = bytes(sorted(hand + card))
                gain = self._prospect(trait, with_card) - self._prospect(trait, hand)
                for place in range(len(piles))[line]:
                    gains[place] += gain
        return [max(rules.moves(position), key=lambda move: gains[move.target])]

    def _mean_score(self, trait: Callable[[int], int], hand: bytes) -> float:
        """The mean score of a hand, over guesses at the cards that will complete it."""
        rules, wanted = self.rules, set(map(trait, hand))
        pool = self._pool + [card for card in self._pool if trait(card) in wanted] * _STEERING
        missing = len(rules.keys) - len(hand)
        size = missing + rules.spare
        guesses = 24 + 20 * self.skill.guesses  # Scoring a hand costs far less than a game.
        cards = bytes(self.rng.choices(pool, k=size * guesses))
        fills = (cards[n * size : (n + 1) * size] for n in range(guesses))
        return fmean([rules.score_line(hand + fill[:missing], fill[missing:])[1] for fill in fills])
