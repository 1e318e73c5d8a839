"""Making moves on a board, with those that the client adds by itself."""

from collections.abc import Callable, Sequence
from typing import Protocol

from solrace.assist import finishing_line, safe_move
from solrace.moves import UNDO, Move, Position
from solrace.rules import Rules


class Board(Protocol):
    """What the controls play on."""

    @property
    def rules(self) -> Rules: ...

    @property
    def position(self) -> Position:
        """As the player sees it."""

    @property
    def waiting(self) -> bool:
        """Whether a card is on its way from the server."""

    def play(self, move: Move) -> object:
        """Make a move, or raise IllegalMove with the reason."""


class Autoplay:
    """A player's move and those that follow from it are one step, which one undo takes back."""

    def __init__(self, board: Board, by_moves: bool, known: Callable[[], Position] | None) -> None:
        self._board, self._by_moves = board, by_moves
        self._known = known or (lambda: board.position)
        self._inside_steps: set[Position] = set()
        """Positions that the client moved on from by itself. A count of moves would go wrong
        after a refusal, a teammate's move or a lost connection."""

    def play(self, move: Move) -> None:
        before = self._board.position
        self._board.play(move)
        self._inside_steps.discard(before)

    def follow_up(self, send_safe_cards: bool) -> bool:
        """Make the next moves that need no asking, and say whether there were any."""
        board = self._board
        moves = finishing_line(board.rules, self._known(), self._by_moves)
        if send_safe_cards and not moves and (move := safe_move(board.rules, board.position)):
            moves = [move]
        for move in moves:
            before = board.position
            board.play(move)
            self._inside_steps.add(before)
        return bool(moves)

    def undo(self) -> None:
        self._board.play(UNDO)
        while self._board.position in self._inside_steps:
            self._board.play(UNDO)

    def redo(self, undone: Sequence[Move]) -> None:
        """Make a whole step again. `undone` has the moves that were taken back, the next last."""
        for move in undone[::-1]:
            self._board.play(move)
            if self._board.position not in self._inside_steps:
                return
