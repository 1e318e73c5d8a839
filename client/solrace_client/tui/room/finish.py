"""The moment after the player's own game: the finished board, and its flourish."""

import time

from solrace.words import result
from solrace_client.session import Hand
from solrace_client.table import FRAME_SECONDS, draw_finish, finish_seconds
from solrace_client.text.rows import GOOD, Row, beside
from solrace_client.tui.room.race import Running
from solrace_client.tui.room.state import Room
from solrace_client.tui.widgets.boards import rows_of
from solrace_client.tui.widgets.standings import sidebar


class FinishScreen(Running):
    def __init__(self, room: Room, hand: Hand) -> None:
        super().__init__(room)
        self._hand, self._began = hand, time.monotonic()
        self.ends = self._began + finish_seconds(hand.rules, hand.position)

    def heading(self) -> tuple[str, Row]:
        race = self.race
        return self.room.title, [(GOOD, result(race.standings[self._hand.board], race.info.score))]

    def body(self, width: int, height: int) -> list[Row]:
        hand, theme, seconds = self._hand, self.app.looks.table, time.monotonic() - self._began
        side = self.sidebar_width(width, height)
        table = draw_finish(hand.rules, hand.position, seconds, width - side, height, theme)
        standings = sidebar(self.race, self.room.lobby, hand.board, (side, height))
        return beside(rows_of(table), standings)

    def keys(self) -> list[tuple[str, str]]:
        return [("Any key", "goes on")]

    def changes_in(self) -> float | None:
        return FRAME_SECONDS
