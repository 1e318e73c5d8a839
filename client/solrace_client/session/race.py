"""A race as one client knows it, live or in a replay."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from solrace.games import rules_for
from solrace.positions import write_position
from solrace.protocol import Boards, Clock, Done, Race, Results, Row
from solrace.scoring import COMPLETE, Standing, deal_hash
from solrace.view import Mirror


@dataclass
class BoardView:
    """Somebody's board as it looks."""

    piles: tuple[bytes, ...]
    captions: Sequence[str]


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
        self.set_clock(Clock(0, None, stopped=True))

    @property
    def ms(self) -> int:
        """The race's clock."""
        running = 0 if self.clock.stopped else int(1000 * (time.monotonic() - self._clock_read))
        return min(self.clock.ms + running, self.clock.ends or self.clock.ms + running)

    def order(self) -> list[int]:
        """The boards' numbers, the leader first."""
        return sorted(range(len(self.standings)), key=lambda n: self.rank_key(self.standings[n]))

    def rank_key(self, standing: Standing) -> tuple[int, ...]:
        """Sorts standings, ghosts' too: by place once there is one, until then by a forecast."""
        first = {"time": 0, "moves": standing.moves, "points": -standing.points}[self.info.score]
        if standing.outcome in (COMPLETE if self.info.score == "points" else ("won",)):
            return standing.place, 0, first, standing.ms
        return standing.place, 1, -standing.progress, first

    def ghosts(self) -> list[Standing]:
        """Those who played this daily deal before, as they stood at this time in their games."""
        now, ghosts = self.ms, []
        for ghost in self.info.ghosts:
            if now < ghost.ms and not self.results:
                curve = [point for point in ghost.curve if point[0] <= now]
                ghost = Standing(ghost.players, progress=curve[-1][1], curve=curve)
            ghosts.append(replace(ghost, place=0))
        return ghosts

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
            if self.boards:
                board = self.boards[row.board]
                piles = list(board.piles)
                for pile, kept, *cards in row.edits:
                    piles[pile] = piles[pile][:kept] + bytes(cards)
                board.piles, board.captions = tuple(piles), row.captions or board.captions

    def done(self, done: Done) -> None:
        standing = self.standings[done.board]
        standing.outcome, standing.ms = done.outcome, done.ms

    def conclude(self, results: Results, played: Mirror | None = None) -> None:
        self.results, self.standings = results, results.standings
        if opened := results.opened:
            deal = self.rules.deal(opened.seed)
            if (
                deal_hash(opened.salt, opened.deal) != self.info.hash
                or write_position(self.rules, deal) != opened.deal
                or (played and not played.fits(deal))
            ):
                self.warning = "The server's deal is not the one that it promised at the start"
