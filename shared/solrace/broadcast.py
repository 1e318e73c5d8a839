"""A race as messages for watchers, whether it is live or read from a record."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import merge
from operator import itemgetter
from typing import Any, Protocol

from solrace.difficulty import difficulties
from solrace.moves import Position
from solrace.positions import write_position
from solrace.protocol import Boards, Opened, Race, Rating, Replay, Results, Row, Spot, Table
from solrace.record import BoardRecord, Record, TimedMove
from solrace.rules import Rules, Score
from solrace.scoring import Player, Run, Standing, team_means
from solrace.verdict import race_verdict
from solrace.verify import final_standings, new_run, play_back
from solrace.view import edits, visible
from solrace.words import game_title


class RaceTerms(Protocol):
    """What a live race and a record have in common."""

    id: str
    rules: Rules
    score: Score
    undo: bool
    chosen: bool
    hash: str
    difficulty: str


def announce(terms: RaceTerms, runs: Sequence[Run], ghosts: Sequence[Standing] = ()) -> Race:
    rules = terms.rules
    return Race(
        id=terms.id,
        game=rules.spec,
        title=game_title(rules),
        score=terms.score,
        goal=rules.goal,
        undo=terms.undo and rules.undoable,
        chosen=terms.chosen,
        hash=terms.hash,
        layout=_layout(rules),
        caption_spots=rules.caption_spots,
        standings=[run.standing() for run in runs],
        ghosts=list(ghosts),
        difficulty=terms.difficulty if len(difficulties(rules)) > 1 else "",
    )


@cache
def _layout(rules: Rules) -> list[Spot]:
    return [
        Spot(pile.name, pile.role, pile.x, pile.y, pile.fan, pile.shows) for pile in rules.piles
    ]


def boards(rules: Rules, positions: Sequence[Position]) -> Boards:
    tables = [Table([*map(list, visible(now).piles)], rules.captions(now)) for now in positions]
    return Boards(tables)


def score_row(board: int, run: Run) -> tuple[Any, ...]:
    """A `Row` without cards, and without its trailing defaults: there are many of these."""
    points = run.rules.points(run.now)
    return (board, run.moves, run.level, points) if points else (board, run.moves, run.level)


def board_row(board: int, run: Run, shown: Position) -> tuple[Any, ...]:
    """A `Row` for those who last saw the board at `shown`."""
    rules, now = run.rules, run.now
    row = board, run.moves, run.level, rules.points(now), edits(shown, now)
    if rules.caption_spots and (captions := rules.captions(now)) != rules.captions(shown):
        return *row, captions
    return row


def results(record: Record, ratings: Sequence[Rating] = (), embargoed: bool = False) -> Results:
    standings = [board.standing for board in record.boards]
    deal = write_position(record.rules, record.deal)
    opened = None if embargoed else Opened(record.seed, record.salt, deal, record.solution)
    verdict, teams = race_verdict(record), team_means(standings)
    return Results(record.id, standings, list(ratings), opened, verdict, teams)


class Playback:
    """A record as a live watcher got it, made one frame at a time, since there may be many."""

    def __init__(self, record: Record) -> None:
        self._record, self._runs = record, [new_run(record, board) for board in record.boards]
        self._race = announce(record, self._runs)

    def frames(self) -> Iterator[tuple[int, Row]]:
        each_board = (self._frames_of(n, board) for n, board in enumerate(self._record.boards))
        return merge(*each_board, key=itemgetter(0))

    def _frames_of(self, n: int, board: BoardRecord) -> Iterator[tuple[int, Row]]:
        run = self._runs[n]
        shown = run.now
        for ms in play_back(run, board):
            yield ms, Row(*board_row(n, run, shown))
            shown = run.now

    def replay(self, frames: list[tuple[int, Row]], ratings: Sequence[Rating] = ()) -> Replay:
        """Call it once `frames` has been read to its end."""
        record = self._record.with_standings(final_standings(self._record, self._runs))
        opening = boards(record.rules, [record.deal] * len(self._runs))
        return Replay(self._race, opening, frames, results(record, ratings), record.started)


def solution_record(record: Record) -> Record:
    """The same deal with its solution as the only board. It has no moves if none is known."""
    run = Run(record.rules, record.deal, record.undo, [Player("Solution")])
    run.end("gave up", 0)
    moves = [TimedMove(1000 * n, move) for n, move in enumerate(record.solution, 1)]
    return replace(record, rated=False, boards=[BoardRecord(run.standing(), moves)])


def replay(record: Record) -> Replay:
    playback = Playback(record)
    return playback.replay(list(playback.frames()))
