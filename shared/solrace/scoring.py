"""How a board's game is timed and how a race is ranked, for the server and for `verify` alike."""

import hashlib
from array import array
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from solrace.errors import IllegalMove
from solrace.moves import UNDO, Move, Position
from solrace.rules import Rules, Score
from solrace.view import Board

Outcome = Literal["playing", "won", "finished", "gave up", "stuck", "left", "out of time"]
COMPLETE = ("won", "finished")


class Player(Struct, frozen=True):
    name: str
    bot: bool = False

    @property
    def label(self) -> str:
        return f"{self.name} (bot)" if self.bot else self.name


class Standing(Struct):
    """One board in a race. Times are milliseconds on the race's clock."""

    players: list[Player]
    team: int = 0
    outcome: Outcome = "playing"
    ms: int = 0
    """When its game ended."""
    moves: int = 0
    progress: int = 0
    """The latest while the race runs; in results, the best."""
    points: int = 0
    place: int = 0
    """0 until the results."""
    curve: list[tuple[int, int]] = []
    """The time and progress of each new best."""

    @property
    def label(self) -> str:
        return " + ".join(player.label for player in self.players)


class Run(Board):
    """A board on the clock."""

    __slots__ = (
        *("best", "best_moves", "curve", "level", "log", "movers", "ms", "outcome", "owners"),
        *("players", "team", "times"),
    )

    def __init__(
        self, rules: Rules, deal: Position, undo: bool, players: list[Player], team: int = 0
    ) -> None:
        super().__init__(rules, deal, undo)
        self.players, self.team = players, team
        self.outcome: Outcome = "playing"
        self.ms = self.best_moves = 0
        self.level = self.best = rules.progress(deal)
        """The progress now, and the best so far."""
        self.curve = [(0, self.best)]
        self.log: list[Move] = []
        self.times = array("Q")
        self.movers = bytearray()
        """On a shared board: who made each move of `log`, as an index into `players`."""
        self.owners = bytearray()
        """Likewise for `line`."""

    def make(self, move: Move, ms: int, mover: int = 0) -> None:
        """Make a move at a time, or raise IllegalMove and change nothing."""
        if self.outcome != "playing":
            raise IllegalMove("Your game is over")
        if len(self.players) == 1:
            self.advance(move)
        else:
            self._advance_shared(move, mover)
        self.log.append(move)
        self.times.append(ms)
        rules = self.rules
        self.level = level = rules.progress(self.now)
        if level > self.best:
            self.best, self.best_moves = level, self.moves
            self.curve.append((ms, level))
        if level == rules.goal or not self.undoable:
            status = rules.status(self.now)
            if status != "playing":
                lost: Outcome = "finished" if level == rules.goal else "stuck"
                self.end("won" if status == "won" else lost, ms)

    def _advance_shared(self, move: Move, mover: int) -> None:
        if move is UNDO and self.undoable and self.owners and self.owners[-1] != mover:
            raise IllegalMove("The last move was your teammate's")
        self.advance(move)
        self.movers.append(mover)
        if move is UNDO:
            self.owners.pop()
        else:
            self.owners.append(mover)

    def end(self, outcome: Outcome, ms: int) -> None:
        self.outcome, self.ms = outcome, ms

    def standing(self) -> Standing:
        return Standing(
            self.players,
            self.team,
            self.outcome,
            self.ms,
            self.moves,
            self.level,
            self.points,
            curve=self.curve.copy(),
        )


def merit(run: Run, score: Score, rated: bool) -> tuple[int, int, int]:
    """Sorts finished games, the best first."""
    if score == "points" and run.outcome in COMPLETE:
        return 0, -run.points, run.ms
    if run.outcome == "won":
        return (0, run.moves, run.ms) if score == "moves" else (0, run.ms, run.moves)
    if rated and run.outcome == "left":
        return 2, -run.ms, 0  # Whoever stayed longer is not dragged down by following.
    return 1, -run.best, run.best_moves if score == "moves" else run.curve[-1][0]


def rank(runs: Sequence[Run], score: Score, rated: bool) -> list[Standing]:
    """The final standings, in the order of `runs`. Equal results share a place."""
    orders = [merit(run, score, rated) for run in runs]
    standings = [run.standing() for run in runs]
    for standing, run, own in zip(standings, runs, orders, strict=True):
        standing.place = 1 + sum(other < own for other in orders)
        standing.progress = run.best
    return standings


def match_points(standings: Sequence[Standing]) -> list[float]:
    """For each board, a point for each that it beat and half for each that it tied."""
    places = [standing.place for standing in standings]
    return [sum(p > own for p in places) + (places.count(own) - 1) / 2 for own in places]


def deal_hash(salt: str, deal: str) -> str:
    """Commits the server to a deal, given as position text, without giving the deal away."""
    return hashlib.sha256(f"{salt}\n{deal}".encode()).hexdigest()
