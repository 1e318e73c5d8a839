"""A game in practice: the race's table, with hints and redo."""

import asyncio
from functools import partial

from solrace import protocol as p
from solrace.errors import IllegalMove
from solrace.games import rules_for
from solrace.hints import has_hints, hint
from solrace.moves import Move, Position
from solrace_client.table import Marks
from solrace_client.text.rows import DIM, KEY, Row, block, button
from solrace_client.tui.room.race import RaceScreen
from solrace_client.tui.room.state import Room
from solrace_client.tui.widgets.moves import describe, marked

RESTART, NEW_DEAL, HINT, REDO = "c-r", "c-n", "c-t", "c-y"

_KEYS = {RESTART: "restart", NEW_DEAL: "new deal", HINT: "hint", REDO: "redo"}


def _find_hint(game: str, known: Position, visited: list[Position]) -> list[str]:
    """Takes and gives only plain values, so that it can run in another process."""
    return [move.text for move in hint(rules_for(game), known, visited)]


class PracticeScreen(RaceScreen):
    def __init__(self, room: Room) -> None:
        super().__init__(room)
        self._helped = bool(room.practice and room.practice.mid_game)
        self._advice: dict[Position, Move | None] = {}
        """The last hint's whole line is kept, so that the next goes on with the same plan."""
        self._asked: Position | None = None
        """Where a hint was last asked for. It shows while the board stays so."""
        self._search: asyncio.Future[list[str]] | None = None

    @property
    def _hinting(self) -> bool:
        return self._asked == self._hand.known

    @property
    def _marks(self) -> Marks:
        marks, move = super()._marks, self._advice.get(self._hand.known)
        return marked(marks, move) if move and self._hinting and not marks.targets else marks

    def heading(self) -> tuple[str, Row]:
        title, status = super().heading()
        return title, [(DIM, "helped · " if self._helped else ""), *status]

    def _sidebar(self, width: int, height: int) -> list[Row]:
        keys = [
            button(key, [(KEY, f" Ctrl-{key[-1].upper()}"), (DIM, f" {meaning}")])
            for key, meaning in _KEYS.items()
        ]
        above = super()._sidebar(width, height - len(keys) - 1)
        return above + block(keys, width, len(keys) + 1)

    def _key_row(self, width: int) -> list[Row]:
        hand = self._hand
        if not self._hinting:
            return super()._key_row(width)
        if hand.known not in self._advice:
            return [[(DIM, " Looking for a hint…")]]
        if move := self._advice[hand.known]:
            return [[(KEY, f" Hint: {describe(hand.rules, hand.position, move)}")]]
        return [[(KEY, " No move looks useful: undo, or restart with Ctrl-R")]]

    def on_message(self, message: p.ServerMessage | None) -> None:
        if isinstance(message, p.Seat) and self._helped:
            self.session.send(p.Assist())  # The first may have been lost with the connection.
        super().on_message(message)

    async def key(self, key: str) -> None:
        hand = self._hand
        if key not in (HINT, REDO):
            await super().key(key)
        elif not (hand.closed or hand.waiting):
            self._controls.drop()
            if key == HINT:
                self._hint()
            else:
                self._redo()

    def _note_help(self) -> None:
        self._helped = True
        self.session.send(p.Assist())

    def _redo(self) -> None:
        if not self._hand.undone:
            raise IllegalMove("There is no move to redo")
        self._note_help()
        self._controls.redo(self._hand.undone)

    def _hint(self) -> None:
        rules, known = self._hand.rules, self._hand.known
        if not has_hints(rules):
            raise IllegalMove(f"There are no hints in {rules.title}")
        if self._hinting:
            return
        self._note_help()
        self._asked = known
        if not self._advice.get(known):
            self._advice = {}
            if self._search:
                self._search.cancel()
            job = partial(_find_hint, rules.spec, known, self._hand.path)
            loop = asyncio.get_running_loop()
            self._search = loop.run_in_executor(self.app.environment.hints, job)
            self._search.add_done_callback(partial(self._keep, known))

    def _keep(self, position: Position, search: asyncio.Future[list[str]]) -> None:
        if search.cancelled() or position != self._asked:
            return
        rules, self._advice = self._hand.rules, {position: None}
        for text in search.result():
            self._advice[position] = move = rules.check(position, rules.notation.parse(text))
            position = rules.apply(position, move)
        self.app.wake()
