"""For Memory."""

import math
import random
from collections.abc import Sequence
from itertools import combinations

from solrace.bots.skills import Skill
from solrace.bots.strategy import Strategy
from solrace.games.memory import Memory
from solrace.moves import Move, Position


class MemoryStrategy(Strategy):
    """Takes a pair that it remembers, or else turns a card that it does not. Memories fade."""

    rules: Memory
    tempo = 0.8
    most_visits = math.inf  # Turning the same cards again is forgetfulness, not a dead end.

    def __init__(self, rules: Memory, skill: Skill, rng: random.Random) -> None:
        super().__init__(rules, skill, rng)
        self._seen: dict[int, int] = {}

    def think(self, position: Position) -> Sequence[Move]:
        piles, showing = position.piles, self.rules.showing(position)
        self._seen = seen = {
            place: card
            for place, card in self._seen.items()
            if piles[place] and self.rng.random() >= self.skill.forgetting
        } | {place: piles[place][0] for place in sorted(showing)}
        if len(showing) == 1:
            pairs = [(place, showing[0]) for place in seen if place != showing[0]]
        else:
            pairs = list(combinations(seen, 2))
        matches = [one for one, other in pairs if self.rules.is_pair(seen[one], seen[other])]
        fresh = [place for place in self.rules.places if piles[place] and place not in seen]
        return [self.rules.notation.pick(self.rng.choice(matches or fresh))]
