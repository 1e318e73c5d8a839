"""Which boards have changed since the last tick, and which racers have heard of that already.

A write costs far more than a move. So changes ride on a racer's acknowledgement, which is going
out anyway, and the tick then skips that racer.
"""

from collections.abc import Sequence

_RIDE_AFTER = 50
"""A racer who moves more often than this, in milliseconds, gets the standings on the tick alone."""


class StandingsNews:
    __slots__ = ("_count", "_heard", "_moved_at", "changed")

    def __init__(self, seats: int) -> None:
        self.changed: dict[int, int] = {}
        """The boards that have changed, each with the count of changes at its latest."""
        self._count = 0
        self._heard, self._moved_at = [0] * seats, [0] * seats

    def note(self, board: int) -> None:
        self.changed[board] = self._count = self._count + 1

    def to_ride(self, seat: int, own_board: int, ms: int) -> Sequence[int]:
        """The boards to tell of with this seat's acknowledgement. It has then heard of them."""
        pause, self._moved_at[seat] = ms - self._moved_at[seat], ms
        if pause < _RIDE_AFTER:
            return ()
        heard, self._heard[seat] = self._heard[seat], self._count
        return [n for n, count in self.changed.items() if count > heard and n != own_board]

    def is_behind(self, seat: int, own_board: int) -> bool:
        heard = self._heard[seat]
        return any(count > heard and n != own_board for n, count in self.changed.items())
