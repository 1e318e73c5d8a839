"""A game in play: a position, and the moves that led to it."""

import copy
from typing import Self

from solrace.errors import IllegalMove
from solrace.games import rules_for
from solrace.moves import UNDO, Move, Position
from solrace.positions import read_position, write_position
from solrace.rules import Rules, Status

# Undo replays from the last position kept, so a long game holds few and undo stays quick.
_KEEP_EVERY = 16


class Game:
    """
    >>> game = Game.deal("freecell", seed="ms-1")
    >>> game.play("t6-c")
    >>> game.moves, game.progress, game.status
    (1, 0, 'playing')
    """

    __slots__ = ("_kept", "line", "moves", "now", "rules", "undoable")

    def __init__(self, rules: Rules, opening: Position, undo: bool = True) -> None:
        self.rules = rules
        self.now = opening
        self.moves = 0
        self.line: list[Move] = []
        """The moves that still stand."""
        self.undoable = undo and rules.undoable
        self._kept = [opening]

    @classmethod
    def deal(cls, spec: str, seed: str) -> Self:
        rules = rules_for(spec)
        return cls(rules, rules.deal(seed))

    @classmethod
    def from_position(cls, text: str) -> Self:
        return cls(*read_position(text))

    def position(self) -> str:
        return write_position(self.rules, self.now)

    @property
    def opening(self) -> Position:
        return self._kept[0]

    @property
    def status(self) -> Status:
        return self.rules.status(self.now)

    @property
    def progress(self) -> int:
        return self.rules.progress(self.now)

    @property
    def points(self) -> int:
        return self.rules.points(self.now)

    def legal_moves(self) -> list[Move]:
        """Every legal move but undo."""
        return [] if self.rules.won(self.now) else list(self.rules.moves(self.now))

    def play(self, move: Move | str) -> None:
        """Make a move, or raise IllegalMove and change nothing."""
        if self.rules.won(self.now):
            raise IllegalMove("The game is won")
        self.advance(self.rules.notation.parse(str(move)))

    def advance(self, move: Move) -> None:
        """`play`, for callers that have parsed the move and know that the game is not won."""
        if move is UNDO:
            self._undo()
        else:
            rules, line = self.rules, self.line
            move = rules.check(self.now, move)
            self.now = rules.apply(self.now, move)
            line.append(move)
            if not len(line) % _KEEP_EVERY:
                self._kept.append(self.now)
        self.moves += 1

    def _undo(self) -> None:
        if not self.undoable:
            where = "this race" if self.rules.undoable else self.rules.title
            raise IllegalMove(f"There is no undo in {where}")
        if not self.line:
            raise IllegalMove("There is no move to undo")
        self.line.pop()
        last = len(self.line) // _KEEP_EVERY
        del self._kept[last + 1 :]
        self.now = self._kept[last]
        for move in self.line[last * _KEEP_EVERY :]:
            self.now = self.rules.apply(self.now, move)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.line, twin._kept = self.line.copy(), self._kept.copy()
        return twin
