"""For games of taking cards away, where no move can be reversed: Golf, Pyramid, Black Hole."""

from collections.abc import Sequence

from solrace.bots.knowledge import guess
from solrace.bots.strategy import Strategy
from solrace.moves import DRAW, Move, Position

_HORIZON = 150
"""Imagined games stop here, in case the stock turns for ever."""
_SHARE = 0.15
"""No more guesses are made once a choice has taken this part of the effort left."""


class MonteCarloStrategy(Strategy):
    """Guesses the unknown cards, and plays each choice out to the end."""

    def think(self, position: Position) -> Sequence[Move]:
        rules = self.rules
        plays = self._plays(position)
        # A pass spent learning the stock is worth more than a pass played blind.
        scouts = self.skill.studies and rules.passes != 1 and position.stage == 1
        if not plays or ((scouts or self.overlooks()) and not rules.why_no_draw(position)):
            return [DRAW]
        self.rng.shuffle(plays)
        if len(plays) == 1:
            return plays
        progress = dict.fromkeys(plays, 0)
        floor = self.effort_left * (1 - _SHARE)
        for _ in range(self.skill.guesses):
            if self.effort_left <= floor:
                break
            guessed = guess(rules, position, self.rng)
            for move in plays:
                progress[move] += self._play_out(rules.apply(guessed, move))
        return [max(plays, key=progress.__getitem__)]

    def _plays(self, position: Position) -> list[Move]:
        return [move for move in self.rules.moves(position) if move is not DRAW]

    def _play_out(self, position: Position) -> int:
        rules = self.rules
        for _ in range(_HORIZON):
            if rules.won(position):
                return rules.goal + rules.goal // 4
            plays = self._plays(position)
            self.effort_left -= 2 + len(plays)
            if not plays and rules.why_no_draw(position):
                break
            position = rules.apply(position, self.rng.choice(plays) if plays else DRAW)
        return rules.progress(position)
