"""Watching a race under way: as a watcher, a late arrival, or a racer whose game is over."""

from solrace.words import result
from solrace_client.text.rows import DIM, GOOD, Row
from solrace_client.tui.room.race import Running, race_clock
from solrace_client.tui.room.state import Room
from solrace_client.tui.widgets.board_grid import BoardGrid


class WatchScreen(Running):
    def __init__(self, room: Room) -> None:
        super().__init__(room)
        self._boards = BoardGrid(self.app.looks)

    def heading(self) -> tuple[str, Row]:
        race, hand = self.race, self.session.hand
        waiting = self.room.me and not self.room.knocked_out
        role = (DIM, "you race next · " if waiting else "watching · ")
        if hand:
            role = GOOD, f"you: {result(race.standings[hand.board], race.info.score)} · "
        return self.room.title, [role, *race_clock(race)]

    def body(self, width: int, height: int) -> list[Row]:
        lobby = self.room.lobby
        note = "The boards are sealed until the race is over"
        if lobby.watch != "sealed":
            note = "The boards are not shown to you yet"
        return self._boards.draw(self.race, (width, height), lobby, self.session.chat, note)

    def keys(self) -> list[tuple[str, str]]:
        return [*self._boards.keys(self.race), ("/", "chat"), ("q", "leave")]

    async def key(self, key: str) -> None:
        self._boards.key(self.race, {"left": "up", "right": "down"}.get(key, key))
