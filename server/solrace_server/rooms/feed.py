"""One live race: moves come in, and each connection is told what it may know of them.

This is the server's hot path.
"""

from collections.abc import Callable, Mapping, Sequence

from solrace import broadcast as news
from solrace import protocol as p
from solrace.errors import IllegalMove
from solrace.scoring import Standing
from solrace_server.logic.race import Race
from solrace_server.net.connection import Connection, broadcast
from solrace_server.rooms.standings import StandingsNews
from solrace_server.store.journal import Journal


class Feed:
    __slots__ = (
        *("_clock_told", "_done", "_journal", "_news", "_request_tick", "_shown"),
        *("race", "seat_of", "with_boards", "without_boards"),
    )

    def __init__(self, race: Race, journal: Journal, request_tick: Callable[[int], None]) -> None:
        self.race, self._journal, self._request_tick = race, journal, request_tick
        self.seat_of: dict[Connection, int] = {}
        # Everybody is in one of these two, which are dicts for their order.
        self.without_boards: dict[Connection, None] = {}
        self.with_boards: dict[Connection, None] = {}
        self._news = StandingsNews(len(race.seats))
        self._shown = [run.now for run in race.runs]
        self._done = {n for n, run in enumerate(race.runs) if run.outcome != "playing"}
        self._clock_told = self._clock_state()

    def step(self, connection: Connection, step: p.Step, now: int) -> bool:
        """Judge a move. True if it ended its board's game."""
        race, n = self.race, self.seat_of.get(connection)
        if n is None:
            raise p.Rejected("not_allowed", "You have no seat in this race")
        number, text, meant = step
        seat = race.seats[n]
        if number != seat.last + 1:
            raise p.Rejected("bad_request", f"Your next move is number {seat.last + 1}")
        seat.last, ms = number, now - race.state.began
        try:
            move = race.rules.notation.parse(text[:40])
            reveals = race.play(n, move, meant, ms, connection.limits.moves_per_game)
        except IllegalMove as refusal:
            connection.send(p.Refused(number, str(refusal)))
            return False
        self._journal.moves.append((race.id, n, number, move.text, ms))

        board, runs = seat.board, race.runs
        riding = self._news.to_ride(n, board, ms)
        rows = [news.score_row(other, runs[other]) for other in riding] if riding else ()
        update = (number, rows, reveals) if reveals else (number, rows) if rows else (number,)
        connection.post(connection.pack(update))
        if not self._news.changed:
            self._request_tick(now)
        self._news.note(board)

        run = runs[board]
        if len(run.players) > 1:
            mates = (c for c, m in self.seat_of.items() if m != n and race.seats[m].board == board)
            broadcast(mates, p.Played(seat.player.name, move.text, reveals))
        return run.outcome != "playing"

    def tick(self) -> None:
        changed, runs, seats = self._news.changed, self.race.runs, self.race.seats
        if not changed:
            return
        seat_of, is_behind = self.seat_of.get, self._news.is_behind
        behind = [
            connection
            for connection in self.without_boards
            if (n := seat_of(connection)) is None or is_behind(n, seats[n].board)
        ]
        if behind:
            broadcast(behind, (0, [news.score_row(n, runs[n]) for n in changed]))
        if self.with_boards:
            shown = self._shown
            rows = [news.board_row(n, runs[n], shown[n]) for n in changed]
            broadcast(self.with_boards, (0, rows))
            for n in changed:
                shown[n] = runs[n].now
        changed.clear()

    def add(
        self, seats: Mapping[Connection, int | None], ghosts: Sequence[Standing], now: int
    ) -> None:
        """Bring newcomers up to date, apart from the other boards."""
        race = self.race
        broadcast(seats, news.announce(race, race.runs, ghosts))
        broadcast(seats, self._clock(now))
        for connection, n in seats.items():
            self.without_boards[connection] = None
            if n is not None:
                self.seat_of[connection] = n
                seat = race.seats[n]
                run = race.runs[seat.board]
                (piles, stage), line = run.story()
                told = [*map(list, piles)], stage, [*map(str, line)]
                connection.send(p.Seat(seat.board, seat.last, *told, run.moves))

    def show_boards(self, connections: list[Connection]) -> None:
        if not self.with_boards:
            self._shown = [run.now for run in self.race.runs]
        broadcast(connections, news.boards(self.race.rules, self._shown))
        for connection in connections:
            del self.without_boards[connection]
            self.with_boards[connection] = None

    def remove(self, connection: Connection) -> None:
        self.without_boards.pop(connection, None)
        self.with_boards.pop(connection, None)
        self.seat_of.pop(connection, None)

    def publish(self, now: int) -> bool:
        """Tell everybody of games that have ended and of changes to the clock. True if any."""
        runs = enumerate(self.race.runs)
        ended = [(n, run) for n, run in runs if run.outcome != "playing" and n not in self._done]
        if not ended and self._clock_told == self._clock_state():
            return False
        self.tick()
        everybody = [*self.without_boards, *self.with_boards]
        for n, run in ended:
            self._done.add(n)
            broadcast(everybody, p.Done(n, run.outcome, run.ms))
        if self._clock_told != self._clock_state():
            self._clock_told = self._clock_state()
            broadcast(everybody, self._clock(now))
        return True

    def _clock_state(self) -> tuple[int | None, bool]:
        return self.race.ends, self.race.state.paused_since is not None or self.race.is_over

    def _clock(self, now: int) -> p.Clock:
        return p.Clock(self.race.clock(now), *self._clock_state())
