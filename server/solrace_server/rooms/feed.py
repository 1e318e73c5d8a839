"""One live race: moves come in, and each connection is told what it may know of them.

This is the server's hot path.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from solrace import broadcast as news
from solrace import protocol as p
from solrace.choices import guide
from solrace.errors import IllegalMove
from solrace.moves import Move
from solrace.pointing import read_move
from solrace.scoring import Standing
from solrace.view import Reveal
from solrace_server.logic.race import Race
from solrace_server.net.connection import Connection, broadcast
from solrace_server.rooms.choices import ThinSeat
from solrace_server.rooms.waits import NOTICEABLE, Waits
from solrace_server.store.journal_buffer import JournalBuffer

_MOST_DEFERRED = 1000


class Feed:
    __slots__ = (
        *("_by_moves", "_clock_told", "_deferred", "_done", "_journal", "_moved", "_progressed"),
        *("_racing", "_request_tick", "_shown", "_waits", "_with_boards", "_with_scores"),
        *("race", "seat_of"),
    )

    def __init__(
        self, race: Race, journal: JournalBuffer, request_tick: Callable[[int], None]
    ) -> None:
        self.race, self._journal, self._request_tick = race, journal, request_tick
        self.seat_of: dict[Connection, int] = {}
        # Everybody is in one of these three, which are dicts for their order.
        self._racing: dict[Connection, int] = {}
        """Their screens show a rival's progress, and the count of moves only if that is scored."""
        self._with_scores: dict[Connection, None] = {}
        self._with_boards: dict[Connection, None] = {}
        self._moved: dict[int, None] = {}
        """The boards that the next tick tells of."""
        self._progressed: dict[int, None] = {}
        """Those of them that racers are told of too."""
        self._waits = Waits()
        self._by_moves = race.score == "moves"
        self._deferred: dict[Connection, list[p.Step]] = {}
        self._shown = [run.now for run in race.runs]
        self._done = {n for n, run in enumerate(race.runs) if run.outcome != "playing"}
        self._clock_told = self._clock_state()

    # Moves.

    def step(self, connection: Connection, step: p.Step, now: int) -> bool:
        """Judge a move. True if it ended its board's game."""
        race, n = self.race, self.seat_of.get(connection)
        if n is None:
            raise p.Rejected("not_allowed", "You have no seat in this race")
        if race.clock.held and not race.is_over:
            return self._defer(connection, step)
        number, text, meant = step
        seat = race.seats[n]
        if number != seat.last + 1:
            raise p.Rejected("bad_request", f"Your next move is number {seat.last + 1}")
        seat.last, ms, board = number, now - race.clock.began, seat.board
        run, waited = race.runs[board], self._waits.measured.pop(n, 0)
        level = run.level
        try:
            text = text[:40]
            move = read_move(run, text) if connection.thin else race.rules.notation.parse(text)
            reveals = race.play(n, move, meant, ms, connection.limits.moves_per_game, waited)
        except IllegalMove as refusal:
            connection.send(p.Refused(number, str(refusal)))
            return False
        self._journal.moves.append((race.id, n, number, move.text, ms, waited))

        connection.post(connection.pack((number, (), reveals) if reveals else (number,)))
        if len(run.players) > 1:
            self._tell_teammates(n, move, reveals)
        elif reveals and connection.ping >= NOTICEABLE:
            self._waits.start(n, connection, number, ms)
        self._note(board, run.level != level, now)
        return run.outcome != "playing"

    def bot_move(self, n: int, text: str, ms: int, now: int) -> bool:
        """True if it ended its board's game."""
        race, board = self.race, self.race.seats[n].board
        run, move = race.runs[board], race.rules.notation.parse(text)
        level, ms = run.level, max(ms, run.times[-1] if run.times else 0)
        self._tell_teammates(n, move, race.make(n, move, ms))
        self._journal.moves.append((race.id, n, 0, text, ms))
        self._note(board, run.level != level, now)
        return run.outcome != "playing"

    def on_echo(self, connection: Connection, tag: bytes, now: int) -> None:
        if (n := self._racing.get(connection)) is not None:
            self._waits.on_echo(n, tag, self.race.seats[n].last, self.race.clock.read(now))

    def _defer(self, connection: Connection, step: p.Step) -> bool:
        """A move made during an outage is answered once the clock runs again."""
        steps = self._deferred.setdefault(connection, [])
        if len(steps) >= _MOST_DEFERRED:
            raise p.Rejected("limit", "The race is held; wait until its clock runs again")
        steps.append(step)
        return False

    def answer_deferred(self, now: int) -> bool:
        """True if there were any to answer."""
        if not self._deferred or (self.race.clock.held and not self.race.is_over):
            return False
        deferred, self._deferred = self._deferred, {}
        for connection, steps in deferred.items():
            for step in steps:
                try:
                    self.step(connection, step, now)
                except p.Rejected as error:
                    connection.send(p.Problem(error.code, str(error), "step"))
        return True

    def _tell_teammates(self, n: int, move: Move, reveals: Sequence[Reveal]) -> None:
        seats = self.race.seats
        mates = (c for c, m in self.seat_of.items() if m != n and seats[m].board == seats[n].board)
        broadcast(mates, p.Played(seats[n].player.name, move.text, reveals))

    # Standings and boards.

    def _note(self, board: int, progressed: bool, now: int) -> None:
        if progressed or self._by_moves:
            self._progressed[board] = None
        elif not (self._with_boards or self._with_scores):
            return
        if not self._moved:
            self._request_tick(now)
        self._moved[board] = None

    def tick(self) -> None:
        moved, changed = self._moved, self._progressed
        runs, seats, shown = self.race.runs, self.race.seats, self._shown
        if changed:
            # A racer needs no news of their own board.
            racers = (c for c, n in self._racing.items() if changed.keys() != {seats[n].board})
            broadcast(racers, (0, self._score_rows(changed)))
            changed.clear()
        if moved and self._with_scores:
            broadcast(self._with_scores, (0, self._score_rows(moved)))
        if moved and self._with_boards:
            broadcast(self._with_boards, (0, [news.board_row(n, runs[n], shown[n]) for n in moved]))
            for n in moved:
                shown[n] = runs[n].now
        moved.clear()

    def _score_rows(self, boards: Iterable[int]) -> list[object]:
        return [news.score_row(n, self.race.runs[n]) for n in boards]

    # Coming and going.

    def add(
        self, seats: Mapping[Connection, int | None], ghosts: Sequence[Standing], now: int
    ) -> None:
        """Bring newcomers up to date, apart from the other boards."""
        race = self.race
        broadcast(seats, news.announce(race, race.runs, ghosts))
        broadcast(seats, self._clock(now))
        for connection, n in seats.items():
            connection.trailer = None
            if n is not None:
                self._seat(connection, n, now)
            if connection not in self._racing:
                self._with_scores[connection] = None

    def _seat(self, connection: Connection, n: int, now: int) -> None:
        seat = self.race.seats[n]
        run = self.race.runs[seat.board]
        (piles, stage), line = run.story()
        told = [*map(list, piles)], stage, [*map(str, line)]
        connection.send(p.Seat(seat.board, seat.last, *told, run.moves))
        if connection.thin:
            connection.send(guide(run.rules))
            connection.trailer = ThinSeat(connection, self.race, n).news
        self.seat_of[connection] = n
        if run.outcome == "playing":
            self._racing[connection] = n
            if not seat.last and len(run.players) == 1 and connection.ping >= NOTICEABLE:
                self._waits.start(n, connection, 0, self.race.clock.read(now))

    def without_boards(self) -> list[Connection]:
        return list(self._with_scores)

    def has_boards(self, connection: Connection) -> bool:
        return connection in self._with_boards

    def show_boards(self, connections: list[Connection]) -> None:
        if not self._with_boards:
            self._shown = [run.now for run in self.race.runs]
        broadcast(connections, news.boards(self.race.rules, self._shown))
        for connection in connections:
            del self._with_scores[connection]
            self._with_boards[connection] = None

    def remove(self, connection: Connection) -> None:
        for group in self._racing, self._with_scores, self._with_boards:
            group.pop(connection, None)
        self.seat_of.pop(connection, None)
        self._deferred.pop(connection, None)
        connection.trailer = None

    # The ends of games, and the clock.

    def publish(self, now: int) -> bool:
        """Tell everybody of games that have ended and of changes to the clock. True if any."""
        runs = self.race.runs
        ended = [
            n for n, run in enumerate(runs) if run.outcome != "playing" and n not in self._done
        ]
        if not ended and self._clock_told == self._clock_state():
            return False
        self.tick()
        self._done.update(ended)
        finished = [c for c, n in self._racing.items() if self.race.seats[n].board in self._done]
        broadcast(finished, (0, self._score_rows(range(len(runs)))))
        for connection in finished:
            del self._racing[connection]
            self._with_scores[connection] = None
        everybody = [*self._racing, *self._with_scores, *self._with_boards]
        for n in ended:
            broadcast(everybody, p.Done(n, runs[n].outcome, runs[n].ms, runs[n].allowance))
        if self._clock_told != self._clock_state():
            self._clock_told = self._clock_state()
            broadcast(everybody, self._clock(now))
        return True

    def _clock_state(self) -> tuple[int | None, bool, bool, int | None]:
        race, clock = self.race, self.race.clock
        if race.is_over:
            return race.ends, True, False, None
        return race.ends, clock.paused_since is not None, clock.held, clock.resumes

    def _clock(self, now: int) -> p.Clock:
        ends, stopped, held, resumes = self._clock_state()
        wait = None if resumes is None else max(0, resumes - now)
        return p.Clock(self.race.elapsed(now), ends, stopped, held, wait)
