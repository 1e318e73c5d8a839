"""A race as one client knows it, live or in a replay."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from solrace.errors import BadInput
from solrace.games import rules_for
from solrace.positions import read_position
from solrace.protocol import Boards, Clock, Done, Opened, Race, Results, Row
from solrace.rules import Score
from solrace.scoring import COMPLETE, Standing, deal_hash
from solrace.view import Mirror


@dataclass
class BoardView:
    """Somebody's board as it looks."""

    piles: tuple[bytes, ...]
    captions: Sequence[str]


def seconds_left(ms: int | None, told_at: float) -> float | None:
    """What remains of a wait that the server told us of at this monotonic time."""
    return None if ms is None else max(0.0, told_at + ms / 1000 - time.monotonic())


def live_merit(standing: Standing, score: Score, rated: bool = False) -> tuple[int, int, int]:
    """Sorts standings as `scoring.merit` would if the race ended now, the best first."""
    if score == "points" and standing.outcome in COMPLETE:
        return 0, -standing.points, standing.ms
    if standing.outcome == "won":
        moves, ms = standing.moves, standing.ms
        return (0, moves, ms) if score == "moves" else (0, ms, moves)
    if rated and standing.outcome == "left":
        return 2, -standing.ms, 0
    ms, best = standing.curve[-1]
    if score != "moves" or len(standing.curve) == 1:
        return 1, -best, ms
    return 1, -best, standing.best_moves


class RaceView:
    def __init__(self, race: Race) -> None:
        self.info, self.rules = race, rules_for(race.game)
        self.standings = [replace(each, curve=each.curve.copy()) for each in race.standings]
        """In the order of the boards."""
        self.boards: list[BoardView] = []
        """Empty while we may not see them."""
        self.results: Results | None = None
        self.warning = ""
        """Set if the deal revealed at the end is not the one that was promised and played."""
        self.rated = False
        self.set_clock(Clock(0, None, stopped=True))

    @property
    def ms(self) -> int:
        """The race's clock."""
        running = 0 if self.clock.stopped else int(1000 * (time.monotonic() - self._clock_read))
        return min(self.clock.ms + running, self.clock.ends or self.clock.ms + running)

    @property
    def resumes_in(self) -> float | None:
        """Seconds until a clock that an outage has held runs again, once that is known."""
        return seconds_left(self.clock.resumes, self._clock_read)

    @property
    def awaits_bots(self) -> bool:
        """Whether the people are done, and the server is playing out the bots' games."""
        people = [s for s in self.standings if not all(player.bot for player in s.players)]
        playing = [s for s in self.standings if s.outcome == "playing"]
        return bool(people and playing) and all(s.outcome != "playing" for s in people)

    def order(self) -> list[int]:
        """The boards' numbers, the leader first: by place once there is one."""
        return sorted(
            range(len(self.standings)), key=lambda n: (self.standings[n].place, self.merit(n))
        )

    def merit(self, board: int) -> tuple[int, int, int]:
        return live_merit(self.standings[board], self.info.score, self.rated)

    def ghosts(self) -> list[Standing]:
        """Those who played this deal before, as they stood at this time in their games."""
        now, ghosts = self.ms, []
        for ghost in self.info.ghosts:
            if now < ghost.ms and not self.results:
                curve = [point for point in ghost.curve if point[0] <= now]
                ghost = Standing(ghost.players, progress=curve[-1][1], curve=curve)
            ghosts.append(replace(ghost, place=0))
        return ghosts

    @property
    def next_ghost_step(self) -> float | None:
        """Seconds until a ghost next makes progress."""
        now = self.ms
        steps = (ms for ghost in self.info.ghosts for ms, _ in ghost.curve if ms > now)
        step = min(steps, default=None)
        return None if step is None or self.clock.stopped else (step + 1 - now) / 1000

    # What the server says.

    def set_clock(self, clock: Clock) -> None:
        self.clock, self._clock_read = clock, time.monotonic()

    def show(self, boards: Boards) -> None:
        self.boards = [BoardView(tuple(map(bytes, b.piles)), b.captions) for b in boards.boards]

    def update(self, rows: Iterable[Row]) -> None:
        for row in rows:
            standing = self.standings[row.board]
            standing.moves, standing.progress, standing.points = row.moves, row.progress, row.points
            if row.progress > standing.curve[-1][1]:
                standing.curve.append((self.ms, row.progress))
                standing.best_moves = row.moves
            if self.boards:
                board = self.boards[row.board]
                piles = list(board.piles)
                for pile, kept, *cards in row.edits:
                    piles[pile] = piles[pile][:kept] + bytes(cards)
                board.piles, board.captions = tuple(piles), row.captions or board.captions

    def done(self, done: Done) -> None:
        standing = self.standings[done.board]
        standing.outcome, standing.ms, standing.allowance = done.outcome, done.ms, done.allowance

    def conclude(self, results: Results, played: Mirror | None = None) -> None:
        self.results, self.standings = results, results.standings
        if results.opened and not self._was_promised(results.opened, played):
            self.warning = "The server's deal is not the one that it promised at the start"

    def _was_promised(self, opened: Opened, played: Mirror | None) -> bool:
        try:
            _, deal = read_position(opened.deal, self.rules)
        except BadInput:
            return False
        from_host = self.info.chosen and not opened.seed
        return (
            deal_hash(opened.salt, opened.deal) == self.info.hash
            and (from_host or self.rules.deal(opened.seed) == deal)
            and (played is None or played.fits(deal))
        )
