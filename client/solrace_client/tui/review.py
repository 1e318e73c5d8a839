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
from solrace_client.tui.app import App, Screen
from solrace_client.tui.boards import still
from solrace_client.tui.dialogs import choices, moved
from solrace_client.tui.lines import BAD, DIM, Line, beside, block, hints
from solrace_client.tui.standings import strip_width

_SEARCH_SECONDS = 5
_AUTOPLAY_SECONDS = 0.6


class _Walk(NamedTuple):
    title: str
    moves: list[Move]
    positions: list[Position]
    """Before each move, and after the last."""


def _walk(title: str, deal: str, line: list[str]) -> _Walk:
    game = Game.from_position(deal)
    positions = [game.now]
    for move in line:
        try:
            game.play(move)
        except IllegalMove:
            break  # After a reconnection in Memory, we hold only the end of our line.
        positions.append(game.now)
    return _Walk(title, game.line, positions)


def _find_loss(deal: str, line: list[str]) -> int | None:
    """Takes and gives only plain values, so that it can run in another process."""
    walk, rules = _walk("", deal, line), Game.from_position(deal).rules
    return losing_move(rules, walk.positions[0], walk.moves, _SEARCH_SECONDS)


class Review(Screen):
    def __init__(self, app: App, opened: Opened, own: list[str]) -> None:
        self._app, self._rules = app, Game.from_position(opened.deal).rules
        self._own = _walk("your game", opened.deal, own)
        solution = _walk("the solution", opened.deal, opened.solution)
        self._walks = [walk for walk in (solution, self._own) if walk.moves] or [self._own]
        self._at = 0
        self._next_step: float | None = None
        self._search: asyncio.Future[int | None] | None = None
        if own and self._rules.needs_proof and not self._rules.won(self._own.positions[-1]):
            loop, executor = asyncio.get_running_loop(), app.surroundings.executor
            self._search = loop.run_in_executor(executor, _find_loss, opened.deal, own)
            self._search.add_done_callback(lambda _: app.wake())

    @property
    def _loss(self) -> int | None:
        return self._search.result() if self._search and self._search.done() else None

    def heading(self) -> tuple[str, Line]:
        walk = self._walks[0]
        return f"Review · {walk.title}", [("", f"{self._at} of {len(walk.moves)} moves made")]

    def body(self, width: int, height: int) -> list[Line]:
        walk, side = self._walks[0], strip_width(width)
        if self._next_step and time.monotonic() >= self._next_step:
            self._at = min(self._at + 1, len(walk.moves))
            self._autoplay(self._at < len(walk.moves))
        marks = _marks(walk.moves[self._at]) if self._at < len(walk.moves) else Marks()
        position, size = walk.positions[self._at], (width - side, height)
        rows = [
            [
                (DIM, f"{n + 1:>4} "),
                (BAD * (walk is self._own and n == self._loss), self._say(*each)),
            ]
            for n, each in enumerate(zip(walk.positions, walk.moves, strict=False))
        ]
        end = "won" if self._rules.won(walk.positions[-1]) else "the end"
        moves = choices([*rows, [(DIM, f"     {end}")]], self._at, side, height)
        return beside(
            still(self._app.looks, self._rules, position, size, marks), block(moves, side, height)
        )

    def _say(self, position: Position, move: Move) -> str:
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

    def footer(self, width: int) -> list[Line]:
        keys = [("←→", "step"), ("space", "play/pause")]
        keys += [("tab", walk.title) for walk in self._walks[1:]]
        keys += [("l", "losing move")] * (self._loss is not None) + [("q", "back")]
        return [*self._finding(), *hints(keys, width)]

    def _finding(self) -> list[Line]:
        if not self._search:
            return []
        if not self._search.done():
            return [[(DIM, " Looking for the move that lost your game…")]]
        if (n := self._loss) is None:
            return [[(DIM, " No move of yours is proven to have lost the game.")]]
        move = self._say(self._own.positions[n], self._own.moves[n])
        return [[(BAD, f" Your game could be won until move {n + 1}, {move}.")]]

    def changes_in(self) -> float | None:
        return self._next_step and max(0.001, self._next_step - time.monotonic())

    def _autoplay(self, on: bool) -> None:
        self._next_step = time.monotonic() + _AUTOPLAY_SECONDS if on else None

    async def key(self, key: str) -> None:
        self._autoplay(key == "space" and not self._next_step)
        if key == "tab":
            self._walks.reverse()
            self._at = 0
        elif key == "l" and self._loss is not None:
            self._walks.sort(key=lambda walk: walk is not self._own)
            self._at = self._loss
        else:
            step = {"left": "up", "right": "down"}.get(key, key)
            self._at = moved(self._at, step, len(self._walks[0].positions))
            await super().key(key)


def _marks(move: Move) -> Marks:
    """Shows the move that comes next."""
    if move.kind == "draw":
        return Marks()
    return Marks(
        selection=Spot(move.source, move.size), best=move.target if move.target >= 0 else None
    )
