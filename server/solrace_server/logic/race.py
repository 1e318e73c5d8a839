"""One deal, raced once."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from solrace.errors import IllegalMove
from solrace.games import rules_for
from solrace.moves import Move
from solrace.positions import write_position
from solrace.record import BoardRecord, Record, TimedMove
from solrace.rules import Score
from solrace.scoring import COMPLETE, Outcome, Player, Run, deal_hash, rank
from solrace.text import name_key
from solrace.view import Reveal, claim
from solrace_server.logic.deal import Deal
from solrace_server.logic.race_clock import RaceClock

ABSENCE = 60_000
"""How long a lost connection holds a place."""


class Seat(Struct):
    """A player's place in a race. In co-op several seats share a board."""

    player: Player
    team: int
    board: int
    last: int = 0
    """The number of the last move that has had its answer."""
    stance: Literal["in", "gave up", "left"] = "in"
    level: str = ""
    """Set for a built-in bot."""
    pace: int = 0
    """A built-in bot's milliseconds a move, if not its level's own."""
    absent: bool = False
    """Not connected at the start, nor since."""


class Terms(Struct, frozen=True):
    """What is fixed when a race starts."""

    id: str
    score: Score
    limit: int
    grace: int
    undo: bool
    rated: bool
    chosen: bool
    started: str


class RaceState(Struct):
    """All that changes in a race, apart from its moves."""

    deal: Deal
    """Its cards stay, but a proof or a shorter solution may arrive."""
    seats: list[Seat]
    clock: RaceClock
    stops: dict[int, tuple[Outcome, int]] = {}
    """The boards whose games ended in some other way than by a move."""
    watched: set[int] = set()
    assisted: bool = False
    challenged: bool = False
    """Its deal has since become a challenge."""
    over: int | None = None
    """The race's clock when it ended."""
    aborted: bool = False


class Race:
    def __init__(self, terms: Terms, state: RaceState) -> None:
        self.terms, self.state, self.seats, self.clock = terms, state, state.seats, state.clock
        self.id, self.score, self.difficulty = terms.id, terms.score, state.deal.difficulty
        self.undo, self.chosen = terms.undo, terms.chosen
        self.rules, self.opening = rules_for(state.deal.game), state.deal.cards.opening()
        self.hash = deal_hash(state.deal.salt, write_position(self.rules, self.opening))
        self.seat_of = {name_key(seat.player.name): n for n, seat in enumerate(self.seats)}
        self.seats_at: list[list[int]] = [[] for _ in {seat.board for seat in self.seats}]
        """The seats at each board."""
        for n, seat in enumerate(self.seats):
            self.seats_at[seat.board].append(n)
        self.runs = [self._new_run([self.seats[n] for n in seats]) for seats in self.seats_at]
        self.ends = 1000 * terms.limit or None
        """On the race's clock."""
        self.awaits_bots = False
        """The people are done, so the built-in bots need not keep to the clock."""

    def _new_run(self, seats: Sequence[Seat]) -> Run:
        players = [seat.player for seat in seats]
        return Run(self.rules, self.opening, self.undo, players, seats[0].team)

    # How things stand.

    @property
    def is_over(self) -> bool:
        return self.state.over is not None

    @property
    def rated(self) -> bool:
        return self.terms.rated and not self.state.aborted

    @property
    def people_playing(self) -> bool:
        return any(run.outcome == "playing" and _has_person(run) for run in self.runs)

    def elapsed(self, now: int) -> int:
        if self.state.over is not None:
            return self.state.over
        ms = self.clock.read(now)
        return min(ms, self.ends or ms)

    def deadline(self) -> int | None:
        return None if self.is_over else self.clock.deadline(self.ends)

    def is_in(self, key: str) -> bool:
        """Whether this player has a seat and has not withdrawn."""
        return key in self.seat_of and self.seats[self.seat_of[key]].stance == "in"

    def is_playing(self, key: str) -> bool:
        """Whether this player's game, or a teammate's, is still going."""
        if key not in self.seat_of:
            return False
        seat = self.seats[self.seat_of[key]]
        team = [run for run in self.runs if run.team == seat.team] if seat.team else []
        return any(run.outcome == "playing" for run in (self.runs[seat.board], *team))

    def has_completed(self, key: str) -> bool:
        """Whether this player saw their game through, and has no teammate still playing."""
        if key not in self.seat_of or self.is_playing(key):
            return False
        return self.runs[self.seats[self.seat_of[key]].board].outcome in COMPLETE

    # Moves.

    def play(
        self, n: int, move: Move, meant: list[int] | None, ms: int, most: int, waited: int = 0
    ) -> Sequence[Reveal]:
        """Seat `n` moves, and learns the cards that this shows; or IllegalMove says why not."""
        seat = self.seats[n]
        run = self.runs[seat.board]
        if self.clock.paused_since is not None:
            raise IllegalMove("The race is paused")
        if seat.stance == "left":
            raise IllegalMove("You have left this race")
        if self.ends and ms >= self.ends:
            raise IllegalMove("Time is up")
        if run.moves >= most:
            raise IllegalMove(f"A game has at most {most:,} moves (limits.moves_per_game)")
        if len(run.players) > 1 and meant != claim(self.rules, run.now, move):
            raise IllegalMove("A teammate's move came first")
        return self.make(n, move, ms, waited)

    def make(self, n: int, move: Move, ms: int, waited: int = 0) -> Sequence[Reveal]:
        """The part of `play` that recovery repeats, and that a built-in bot needs."""
        board = self.seats[n].board
        run = self.runs[board]
        before = run.now
        run.make(move, ms, self.seats_at[board].index(n), waited)
        if run.outcome == "won" and self.score == "time" and _has_person(run):
            grace_ends = ms + 1000 * self.terms.grace
            self.ends = min(grace_ends, self.ends or grace_ends)
        return run.reveal(before) if run.unseen else ()

    def restore_stops(self) -> None:
        """The last step of recovery, after the moves."""
        for board, (outcome, ms) in self.state.stops.items():
            self.runs[board].end(outcome, ms)

    # Everything else that happens in a race.

    def arrive(self, n: int) -> None:
        """Somebody who left a shared board plays on, if their teammates kept it going."""
        seat = self.seats[n]
        if self.runs[seat.board].outcome == "playing":
            seat.absent = False
            if seat.stance == "left":
                seat.stance = "in"

    def withdraw(self, n: int, stance: Literal["gave up", "left"], now: int) -> None:
        """A shared board plays on until all of its people have withdrawn."""
        seat = self.seats[n]
        if seat.stance != "left":
            seat.stance = stance
        seats = [self.seats[each] for each in self.seats_at[seat.board]]
        deciders = [each for each in seats if not each.player.bot] or seats
        if all(each.stance != "in" for each in deciders):
            left = all(each.stance == "left" for each in deciders)
            self.stop(seat.board, "left" if left else "gave up", self.elapsed(now))

    def stop(self, board: int, outcome: Outcome, ms: int) -> None:
        """End a game that is still going. One with no move left is stuck, unless it was left."""
        run = self.runs[board]
        if run.outcome == "playing":
            if outcome != "left" and run.status == "lost":
                outcome = "stuck"
            ms = max(ms, run.times[-1]) if run.times else ms  # A bot may be ahead of the clock.
            self.state.stops[board] = outcome, ms
            run.end(outcome, ms)

    def hold(self, since: int, brief: bool) -> None:
        """An outage is noticed a moment after it begins, and what was played meanwhile stands."""
        people = (run for run in self.runs if _has_person(run))
        played = max((run.times[-1] for run in people if run.times), default=0)
        self.clock.hold(max(since, self.clock.began + played), brief)

    def mark_watched(self) -> None:
        playing = (n for n, run in enumerate(self.runs) if run.outcome == "playing")
        self.state.watched |= {n for n in playing if _has_person(self.runs[n])}

    def advance(self, now: int, away: Mapping[str, int], countdown: int, closing: bool) -> None:
        """Resume or end the race, if that is due. `away` says since when each absent player is.

        Bots that race only each other keep to the clock, unless their room is `closing`.
        """
        if self.is_over:
            return
        # Nobody waits for an outside bot, unless there are no people.
        people = {key for key, n in self.seat_of.items() if not self.seats[n].player.bot}
        awaited = people or {key for key, n in self.seat_of.items() if not self.seats[n].level}
        gone = {key for key, since in away.items() if now >= since + ABSENCE}
        playing = {key for key in awaited - gone if self.is_in(key) and self._is_live(key)}
        self.clock.release(now, len(playing - away.keys()), len(playing), countdown)
        if not playing:
            self._withdraw_all(gone, now)
        bots = any(self.seats[n].level and self._is_live(key) for key, n in self.seat_of.items())
        self.awaits_bots = bots and not playing and (bool(people) or closing)
        out_of_time = self.elapsed(now) == self.ends and not self.awaits_bots
        if out_of_time or not (playing or bots):
            self.finish(now, gone)

    def _is_live(self, key: str) -> bool:
        return self.runs[self.seats[self.seat_of[key]].board].outcome == "playing"

    def _withdraw_all(self, keys: set[str], now: int) -> None:
        for key in keys & self.seat_of.keys():
            self.withdraw(self.seat_of[key], "left", now)

    def finish(self, now: int, gone: set[str]) -> None:
        ms = self.elapsed(now)
        self._withdraw_all(gone, now)
        for board in range(len(self.runs)):
            self.stop(board, "out of time", ms)
        self.state.over = max(ms, *(run.ms for run in self.runs))

    def abort(self, now: int) -> None:
        """End it early, and unrated. Built-in bots still finish their games."""
        self.state.aborted = True
        for board, seats in enumerate(self.seats_at):
            if not all(self.seats[n].level for n in seats):
                self.stop(board, "out of time", self.elapsed(now))

    def record(self) -> Record:
        terms, deal, boards = self.terms, self.state.deal, []
        for n, standing in enumerate(rank(self.runs, self.score, self.rated)):
            standing.watched, standing.assisted = n in self.state.watched, self.state.assisted
            standing.absent = all(self.seats[each].absent for each in self.seats_at[n])
            boards.append(BoardRecord(standing, timed_moves(self.runs[n])))
        return Record(
            id=self.id,
            started=terms.started,
            rules=self.rules,
            deal=self.opening,
            score=self.score,
            limit=terms.limit,
            undo=self.undo,
            rated=self.rated,
            chosen=self.chosen,
            seed=deal.seed,
            salt=deal.salt,
            hash=self.hash,
            solution=deal.solution,
            boards=boards,
            difficulty=self.difficulty,
        )


def timed_moves(run: Run) -> list[TimedMove]:
    movers = run.movers or bytes(len(run.log))
    return [
        TimedMove(ms, move.text, mover, run.waits.get(n, 0))
        for n, (ms, move, mover) in enumerate(zip(run.times, run.log, movers, strict=True))
    ]


def _has_person(run: Run) -> bool:
    return not all(player.bot for player in run.players)
