"""A race as messages for watchers, whether it is live or read from a record."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Protocol

from solrace.moves import Position
from solrace.positions import write_position
from solrace.protocol import Boards, Opened, Race, Replay, Results, Row, Spot, Table
from solrace.record import Record
from solrace.rules import Rules, Score
from solrace.scoring import Run, Standing
from solrace.verify import new_run, play_back
from solrace.view import edits, visible


class RaceTerms(Protocol):
    """What a live race and a record have in common."""

    id: str
    rules: Rules
    score: Score
    undo: bool
    chosen: bool
    hash: str


def announce(terms: RaceTerms, runs: Sequence[Run], ghosts: Sequence[Standing] = ()) -> Race:
    rules = terms.rules
    return Race(
        id=terms.id,
        game=rules.spec,
        title=rules.title,
        score=terms.score,
        goal=rules.goal,
        undo=terms.undo and rules.undoable,
        chosen=terms.chosen,
        hash=terms.hash,
        layout=_layout(rules),
        caption_spots=rules.caption_spots,
        standings=[run.standing() for run in runs],
        ghosts=list(ghosts),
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


def opened(record: Record) -> Opened:
    deal = write_position(record.rules, record.deal)
    return Opened(record.seed, record.salt, deal, record.solution)


def replay(record: Record) -> Replay:
    runs = [new_run(record, board) for board in record.boards]
    race = announce(record, runs)
    frames: list[tuple[int, Row]] = []
    for n, (run, board) in enumerate(zip(runs, record.boards, strict=True)):
        shown = run.now
        for ms in play_back(run, board):
            frames.append((ms, Row(*board_row(n, run, shown))))
            shown = run.now
        board.standing.curve = run.curve
    frames.sort(key=lambda frame: frame[0])
    results = Results(record.id, [board.standing for board in record.boards], [], opened(record))
    return Replay(race, boards(record.rules, [record.deal] * len(runs)), frames, results)
