"""Keeps a thin client told of its choices."""

import logging

from websockets.frames import CloseCode

from solrace.choices import choices
from solrace_server.logic.race import Race
from solrace_server.net.connection import Connection

log = logging.getLogger(__name__)


class ThinSeat:
    """Asked once for each write, so a burst of moves costs one set of choices."""

    def __init__(self, connection: Connection, race: Race, n: int) -> None:
        self._connection, self._race, self._seat = connection, race, race.seats[n]
        self._mover = race.seats_at[self._seat.board].index(n)
        self._told: tuple[int, int, str] | None = None

    def news(self) -> bytes:
        race, seat, connection = self._race, self._seat, self._connection
        run = race.runs[seat.board]
        state = seat.last, run.moves, run.outcome
        if state == self._told:
            return b""
        self._told = state
        try:
            return connection.pack(choices(run, seat.last, self._mover, race.score == "moves"))
        except Exception:
            # We are in the middle of a delivery, and the others must still get theirs.
            log.exception("could not work out the choices in a race of %s", race.rules.spec)
            connection.closing = CloseCode.INTERNAL_ERROR, "The server hit an error"
            return b""
