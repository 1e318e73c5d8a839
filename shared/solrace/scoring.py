"""How a board's game is timed and how a race is ranked, for the server and for `verify` alike."""

import hashlib
from array import array
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from msgspec import Struct

from solrace.errors import IllegalMove
from solrace.lag import allowance
from solrace.moves import UNDO, Move, Position
from solrace.pace import is_too_fast
from solrace.rules import Rules, Score
from solrace.view import Board

Outcome = Literal["playing", "won", "finished", "gave up", "stuck", "left", "out of time"]
Merit = tuple[int, int, int]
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
    """When its game ended, less `allowance`."""
    moves: int = 0
    progress: int = 0
    """The latest while the race runs; in results, the best."""
    points: int = 0
    place: int = 0
    """0 until the results."""
    curve: list[tuple[int, int]] = []
    """The time and progress of each new best."""
    best_moves: int = 0
    """The count of moves at the latest of those."""
    allowance: int = 0
    """Time spent waiting for cards, which has been taken off `ms`."""
    too_fast: bool = False
    """Played faster than a person could. It keeps its place, and counts for nothing else."""
    watched: bool = False
    """Somebody from outside saw the boards while it was played, so it sets no record."""
    absent: bool = False
    """Its racer was never connected during the race, so it is not rated."""
    assisted: bool = False
    """Practice with a hint, a redo or a start from the middle of a game, which sets no best."""
    self_timed: bool = False
    """In a challenge: played offline, so its times are its player's word."""

    @property
    def label(self) -> str:
        return " + ".join(player.label for player in self.players)


class Tally(Struct):
    """A row of a match's table."""

    player: Player
    team: int = 0
    points: float = 0
    out: int = 0
    """The round in which this racer went out of a knockout, or 0."""


class TeamScore(Struct):
    team: int
    points: float


class Run(Board):
    """A board on the clock."""

    __slots__ = (
        *("best", "best_moves", "curve", "level", "log", "movers", "ms", "outcome", "owners"),
        *("allowance", "players", "team", "times", "waits"),
    )

    def __init__(
        self, rules: Rules, deal: Position, undo: bool, players: list[Player], team: int = 0
    ) -> None:
        super().__init__(rules, deal, undo)
        self.players, self.team = players, team
        self.outcome: Outcome = "playing"
        self.ms = self.best_moves = self.allowance = 0
        self.level = self.best = rules.progress(deal)
        """The progress now, and the best so far."""
        self.curve = [(0, self.best)]
        self.log: list[Move] = []
        self.times = array("Q")
        self.waits: dict[int, int] = {}
        """For moves of `log`: how long the card before each took to reach the racer."""
        self.movers = bytearray()
        """On a shared board: who made each move of `log`, as an index into `players`."""
        self.owners = bytearray()
        """Likewise for `line`."""

    def make(self, move: Move, ms: int, mover: int = 0, waited: int = 0) -> None:
        """Make a move at a time, or raise IllegalMove and change nothing."""
        if self.outcome != "playing":
            raise IllegalMove("Your game is over")
        if len(self.players) == 1:
            self.advance(move)
        else:
            self._advance_shared(move, mover)
        if waited:
            self.waits[len(self.log)] = waited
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
        if outcome in COMPLETE and self.waits:
            self.allowance = allowance(self.times, self.waits)
        self.outcome, self.ms = outcome, ms - self.allowance

    def is_too_fast(self) -> bool:
        if not self.log or any(player.bot for player in self.players):
            return False
        return is_too_fast(self.rules, self.opening, self.log, self.times[-1], len(self.players))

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
            best_moves=self.best_moves,
            allowance=self.allowance,
        )


def merit(run: Run, score: Score, rated: bool) -> Merit:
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
        standing.progress, standing.too_fast = run.best, run.is_too_fast()
    return standings


def points_for(results: Sequence[float]) -> list[float]:
    """For each result, a point for each lower one and half for each other that is equal."""
    return [sum(other < own for other in results) + (results.count(own) - 1) / 2 for own in results]


def match_points(standings: Sequence[Standing]) -> list[float]:
    """For each board, a point for each that it beat and half for each that it tied."""
    return points_for([-standing.place for standing in standings])


def team_means(standings: Sequence[Standing]) -> list[TeamScore]:
    """The mean of each team's match points, best first; none unless two or more teams raced."""
    points: dict[int, list[float]] = {}
    for standing, own in zip(standings, match_points(standings), strict=True):
        points.setdefault(standing.team, []).append(own)
    scores = [TeamScore(team, fmean(each)) for team, each in sorted(points.items())]
    return sorted(scores, key=lambda score: -score.points) if len(scores) > 1 else []


def deal_hash(salt: str, deal: str) -> str:
    """Commits the server to a deal, given as position text, without giving the deal away."""
    return hashlib.sha256(f"{salt}\n{deal}".encode()).hexdigest()
