"""What a client with no rules is told. docs/thin-clients.md explains it.

All of it comes from the position as the racer knows it, in which an unseen card is a blank.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from solrace import gestures
from solrace.assist import finishing_line, safe_move
from solrace.best_move import is_useful, ranked
from solrace.cards import UNKNOWN
from solrace.key_help import USUAL_KEYCAPS, how_to_move, key_table
from solrace.keys import LOCK_SECONDS, has_draw_button, in_lane, moves_runs, picks_up
from solrace.moves import DRAW, UNDO, Move, Position
from solrace.protocol import Choice, Choices, Guide
from solrace.rules import Rules
from solrace.scoring import Run
from solrace.view import Board, claim, edits, visible


@cache
def guide(rules: Rules) -> Guide:
    return Guide(
        keys=[pile.key for pile in rules.piles],
        lanes=[n for n in range(len(rules.piles)) if in_lane(rules, n)],
        picks_up=picks_up(rules),
        runs=moves_runs(rules),
        stock=rules.stock,
        draw_button=has_draw_button(rules),
        locks=rules.presses == 1,
        lock_ms=round(1000 * LOCK_SECONDS),
        type_ahead=rules.has_choices,
        rules=rules.explain(),
        how=how_to_move(rules, USUAL_KEYCAPS, one_key=False),
        key_help=key_table(rules, USUAL_KEYCAPS),
    )


def choices(run: Run, after: int, mover: int, by_moves: bool) -> Choices:
    """For the player `mover` of a board, whose moves up to number `after` have been answered."""
    rules, now, shared = run.rules, _known(run), len(run.players) > 1
    piles = [*map(list, visible(now).piles)]
    figures = run.moves, len(run.line), run.level, rules.points(run.now)
    told = Choices(after, piles, rules.captions(now), *figures)
    told.stuck = rules.status(now) == "lost"
    if run.outcome != "playing":
        return told
    told.finish = _along(rules, now, finishing_line(rules, now, by_moves), shared)
    for move in _in_order(rules, now):
        then = rules.apply(now, move)
        told.moves.append(choice := _offer(rules, now, move, then, shared))
        if not told.finish and not _shows_unseen(then):
            choice.finish = _along(rules, then, finishing_line(rules, then, by_moves), shared)
    told.reach = [
        0 if rules.is_covered(now.piles, n) else gestures.reach(rules, now, n)
        for n in range(len(piles))
    ]
    told.hand = gestures.in_hand(rules, now)
    if run.undoable and run.line and (not shared or run.owners[-1] == mover):
        undone = run.copy()
        undone.advance(UNDO)
        told.undo = _choice(rules, now, UNDO, _known(undone), shared)
    told.safe = _along(rules, now, _safe_line(rules, now), shared)
    return told


def _known(board: Board) -> Position:
    return board.known(board.now)


def _in_order(rules: Rules, now: Position) -> list[Move]:
    """Ties go by the other pile, as they do in `gestures.best`. The draw comes last."""
    moves = list(rules.moves(now))
    if not picks_up(rules):
        return sorted(moves, key=lambda move: move is DRAW)
    lifts = sorted((m for m in moves if m is not DRAW), key=lambda m: sorted((m.source, m.target)))
    return ranked(rules, now, lifts) + [move for move in moves if move is DRAW]


def _offer(rules: Rules, now: Position, move: Move, then: Position, shared: bool) -> Choice:
    choice = _choice(rules, now, move, then, shared)
    choice.gesture, choice.size = rules.gesture(now, move), move.size
    choice.useful = move is not DRAW and (not picks_up(rules) or is_useful(rules, now, move))
    if move.choices and not now.piles[move.target]:
        choice.also = tuple(n for n in move.choices if n != move.target and not now.piles[n])
    return choice


def _choice(rules: Rules, before: Position, move: Move, after: Position, shared: bool) -> Choice:
    meant = claim(rules, before, move) if shared else None
    return Choice(move.text, edits(before, after), claim=meant)


def _shows_unseen(position: Position) -> bool:
    return UNKNOWN in b"".join(position.piles)


def _safe_line(rules: Rules, now: Position) -> Iterator[Move]:
    """Like a finishing line, it stops at a move that shows an unseen card."""
    while not _shows_unseen(now) and (move := safe_move(rules, now)):
        yield move
        now = rules.apply(now, move)


def _along(rules: Rules, now: Position, line: Iterable[Move], shared: bool) -> list[Choice]:
    steps = []
    for move in line:
        before, now = now, rules.apply(now, move)
        steps.append(_choice(rules, before, move, now, shared))
    return steps
