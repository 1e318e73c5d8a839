"""Watching a race under way: as a watcher, a late arrival, or a racer whose game is over."""

from solrace import protocol as p
from solrace.words import listed, result
from solrace_client.text.rows import DIM, GOOD, KEY, Row
from solrace_client.tui.room.invitations import turn_out_hint
from solrace_client.tui.room.people import people_hint
from solrace_client.tui.room.race import Running, hold_notice, race_clock
from solrace_client.tui.room.state import Room
from solrace_client.tui.widgets.board_grid import BoardGrid

BOTS_FINISHING = "The bots are playing out their games"


def ask_for_boards(lobby: p.Lobby) -> str:
    """A stand-in can do neither."""
    host = lobby.host if lobby.host in lobby.cohosts else lobby.owner or lobby.host
    return f"For the boards, ask {host or 'the host'} to let you in, or for the watch link."


class WatchScreen(Running):
    def __init__(self, room: Room) -> None:
        super().__init__(room)
        self._boards = BoardGrid(self.app.looks)

    def heading(self) -> tuple[str, Row]:
        race, hand = self.race, self.session.hand
        waiting = self.room.me and not self.room.sitting_out
        role = (DIM, "you race next · " if waiting else "watching · ")
        if self.room.organising:
            role = DIM, "organising · "
        if hand:
            role = GOOD, f"you: {result(race.standings[hand.board], race.info.score)} · "
        return self.room.title, [role, *race_clock(race)]

    def body(self, width: int, height: int) -> list[Row]:
        size, chat = (width, height), self.session.chat
        return self._boards.draw(self.race, size, self.room.lobby, chat, self._why_no_boards())

    def _why_no_boards(self) -> str:
        lobby, hand = self.room.lobby, self.session.hand
        team = self.race.standings[hand.board].team if hand else 0
        if team and any(s.team == team and s.outcome == "playing" for s in self.race.standings):
            return "You cannot see the boards while your team plays."
        if self.room.invites:
            return "Press l to see the boards until you next race. The others then set no record."
        if lobby.by_invitation:
            return f"You see only the standings. {ask_for_boards(lobby)}"
        if lobby.watch == "sealed":
            return "The boards are sealed until the race is over"
        return "The boards are not shown to you yet"

    def _waiting_for(self) -> str:
        """Says so if all the people who are still playing are away."""
        playing = (each for each in self.race.standings if each.outcome == "playing")
        names = {player.name for each in playing for player in each.players if not player.bot}
        awaited = [racer for racer in self.room.lobby.racers if racer.name in names]
        if not awaited or any(racer.connected for racer in awaited):
            return ""
        return f"The race waits up to a minute for {listed([r.name for r in awaited])} to come back"

    def footer(self, width: int) -> list[Row]:
        notice = hold_notice(self.race) or self._waiting_for() or self.room.sitting_out
        if self.race.info.id in self.room.lobby.voided:
            notice = "The host has voided this round; it counts only for ratings"
        if self.race.awaits_bots:
            notice = BOTS_FINISHING + "…"
        keys = super().footer(width)
        return [[(KEY, f" {notice}")], *keys] if notice else keys

    def keys(self) -> list[tuple[str, str]]:
        keys = self._boards.keys(self.race)
        if self.room.invites and not self.race.boards:
            keys.append(("l", "see the boards"))
        return [
            *keys,
            *people_hint(self.room),
            *turn_out_hint(self.room),
            ("/", "chat"),
            ("q", "leave"),
        ]

    async def key(self, key: str) -> None:
        if key == "l" and key in dict(self.keys()):
            self.session.send(p.LetIn(self.session.name))
        self._boards.key(self.race, {"left": "up", "right": "down"}.get(key, key))
