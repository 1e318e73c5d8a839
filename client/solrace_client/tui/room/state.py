"""What the screens of one room have in common."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from solrace import protocol as p
from solrace.games import rules_for
from solrace.words import AIMS, game_title
from solrace_client.bots.crew import Crew
from solrace_client.session import Session
from solrace_client.text.rows import DIM, Row
from solrace_client.tui.app import App, Screen


@dataclass
class Room:
    app: App
    session: Session
    crew: Crew
    lobby: p.Lobby
    """The latest, kept when we are out of the room."""
    public_url: str
    """The server as others reach it; empty if nobody else can."""
    serving: bool = False
    """Whether the others are racing on a server that ends with this client."""
    question: tuple[str, Callable[[], None]] | None = None
    """What the player is being asked, and what a yes does."""
    lobby_time: float = field(default_factory=time.monotonic)
    bots_due: int = 0
    """Start the race once this many racers are here."""

    @property
    def me(self) -> p.Racer | None:
        mine = (racer for racer in self.lobby.racers if racer.name == self.session.name)
        return None if self.session.watching else next(mine, None)

    @property
    def hosting(self) -> bool:
        return bool(self.me) and self.lobby.host == self.session.name

    @property
    def alone(self) -> bool:
        """Whether we are the only person racing."""
        return bool(self.me) and sum(not racer.bot for racer in self.lobby.racers) == 1

    @property
    def solo(self) -> bool:
        """Whether this room is private to this computer."""
        return not self.public_url

    @property
    def knocked_out(self) -> bool:
        """Whether a match is going on without us."""
        out = (tally.player.name for tally in self.lobby.table if tally.out)
        return not self.lobby.champions and self.session.name in out

    @property
    def due(self) -> float | None:
        """Seconds until the next thing that happens by itself."""
        if self.lobby.due is None:
            return None
        return max(0.0, self.lobby_time + self.lobby.due / 1000 - time.monotonic())

    @property
    def title(self) -> str:
        lobby, race = self.lobby, self.session.race
        rules = race.rules if race else rules_for(lobby.game)
        parts = [game_title(rules)]
        parts += {"daily": ["daily deal"], "quick": ["quick race"]}.get(lobby.kind, [])
        if lobby.settings.is_match:
            last = lobby.settings.last_round
            now = f"round {max(1, lobby.round)}"
            parts.append(f"{now} of {last}" if last else now)
        if race and race.info.chosen:
            parts.append("chosen seed")
        parts.append(AIMS[race.info.score if race else lobby.settings.score_for(rules)])
        return " · ".join(parts)

    async def start_with_bots(self, levels: Sequence[str]) -> None:
        self.bots_due = len(self.lobby.racers) + len(levels)
        if levels:
            await self.crew.send(self.lobby.code, levels)
        self.follow(self.lobby)

    def follow(self, lobby: p.Lobby) -> None:
        self.lobby, self.lobby_time = lobby, time.monotonic()
        if lobby.phase != "lobby":
            self.bots_due = 0
        elif 0 < self.bots_due <= len(lobby.racers):
            self.bots_due = 0
            self.session.send(p.Start())


class RoomScreen(Screen):
    """The screen for one phase of a room. Chat, questions and leaving are added around it."""

    def __init__(self, room: Room) -> None:
        self.room, self.app, self.session = room, room.app, room.session

    def heading(self) -> tuple[str, Row]:
        return self.room.title, [(DIM, "" if self.room.solo else self.room.lobby.code)]

    def changes_in(self) -> float | None:
        due = self.room.due
        return due % 1 + 0.001 if due else None

    def on_message(self, message: p.ServerMessage | None) -> None:
        """Called with each message from the server."""

    def claims(self, key: str) -> bool:
        """Whether a key that would otherwise chat or leave is this screen's own."""
        return False
