"""One deal, raced once."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from solrace.errors import IllegalMove
from solrace.games import rules_for
from solrace.moves import Move
from solrace.positions import write_position
from solrace.protocol import Proof
from solrace.record import BoardRecord, Record, TimedMove
from solrace.rules import Score
from solrace.scoring import Outcome, Player, Run, deal_hash, rank
from solrace.text import name_key
from solrace.view import Reveal, claim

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


class Terms(Struct, frozen=True):
    """What is fixed when a race starts."""

    id: str
    game: str
    seed: str
    salt: str
    score: Score
    limit: int
    grace: int
    undo: bool
    rated: bool
    chosen: bool
    started: str


class RaceState(Struct):
    """All that changes in a race, apart from its moves."""

    seats: list[Seat]
    began: int
    """On the server's clock, and moved on by the length of each pause."""
    proof: Proof = "unproven"
    solution: list[str] = []
    paused_since: int | None = None
    was_paused: bool = False
    stops: dict[int, tuple[Outcome, int]] = {}
    """The boards whose games ended in some other way than by a move."""
    over: int | None = None
    """The race's clock when it ended."""
    aborted: bool = False


class Race:
    def __init__(self, terms: Terms, state: RaceState) -> None:
        self.terms, self.state, self.seats = terms, state, state.seats
        self.id, self.score = terms.id, terms.score
        self.undo, self.chosen = terms.undo, terms.chosen
        self.rules = rules_for(terms.game)
        self.deal = self.rules.deal(terms.seed)
        self.hash = deal_hash(terms.salt, write_position(self.rules, self.deal))
        self.seat_of = {name_key(seat.player.name): n for n, seat in enumerate(self.seats)}
        self.seats_at: list[list[int]] = [[] for _ in {seat.board for seat in self.seats}]
        """The seats at each board."""
        for n, seat in enumerate(self.seats):
            self.seats_at[seat.board].append(n)
        self.runs = [self._new_run([self.seats[n] for n in seats]) for seats in self.seats_at]
        self.ends = 1000 * terms.limit or None
        """On the race's clock."""

    @property
    def is_over(self) -> bool:
        return self.state.over is not None

    @property
    def rated(self) -> bool:
        return self.terms.rated and not self.state.aborted

    def _new_run(self, seats: Sequence[Seat]) -> Run:
        players = [seat.player for seat in seats]
        return Run(self.rules, self.deal, self.undo, players, seats[0].team)

    def clock(self, now: int) -> int:
        state = self.state
        if state.over is not None:
            return state.over
        ms = (now if state.paused_since is None else state.paused_since) - state.began
        return min(ms, self.ends or ms)

    # Moves.

    def play(
        self, n: int, move: Move, meant: list[int] | None, ms: int, most: int
    ) -> Sequence[Reveal]:
        """Seat `n` moves, and learns the cards that this shows; or IllegalMove says why not."""
        seat = self.seats[n]
        run = self.runs[seat.board]
        if self.state.paused_since is not None:
            raise IllegalMove("The race is paused")
        if seat.stance == "left":
            raise IllegalMove("You have left this race")
        if self.ends and ms >= self.ends:
            raise IllegalMove("Time is up")
        if run.moves >= most:
            raise IllegalMove(f"A game has at most {most:,} moves (limits.moves_per_game)")
        if len(run.players) > 1 and meant != claim(self.rules, run.now, move):
            raise IllegalMove("A teammate's move came first")
        return self.replay(n, move, ms)

    def replay(self, n: int, move: Move, ms: int) -> Sequence[Reveal]:
        """The part of `play` that recovery repeats."""
        board = self.seats[n].board
        run = self.runs[board]
        before = run.now
        run.make(move, ms, self.seats_at[board].index(n))
        if run.outcome == "won" and self.score == "time" and _has_person(run):
            grace_ends = ms + 1000 * self.terms.grace
            self.ends = min(grace_ends, self.ends or grace_ends)
        return run.reveal(before) if run.unseen else ()

    def restore_stops(self) -> None:
        """The last step of recovery, after the moves."""
        for board, (outcome, ms) in self.state.stops.items():
            self.runs[board].end(outcome, ms)

    # Everything else that happens in a race.

    def withdraw(self, n: int, stance: Literal["gave up", "left"], now: int) -> None:
        """A shared board plays on until all of its people have withdrawn."""
        seat = self.seats[n]
        run = self.runs[seat.board]
        if seat.stance != "left":
            seat.stance = stance
        seats = [self.seats[each] for each in self.seats_at[seat.board]]
        deciders = [each for each in seats if not each.player.bot] or seats
        if run.outcome == "playing" and all(each.stance != "in" for each in deciders):
            left = all(each.stance == "left" for each in deciders)
            outcome: Outcome = "left" if left else "stuck" if run.status == "lost" else "gave up"
            self._stop(seat.board, outcome, self.clock(now))

    def pause(self, paused: bool, now: int) -> None:
        state = self.state
        if paused and state.paused_since is None:
            state.paused_since, state.was_paused = now, True
        elif not paused and state.paused_since is not None:
            state.began += now - state.paused_since
            state.paused_since = None

    def advance(self, now: int, away: Mapping[str, int]) -> None:
        """End the race if it is due to end. `away` says since when each absent player has been."""
        if self.is_over:
            return
        ms = self.clock(now)
        gone = {key for key, since in away.items() if now >= since + ABSENCE}
        present = {
            self.seats[n].board
            for key, n in self.seat_of.items()
            if self.is_in(key) and key not in gone and not self._ignores(n)
        }
        if ms == self.ends or all(self.runs[board].outcome != "playing" for board in present):
            self.finish(now, gone)

    def _ignores(self, n: int) -> bool:
        """Nobody waits for a bot, unless it races only other bots."""
        return self.seats[n].player.bot and not all(seat.player.bot for seat in self.seats)

    def finish(self, now: int, gone: set[str]) -> None:
        ms = self.clock(now)
        for key in gone & self.seat_of.keys():
            self.withdraw(self.seat_of[key], "left", now)
        for board, run in enumerate(self.runs):
            if run.outcome == "playing":
                self._stop(board, "stuck" if run.status == "lost" else "out of time", ms)
        self.state.over = ms

    def abort(self, now: int) -> None:
        """End it early, and unrated."""
        self.state.aborted = True
        self.finish(now, set())

    def _stop(self, board: int, outcome: Outcome, ms: int) -> None:
        self.state.stops[board] = outcome, ms
        self.runs[board].end(outcome, ms)

    def deadline(self) -> int | None:
        state = self.state
        ticking = state.over is None and state.paused_since is None
        return state.began + self.ends if ticking and self.ends else None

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

    def record(self) -> Record:
        terms = self.terms
        boards = []
        for run, standing in zip(self.runs, rank(self.runs, self.score, self.rated), strict=True):
            movers = run.movers or bytes(len(run.log))
            boards.append(
                BoardRecord(standing, [*map(TimedMove, run.times, map(str, run.log), movers)])
            )
        return Record(
            id=self.id,
            started=terms.started,
            rules=self.rules,
            deal=self.deal,
            score=self.score,
            limit=terms.limit,
            undo=self.undo,
            rated=self.rated,
            chosen=self.chosen,
            seed=terms.seed,
            salt=terms.salt,
            hash=self.hash,
            solution=self.state.solution,
            boards=boards,
        )


def _has_person(run: Run) -> bool:
    return not all(player.bot for player in run.players)
