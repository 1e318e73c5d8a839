"""After a race: the solution from the start, and the move that lost the player's game."""

import asyncio
import time
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from solrace.analysis import game_in_words, race_in_words
from solrace.game import Game
from solrace.moves import Move, Position
from solrace.record import Record
from solrace.solver.review import loss_range
from solrace.verify import played_back
from solrace_client.table import Marks
from solrace_client.text.rows import BAD, DIM, Row, beside, block, hints, indent, wrap
from solrace_client.tui.app import App, Screen
from solrace_client.tui.plan import StartPractice, practice_from
from solrace_client.tui.widgets.boards import static_board
from solrace_client.tui.widgets.lists import choices, moved
from solrace_client.tui.widgets.moves import describe, marked
from solrace_client.tui.widgets.standings import sidebar_width

_SEARCH_SECONDS = 5
_AUTOPLAY_SECONDS = 0.6


class _Line(NamedTuple):
    title: str
    moves: list[Move]
    positions: list[Position]
    """Before each move, and after the last."""


def game_after(record: Record, moves: Iterable[str]) -> Game:
    game = Game(record.rules, record.deal)
    for move in moves:
        game.play(move)
    return game


def _play_out(title: str, record: Record, moves: Iterable[str]) -> _Line:
    """Without the moves that were taken back."""
    line = game_after(record, moves).line
    return _Line(title, line, [*accumulate(line, record.rules.apply, initial=record.deal)])


def _find_loss(deal: str, moves: list[str]) -> tuple[int | None, int | None]:
    """Takes and gives only plain values, so that it can run in another process."""
    game = Game.from_position(deal)
    for move in moves:
        game.play(move)
    return loss_range(game.rules, game.opening, game.line, _SEARCH_SECONDS)


def loss_in_words(winnable: int | None, lost: int | None, moves: int) -> str:
    """What is proven of a game whose losing move is not."""
    if winnable == moves:
        return "could still be won when it ended"
    if lost == 0:
        return "could not be won from the start"
    if winnable is None:
        return (
            "is not proven won or lost at any move" if lost is None else f"was lost by move {lost}"
        )
    until = f"was winnable at move {winnable}" if winnable else "was winnable at the start"
    return f"{until}; after that nothing is proven" if lost is None else f"{until}, lost by {lost}"


class Review(Screen):
    def __init__(self, app: App, record: Record, board: int | None, own: bool = True) -> None:
        """Of one board's game, if there is one, and the solution."""
        self._app, self._record, self._rules = app, record, record.rules
        played = [] if board is None else record.boards[board].moves
        name = "your" if own or board is None else f"{record.boards[board].standing.label}'s"
        self._whose = "Your" if own else name
        self._own = _play_out(f"{name} game", record, (each.move for each in played))
        solution = _play_out("the solution", record, record.solution)
        self._lines = [line for line in (solution, self._own) if line.moves] or [self._own]
        standings = (each.standing for each in played_back(record).boards)
        ranked = sorted(standings, key=lambda standing: standing.place)
        self._figures = " · ".join(game_in_words(played) + race_in_words(ranked))
        self._at = 0
        self._next_step: float | None = None
        self._search: asyncio.Future[tuple[int | None, int | None]] | None = None
        line = self._own
        if line.moves and self._rules.needs_proof and not self._rules.won(line.positions[-1]):
            job = game_after(record, ()).position(), [str(move) for move in line.moves]
            loop, executor = asyncio.get_running_loop(), app.environment.reviews
            self._search = loop.run_in_executor(executor, _find_loss, *job)
            self._search.add_done_callback(lambda _: app.wake())

    @property
    def _range(self) -> tuple[int | None, int | None]:
        if not (self._search and self._search.done()):
            return None, None
        winnable, lost = self._search.result()
        return 0 if winnable is None and self._record.solution else winnable, lost

    @property
    def _suspects(self) -> range:
        """The moves of which one lost the game."""
        winnable, lost = self._range
        return range(winnable or 0, lost or 0)

    def heading(self) -> tuple[str, Row]:
        line = self._lines[0]
        return f"Review · {line.title}", [("", f"{self._at} of {len(line.moves)} moves made")]

    def body(self, width: int, height: int) -> list[Row]:
        line, side = self._lines[0], sidebar_width(width)
        if self._next_step and time.monotonic() >= self._next_step:
            self._at = min(self._at + 1, len(line.moves))
            self._autoplay(self._at < len(line.moves))
        marks = marked(Marks(), line.moves[self._at]) if self._at < len(line.moves) else Marks()
        position, size = line.positions[self._at], (width - side, height)
        suspects = self._suspects if line is self._own else ()
        rows = [
            [(DIM, f"{n + 1:>4} "), (BAD if n in suspects else "", describe(self._rules, *each))]
            for n, each in enumerate(zip(line.positions, line.moves, strict=False))
        ]
        end = "won" if self._rules.won(line.positions[-1]) else "the end"
        moves = choices([*rows, [(DIM, f"     {end}")]], self._at, side, height)
        return beside(
            static_board(self._app.looks, self._rules, position, size, marks),
            block(moves, side, height),
        )

    def footer(self, width: int) -> list[Row]:
        keys = [("←→", "step"), ("space", "play/pause")]
        keys += [("tab", line.title) for line in self._lines[1:]]
        if self._suspects:
            keys.append(("l", "losing move"))
        keys += [("p", "play on from here"), ("q", "back")]
        figures = indent(wrap(self._figures, width - 2), 1) if self._figures else []
        return [*figures, *self._finding(), *hints(keys, width)]

    def _finding(self) -> list[Row]:
        if not self._search:
            return []
        if not self._search.done():
            return [[(DIM, " Looking for the move that lost the game…")]]
        winnable, lost = self._range
        if winnable is not None and lost == winnable + 1:
            move = describe(self._rules, self._own.positions[winnable], self._own.moves[winnable])
            found = f"could be won until move {lost}, {move}"
        else:
            found = loss_in_words(winnable, lost, len(self._own.moves))
        return [[(BAD if lost else DIM, f" {self._whose} game {found}.")]]

    def changes_in(self) -> float | None:
        return self._next_step and max(0.001, self._next_step - time.monotonic())

    def _autoplay(self, on: bool) -> None:
        self._next_step = time.monotonic() + _AUTOPLAY_SECONDS if on else None

    async def key(self, key: str) -> None:
        self._autoplay(key == "space" and not self._next_step)
        if key == "tab":
            self._lines.reverse()
            self._at = 0
        elif key == "l" and self._suspects:
            self._lines.sort(key=lambda line: line is not self._own)
            self._at = self._suspects[0]
        elif key == "p":
            game = game_after(self._record, map(str, self._lines[0].moves[: self._at]))
            raise StartPractice(practice_from(self._record, game))
        else:
            step = {"left": "up", "right": "down"}.get(key, key)
            self._at = moved(self._at, step, len(self._lines[0].positions))
            await super().key(key)
