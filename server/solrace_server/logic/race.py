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
"""How long a dropped line holds a place."""


class Deal(Struct):
    game: str
    seed: str
    proof: Proof = "unproven"
    solution: list[str] = []


class Seat(Struct):
    """A player's place in a race. In co-op several seats share a board."""

    player: Player
    team: int
    board: int
    last: int = 0
    """The number of the last move that has had its verdict."""
    stance: Literal["in", "gave up", "left"] = "in"


class Terms(Struct):
    """All that makes a race what it is, but for its moves. Times are on the server's clock."""

    id: str
    deal: Deal
    salt: str
    score: Score
    limit: int
    grace: int
    undo: bool
    rated: bool
    chosen: bool
    seats: list[Seat]
    started: str
    began: int
    paused_since: int | None = None
    was_paused: bool = False
    stops: dict[int, tuple[Outcome, int]] = {}
    """The boards whose games ended otherwise than by a move."""
    over: int | None = None
    """The race's clock when it ended."""


class Race:
    def __init__(self, terms: Terms) -> None:
        self.terms, self.seats = terms, terms.seats
        self.id, self.score, self.undo, self.chosen = (
            terms.id,
            terms.score,
            terms.undo,
            terms.chosen,
        )
        self.rules = rules_for(terms.deal.game)
        self.deal = self.rules.deal(terms.deal.seed)
        self.hash = deal_hash(terms.salt, write_position(self.rules, self.deal))
        self.seat_of = {name_key(seat.player.name): n for n, seat in enumerate(self.seats)}
        self.crews: list[list[int]] = [[] for _ in {seat.board for seat in self.seats}]
        """The seats at each board."""
        for n, seat in enumerate(self.seats):
            self.crews[seat.board].append(n)
        self.runs = [self._new_run([self.seats[n] for n in crew]) for crew in self.crews]
        self.ends = 1000 * terms.limit or None
        """On the race's clock."""

    def _new_run(self, crew: Sequence[Seat]) -> Run:
        players = [seat.player for seat in crew]
        return Run(self.rules, self.deal, self.undo, players, crew[0].team)

    def clock(self, now: int) -> int:
        terms = self.terms
        if terms.over is not None:
            return terms.over
        ms = (now if terms.paused_since is None else terms.paused_since) - terms.began
        return min(ms, self.ends or ms)

    # Moves.

    def play(
        self, n: int, move: Move, meant: list[int] | None, ms: int, most: int
    ) -> Sequence[Reveal]:
        """Seat `n` moves, and learns the cards that this shows; or IllegalMove says why not."""
        seat = self.seats[n]
        run = self.runs[seat.board]
        if self.terms.paused_since is not None:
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
        run.make(move, ms, self.crews[board].index(n))
        if run.outcome == "won" and self.score == "time" and _has_person(run):
            grace_ends = ms + 1000 * self.terms.grace
            self.ends = min(grace_ends, self.ends or grace_ends)
        return run.reveal(before) if run.unseen else ()

    def restore_stops(self) -> None:
        """The last step of recovery, after the moves."""
        for board, (outcome, ms) in self.terms.stops.items():
            self.runs[board].end(outcome, ms)

    # Everything else that happens in a race.

    def withdraw(self, n: int, stance: Literal["gave up", "left"], now: int) -> None:
        """A shared board plays on until all of its people have withdrawn."""
        seat = self.seats[n]
        run = self.runs[seat.board]
        if seat.stance != "left":
            seat.stance = stance
        crew = [self.seats[each] for each in self.crews[seat.board]]
        deciders = [each for each in crew if not each.player.bot] or crew
        if run.outcome == "playing" and all(each.stance != "in" for each in deciders):
            left = all(each.stance == "left" for each in deciders)
            outcome: Outcome = "left" if left else "stuck" if run.status == "lost" else "gave up"
            self._stop(seat.board, outcome, self.clock(now))

    def pause(self, paused: bool, now: int) -> None:
        terms = self.terms
        if paused and terms.paused_since is None:
            terms.paused_since, terms.was_paused = now, True
        elif not paused and terms.paused_since is not None:
            terms.began += now - terms.paused_since
            terms.paused_since = None

    def advance(self, now: int, away: Mapping[str, int]) -> None:
        """End the race if it is due to end. `away` says since when each absent player has been."""
        if self.terms.over is not None:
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
        self.terms.over = ms

    def _stop(self, board: int, outcome: Outcome, ms: int) -> None:
        self.terms.stops[board] = outcome, ms
        self.runs[board].end(outcome, ms)

    def deadline(self) -> int | None:
        terms = self.terms
        ticking = terms.over is None and terms.paused_since is None
        return terms.began + self.ends if ticking and self.ends else None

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
        for run, standing in zip(self.runs, rank(self.runs, self.score, terms.rated), strict=True):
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
            rated=terms.rated,
            chosen=self.chosen,
            seed=terms.deal.seed,
            salt=terms.salt,
            hash=self.hash,
            solution=terms.deal.solution,
            boards=boards,
        )


def _has_person(run: Run) -> bool:
    return not all(player.bot for player in run.players)
