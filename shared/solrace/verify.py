"""Replays a record through the rules, trusting nothing that it says."""

from collections.abc import Iterator

from solrace.errors import BadInput, IllegalMove
from solrace.fitness import check_fit_to_race
from solrace.game import Game
from solrace.positions import write_position
from solrace.record import BoardRecord, Record, seconds
from solrace.scoring import COMPLETE, Run, Standing, deal_hash, rank


def verify(record: Record) -> list[Standing]:
    """The ranking, worked out afresh. BadInput names the first thing that is wrong."""
    if not record.seed and record.chosen:
        check_fit_to_race(record.rules, record.deal)
    elif record.rules.deal(record.seed) != record.deal:
        raise BadInput("The deal is not the one that the seed gives")
    if deal_hash(record.salt, write_position(record.rules, record.deal)) != record.hash:
        raise BadInput("The hash is not that of the salt and the deal")
    if record.score not in record.rules.scores:
        raise BadInput(f"{record.rules.title} is not scored by {record.score}")
    _check_solution(record)
    runs = [new_run(record, board) for board in record.boards]
    for run, board in zip(runs, record.boards, strict=True):
        for _ in play_back(run, board):
            pass
        _check_end(record, run, board.standing)
    standings = final_standings(record, runs)
    for found, (stated, _) in zip(standings, record.boards, strict=True):
        for key in ("moves", "progress", "points", "place"):
            if getattr(stated, key) != getattr(found, key):
                raise BadInput(
                    f"{stated.label}: the record says '{key}: {getattr(stated, key)}', "
                    f"but the replay gives {getattr(found, key)}"
                )
    return standings


def replayed_runs(record: Record) -> list[Run]:
    runs = [new_run(record, board) for board in record.boards]
    for run, board in zip(runs, record.boards, strict=True):
        for _ in play_back(run, board):
            pass
    return runs


def played_back(record: Record) -> Record:
    """The record with all that its moves show, taking its word for the rest."""
    return record.with_standings(final_standings(record, replayed_runs(record)))


def final_standings(record: Record, runs: list[Run]) -> list[Standing]:
    """For runs that have been played back. They add the curves and `too_fast` to the record's."""
    for run, (stated, _) in zip(runs, record.boards, strict=True):
        if run.outcome == "playing":
            run.end(stated.outcome, stated.ms)
    standings = rank(runs, record.score, record.rated)
    for found, (stated, _) in zip(standings, record.boards, strict=True):
        found.watched, found.absent = stated.watched, stated.absent
        found.assisted = stated.assisted
    return standings


def new_run(record: Record, board: BoardRecord) -> Run:
    return Run(record.rules, record.deal, record.undo, board.standing.players, board.standing.team)


def play_back(run: Run, board: BoardRecord) -> Iterator[int]:
    """Make a board's moves on `run`, giving the time of each."""
    latest, new_card, parse = 0, True, run.rules.notation.parse
    waits = any(move.waited for move in board.moves)
    for count, (ms, move, mover, waited) in enumerate(board.moves, 1):
        try:
            if ms < latest:
                raise IllegalMove("It is timed before the move that it follows")
            if not 0 <= mover < min(len(run.players), 256):
                raise IllegalMove("It is made by nobody on this board")
            if waited and not (new_card and waited <= ms - latest and len(run.players) == 1):
                raise IllegalMove("It cannot have waited that long for a card")
            before = run.now
            run.make(parse(move), ms, mover, waited)
            new_card = waits and bool(run.reveal(before))
        except IllegalMove as error:
            raise BadInput(
                f"{board.standing.label}, move {count} at {seconds(ms)}: {error}"
            ) from None
        latest = ms
        yield ms


def _check_solution(record: Record) -> None:
    game = Game(record.rules, record.deal)
    for count, move in enumerate(record.solution, 1):
        try:
            game.play(move)
        except IllegalMove as error:
            raise BadInput(f"The solution, move {count}: {error}") from None
    if record.solution and game.status != "won":
        raise BadInput("The solution does not win")


def _check_end(record: Record, run: Run, stated: Standing) -> None:
    if run.outcome == "playing":
        # When and why somebody stopped cannot be replayed, but it must be possible.
        if stated.outcome in COMPLETE or (stated.outcome == "stuck" and run.status != "lost"):
            raise BadInput(f"{stated.label}: the moves do not end as '{stated.outcome}'")
        if run.times and stated.ms < run.times[-1]:
            raise BadInput(f"{stated.label}: there are moves after the game's end")
        run.end(stated.outcome, stated.ms)
    if run.allowance != stated.allowance:
        raise BadInput(
            f"{stated.label}: the record allows {seconds(stated.allowance)} for lag, "
            f"but its waits give {seconds(run.allowance)}"
        )
    if (run.outcome, run.ms) != (stated.outcome, stated.ms):
        raise BadInput(
            f"{stated.label}: the record says '{stated.outcome}' at {seconds(stated.ms)}, "
            f"but the moves end as '{run.outcome}' at {seconds(run.ms)}"
        )
    if record.limit and run.ms + run.allowance > 1000 * record.limit:
        raise BadInput(f"{stated.label}: the game ends after the time limit")
