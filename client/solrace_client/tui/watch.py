"""Watching a race under way: as a watcher, a late arrival, or a racer whose game is over."""

from solrace_client.tui.gallery import Gallery
from solrace_client.tui.lines import DIM, GOOD, Line
from solrace_client.tui.race import Running, race_clock
from solrace_client.tui.room import Room
from solrace_client.tui.words import result


class WatchScreen(Running):
    def __init__(self, room: Room) -> None:
        super().__init__(room)
        self._gallery = Gallery(self.app.looks)

    def heading(self) -> tuple[str, Line]:
        race, hand = self.race, self.session.hand
        waiting = self.room.me and not self.room.knocked_out
        role = (DIM, "you race next · " if waiting else "watching · ")
        if hand:
            role = GOOD, f"you: {result(race.standings[hand.board], race.info.score)} · "
        return self.room.title, [role, *race_clock(race)]

    def body(self, width: int, height: int) -> list[Line]:
        lobby = self.room.lobby
        note = "The boards are sealed until the race is over"
        if lobby.watch != "sealed":
            note = "The boards are not shown to you yet"
        return self._gallery.draw(self.race, (width, height), lobby, self.session.chat, note)

    def keys(self) -> list[tuple[str, str]]:
        return [*self._gallery.keys(self.race), ("/", "chat"), ("q", "leave")]

    async def key(self, key: str) -> None:
        self._gallery.key(self.race, {"left": "up", "right": "down"}.get(key, key))
