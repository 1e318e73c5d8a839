"""After a race: the solution from the start, and the move that lost the player's game."""

import asyncio
import time
from typing import NamedTuple

from solrace.cards import DOWN, label
from solrace.errors import IllegalMove
from solrace.game import Game
from solrace.moves import Move, Position
from solrace.protocol import Opened
from solrace.solver import losing_move
from solrace_client.table import Marks, Spot
from solrace_client.text.rows import BAD, DIM, Row, beside, block, hints
from solrace_client.tui.app import App, Screen
from solrace_client.tui.widgets.boards import static_board
from solrace_client.tui.widgets.lists import choices, moved
from solrace_client.tui.widgets.standings import sidebar_width

_SEARCH_SECONDS = 5
_AUTOPLAY_SECONDS = 0.6


class _Line(NamedTuple):
    title: str
    moves: list[Move]
    positions: list[Position]
    """Before each move, and after the last."""


def _play_out(title: str, deal: str, moves: list[str]) -> _Line:
    game = Game.from_position(deal)
    positions = [game.now]
    for move in moves:
        try:
            game.play(move)
        except IllegalMove:
            break  # After a reconnection in Memory, we hold only the end of our line.
        positions.append(game.now)
    return _Line(title, game.line, positions)


def _find_loss(deal: str, moves: list[str]) -> int | None:
    """Takes and gives only plain values, so that it can run in another process."""
    line, rules = _play_out("", deal, moves), Game.from_position(deal).rules
    return losing_move(rules, line.positions[0], line.moves, _SEARCH_SECONDS)


class Review(Screen):
    def __init__(self, app: App, opened: Opened, own: list[str]) -> None:
        self._app, self._rules = app, Game.from_position(opened.deal).rules
        self._own = _play_out("your game", opened.deal, own)
        solution = _play_out("the solution", opened.deal, opened.solution)
        self._lines = [line for line in (solution, self._own) if line.moves] or [self._own]
        self._at = 0
        self._next_step: float | None = None
        self._search: asyncio.Future[int | None] | None = None
        if own and self._rules.needs_proof and not self._rules.won(self._own.positions[-1]):
            loop, executor = asyncio.get_running_loop(), app.environment.executor
            self._search = loop.run_in_executor(executor, _find_loss, opened.deal, own)
            self._search.add_done_callback(lambda _: app.wake())

    @property
    def _loss(self) -> int | None:
        return self._search.result() if self._search and self._search.done() else None

    def heading(self) -> tuple[str, Row]:
        line = self._lines[0]
        return f"Review · {line.title}", [("", f"{self._at} of {len(line.moves)} moves made")]

    def body(self, width: int, height: int) -> list[Row]:
        line, side = self._lines[0], sidebar_width(width)
        if self._next_step and time.monotonic() >= self._next_step:
            self._at = min(self._at + 1, len(line.moves))
            self._autoplay(self._at < len(line.moves))
        marks = _marks(line.moves[self._at]) if self._at < len(line.moves) else Marks()
        position, size = line.positions[self._at], (width - side, height)
        loss = self._loss if line is self._own else None
        rows = [
            [(DIM, f"{n + 1:>4} "), (BAD if n == loss else "", self._describe(*each))]
            for n, each in enumerate(zip(line.positions, line.moves, strict=False))
        ]
        end = "won" if self._rules.won(line.positions[-1]) else "the end"
        moves = choices([*rows, [(DIM, f"     {end}")]], self._at, side, height)
        return beside(
            static_board(self._app.looks, self._rules, position, size, marks),
            block(moves, side, height),
        )

    def _describe(self, position: Position, move: Move) -> str:
        def card(pile: int, depth: int = 1) -> str:
            cards = position.piles[pile]
            return label(cards[-depth] & ~DOWN) if cards else "space"

        if move.kind == "draw":
            return "draw"
        if move.kind == "pick":
            return f"turn {card(move.source)}"
        if move.kind == "pair":
            return f"{card(move.source)} + {card(move.target)}"
        role = self._rules.piles[move.target].role
        where = card(move.target) if role == "column" else "home" if role == "foundation" else role
        return f"{card(move.source, move.size)} → {where}"

    def footer(self, width: int) -> list[Row]:
        keys = [("←→", "step"), ("space", "play/pause")]
        keys += [("tab", line.title) for line in self._lines[1:]]
        if self._loss is not None:
            keys.append(("l", "losing move"))
        keys.append(("q", "back"))
        return [*self._finding(), *hints(keys, width)]

    def _finding(self) -> list[Row]:
        if not self._search:
            return []
        if not self._search.done():
            return [[(DIM, " Looking for the move that lost your game…")]]
        if (n := self._loss) is None:
            return [[(DIM, " No move of yours is proven to have lost the game.")]]
        move = self._describe(self._own.positions[n], self._own.moves[n])
        return [[(BAD, f" Your game could be won until move {n + 1}, {move}.")]]

    def changes_in(self) -> float | None:
        return self._next_step and max(0.001, self._next_step - time.monotonic())

    def _autoplay(self, on: bool) -> None:
        self._next_step = time.monotonic() + _AUTOPLAY_SECONDS if on else None

    async def key(self, key: str) -> None:
        self._autoplay(key == "space" and not self._next_step)
        if key == "tab":
            self._lines.reverse()
            self._at = 0
        elif key == "l" and self._loss is not None:
            self._lines.sort(key=lambda line: line is not self._own)
            self._at = self._loss
        else:
            step = {"left": "up", "right": "down"}.get(key, key)
            self._at = moved(self._at, step, len(self._lines[0].positions))
            await super().key(key)


def _marks(move: Move) -> Marks:
    """Shows the move that comes next."""
    if move.kind == "draw":
        return Marks()
    return Marks(
        selection=Spot(move.source, move.size), best=move.target if move.target >= 0 else None
    )
