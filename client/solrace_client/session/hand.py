"""The racer's own board: every move shows at once, and the server's answer follows."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate

from solrace.errors import IllegalMove
from solrace.moves import UNDO, Move, Position
from solrace.protocol import Seat, Step
from solrace.rules import Rules, Status
from solrace.view import Mirror, Reveal, claim, visible


class Hand:
    """Keeps two boards: the one that the server has confirmed, and that with our moves on it."""

    def __init__(
        self, rules: Rules, seat: Seat, undo: bool, shared: bool, send: Callable[[Step], None]
    ) -> None:
        self.rules, self.board = rules, seat.board
        self.closed = ""
        """Why no move can be made now: the race is paused, say, or this game is over."""
        self.waiting = False
        """Whether a card that we have not seen before is on its way."""
        self.undone: list[Move] = []
        """The moves that could be made again, the next one last."""
        self._undo, self._shared, self._send = undo, shared, send
        self._pending: deque[Step] = deque()
        self._numbered = seat.last
        self.resume(seat)

    @property
    def position(self) -> Position:
        """The board as it looks: face-down cards are blank, even those seen before."""
        return visible(self._predicted.now)

    @property
    def known(self) -> Position:
        """`position`, with those of its face-down cards that we have seen."""
        return self._predicted.now

    @property
    def path(self) -> list[Position]:
        """The positions that led to `known`, without those that were undone."""
        board = self._predicted
        return [*accumulate(board.line, self.rules.apply, initial=board.opening)]

    @property
    def status(self) -> Status:
        return "playing" if self.waiting else self._predicted.status

    @property
    def moves(self) -> int:
        return self._predicted.moves

    @property
    def can_undo(self) -> bool:
        return self._predicted.undoable and bool(self._predicted.line)

    @property
    def settled(self) -> bool:
        """Whether every move has had its answer."""
        return not self._pending

    def legal_moves(self) -> list[Move]:
        return [] if self.waiting or self.closed else self._predicted.legal_moves()

    def play(self, move: Move | str) -> None:
        """Make a move and send it, or raise IllegalMove."""
        if self.closed or self.waiting:
            raise IllegalMove(self.closed or "A card is still on its way")
        parsed = self.rules.notation.parse(str(move))
        meant = claim(self.rules, self._predicted.now, parsed) if self._shared else None
        last = self._predicted.line[-1:]
        self._predict(parsed)
        if parsed is UNDO:
            self.undone += last
        elif self.undone[-1:] == self._predicted.line[-1:]:
            self.undone.pop()
        else:
            self.undone.clear()
        self._submit(parsed.text, meant)

    # What the server says.

    def resume(self, seat: Seat) -> None:
        """Start afresh from the server's board, and send again the moves that never reached it."""
        self.confirmed = Mirror(
            self.rules, Position(tuple(map(bytes, seat.piles)), seat.stage), self._undo
        )
        for move in seat.line:
            self.confirmed.play(move)
        self.confirmed.moves = seat.moves
        unsent = [step for step in self._pending if step.number > seat.last]
        if unsent and unsent[0].number != seat.last + 1 and not self._shared:
            unsent = []  # They were made on a board that the server does not have.
        self._pending.clear()
        self._numbered = seat.last
        for step in unsent:
            self._submit(step.move, step.claim)
        self._rebuild()

    def accept(self, reveals: Sequence[Reveal]) -> None:
        self.confirmed.learn(reveals)
        self.confirmed.play(self._pending.popleft().move)
        if reveals or self._shared:
            self._rebuild()

    def refuse(self) -> None:
        self._pending.popleft()
        self.undone.clear()
        self._rebuild()

    def follow(self, move: str, reveals: Sequence[Reveal]) -> None:
        """A teammate's move, which the server took before any of ours that are pending."""
        self.confirmed.learn(reveals)
        self.confirmed.play(move)
        self._rebuild()

    def _submit(self, move: str, meant: list[int] | None) -> None:
        self._numbered += 1
        self._pending.append(Step(self._numbered, move, meant))
        self._send(self._pending[-1])

    def _predict(self, move: Move) -> None:
        blanks = self._predicted.blanks
        self._predicted.play(move)
        self.waiting = self._predicted.blanks < blanks

    def _rebuild(self) -> None:
        self._predicted, self.waiting = self.confirmed.copy(), False
        for step in self._pending:
            move = self.rules.notation.parse(step.move)
            if self.waiting:
                break
            if not self._shared or step.claim == claim(self.rules, self._predicted.now, move):
                with suppress(IllegalMove):  # The server's refusal will say why.
                    self._predict(move)
