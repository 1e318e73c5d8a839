"""For Poker Squares and Cribbage Squares."""

from collections.abc import Sequence

from solrace.cards import rank, suit
from solrace.games.squares import Squares
from solrace.moves import Move, Position
from solrace_client.bots.minds.knowledge import unseen
from solrace_client.bots.minds.mind import Mind

HOPE = [4, 1]


class Arranger(Mind):
    """Puts each card where it adds most to what its row and column may come to score."""

    rules: Squares
    tempo = 2.5

    def think(self, position: Position) -> Sequence[Move]:
        rules, piles = self.rules, position.piles
        pool, card = unseen(rules, position), piles[0][-1:]
        gains = dict.fromkeys(rules.places, 0.0)
        for line in rules.lines:
            hand = b"".join(piles[line])
            if b"" in piles[line]:
                column = line.step is not None
                gain = self._prospect(hand + card, pool, column) - self._prospect(
                    hand, pool, column
                )
                for place in range(len(piles))[line]:
                    gains[place] += gain
        return [max(rules.moves(position), key=lambda move: gains[move.target])]

    def _prospect(self, hand: bytes, pool: list[int], column: bool) -> float:
        """The mean score of a line, over guesses at the cards that will complete it."""
        rules = self.rules
        missing = len(rules.keys) - len(hand)
        trait = suit if column else rank
        wanted = set(map(trait, hand))
        pool = pool + [card for card in pool if trait(card) in wanted] * HOPE[not column]
        guesses = 4 + 8 * self.level.guesses
        size = missing + rules.spare
        cards = bytes(self.rng.choices(pool, k=guesses * size))
        fills = (cards[n * size : (n + 1) * size] for n in range(guesses))
        return sum(rules.score_line(hand + f[:missing], f[missing:])[1] for f in fills) / guesses
