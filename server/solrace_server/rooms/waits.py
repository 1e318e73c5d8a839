"""Measures how long each new card takes to reach its racer, for `solrace.lag`.

A ping goes out right behind the card, so its pong comes back when the card has arrived.
"""

from solrace_server.net.connection import Connection

NOTICEABLE = 8
"""The round trip, in ms, below which measuring each card is not worth a ping."""


class Waits:
    __slots__ = ("_sent", "measured")

    def __init__(self) -> None:
        self._sent: dict[int, tuple[bytes, int]] = {}
        self.measured: dict[int, int] = {}
        """For each seat: the wait since its last move, once the pong is back."""

    def start(self, seat: int, connection: Connection, number: int, ms: int) -> None:
        """A card has been sent, in answer to the move of this number; 0 for the deal."""
        tag = number.to_bytes(4)
        self._sent[seat] = tag, ms
        connection.request_echo(tag)

    def on_echo(self, seat: int, tag: bytes, last_number: int, ms: int) -> None:
        """An echo after the racer's next move is too late: they did not wait for that card."""
        sent = self._sent.get(seat)
        if sent and sent[0] == tag == last_number.to_bytes(4):
            self.measured[seat] = ms - self._sent.pop(seat)[1]
