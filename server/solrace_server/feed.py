"""One race on the air: moves come in, and each connection is told what it may know of them.

This is the server's hot path. Sending costs far more than the rules do, so standings ride on
acknowledgements where they can, and otherwise go once a tick to those who lack them.
"""

from collections.abc import Callable, Iterable

from solrace import broadcast as news
from solrace import protocol as p
from solrace.errors import IllegalMove
from solrace.scoring import Standing
from solrace_server.courier import Courier
from solrace_server.gateway.link import Link, broadcast
from solrace_server.logic.race import Race
from solrace_server.store.journal import Journal

_FOLD_AFTER = 50
"""A racer who moves more often than this, in milliseconds, gets the standings on the tick alone."""


class Feed:
    __slots__ = (
        *("_clock_told", "_count", "_courier", "_done", "_journal", "_moved", "_shown", "_tick"),
        *("race", "scorers", "seated", "viewers"),
    )

    def __init__(
        self, race: Race, journal: Journal, courier: Courier, tick: Callable[[], None]
    ) -> None:
        self.race, self._journal, self._courier, self._tick = race, journal, courier, tick
        self.seated: dict[int, Link] = {}
        # Everybody is in one of these two, which are dicts for their order.
        self.scorers: dict[Link, None] = {}
        self.viewers: dict[Link, None] = {}
        self._count = 0
        self._moved: dict[int, int] = {}
        """The boards that have changed since the last tick, with the count at their last move."""
        self._shown = [run.now for run in race.runs]
        self._done = {n for n, run in enumerate(race.runs) if run.outcome != "playing"}
        self._clock_told = self._clock_state()

    def step(self, link: Link, step: p.Step, now: int) -> bool:
        """Judge a move. True if it ended its board's game."""
        race, n = self.race, link.seat
        if n is None:
            raise p.Rejected("not_allowed", "You have no seat in this race")
        number, text, meant = step
        seat = race.seats[n]
        if number != seat.last + 1:
            raise p.Rejected("bad_request", f"Your next move is number {seat.last + 1}")
        seat.last, ms = number, now - race.terms.began
        try:
            move = race.rules.notation.parse(text[:40])
            reveals = race.play(n, move, meant, ms, link.limits.moves_per_game)
        except IllegalMove as refusal:
            link.send(p.Refused(number, str(refusal)))
            return False
        self._journal.moves.append((race.id, n, number, move.text, ms))

        board, moved = seat.board, self._moved
        rows: list[object] = []
        if not moved:
            self._courier.tick_later(self._tick, now)
        elif ms - link.moved_at >= _FOLD_AFTER:
            for other, count in moved.items():
                if count > link.heard and other != board:
                    rows.append(news.score_row(other, race.runs[other]))
            link.heard = self._count
        link.moved_at = ms
        moved[board] = self._count = self._count + 1
        update = (number, rows, reveals) if reveals else (number, rows) if rows else (number,)
        link.post(link.pack(update))

        run = race.runs[board]
        if len(run.players) > 1:
            mates = (self.seated.get(mate) for mate in race.crews[board] if mate != n)
            broadcast(filter(None, mates), p.Played(seat.player.name, move.text, reveals))
        return run.outcome != "playing"

    def tick(self) -> None:
        moved, race = self._moved, self.race
        if not moved:
            return
        runs, seats = race.runs, race.seats
        # A racer lacks nothing if the only board to move since they last heard is their own.
        *_, second, newest = 0, *sorted(moved.values())
        behind = [
            link
            for link in self.scorers
            if link.seat is None
            or link.heard < (second if moved.get(seats[link.seat].board) == newest else newest)
        ]
        if behind:
            broadcast(behind, (0, [news.score_row(n, runs[n]) for n in moved]))
        if self.viewers:
            shown = self._shown
            broadcast(self.viewers, (0, [news.board_row(n, runs[n], shown[n]) for n in moved]))
            for n in moved:
                shown[n] = runs[n].now
        moved.clear()

    def add(self, links: Iterable[Link], ghosts: list[Standing], now: int) -> None:
        """Bring newcomers up to date, short of the other boards."""
        race, links = self.race, list(links)
        broadcast(links, news.announce(race, race.runs, ghosts))
        broadcast(links, self._clock(now))
        for link in links:
            self.scorers[link] = None
            link.heard, link.moved_at = self._count, 0
            if link.seat is not None:
                self.seated[link.seat] = link
                seat = race.seats[link.seat]
                run = race.runs[seat.board]
                (piles, stage), line = run.story()
                told = [*map(list, piles)], stage, [*map(str, line)]
                link.send(p.Seat(seat.board, seat.last, *told, run.moves))

    def show_boards(self, links: list[Link]) -> None:
        if not self.viewers:
            self._shown = [run.now for run in self.race.runs]
        broadcast(links, news.boards(self.race.rules, self._shown))
        for link in links:
            del self.scorers[link]
            self.viewers[link] = None

    def remove(self, link: Link) -> None:
        self.scorers.pop(link, None)
        self.viewers.pop(link, None)
        if link.seat is not None:
            self.seated.pop(link.seat, None)

    def publish(self, now: int) -> bool:
        """Tell everybody of games that have ended and of changes to the clock. True if any."""
        runs = enumerate(self.race.runs)
        ended = [(n, run) for n, run in runs if run.outcome != "playing" and n not in self._done]
        if not ended and self._clock_told == self._clock_state():
            return False
        self.tick()
        everybody = [*self.scorers, *self.viewers]
        for n, run in ended:
            self._done.add(n)
            broadcast(everybody, p.Done(n, run.outcome, run.ms))
        if self._clock_told != self._clock_state():
            self._clock_told = self._clock_state()
            broadcast(everybody, self._clock(now))
        return True

    def _clock_state(self) -> tuple[int | None, bool]:
        terms = self.race.terms
        return self.race.ends, terms.paused_since is not None or terms.over is not None

    def _clock(self, now: int) -> p.Clock:
        return p.Clock(self.race.clock(now), *self._clock_state())
