"""What the screens of one room have in common."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from solrace import protocol as p
from solrace.games import rules_for
from solrace.settings import Settings
from solrace.words import AIMS, deal_title
from solrace_client.session import Session
from solrace_client.text.rows import DIM, Row
from solrace_client.tui.app import App, Screen
from solrace_client.tui.plan import deal_name


@dataclass
class Room:
    app: App
    session: Session
    lobby: p.Lobby
    """The latest, kept when we are out of the room."""
    public_url: str
    """The server as others reach it; empty if nobody else can."""
    serving: bool = False
    """Whether the others are racing on a server that ends with this client."""
    question: tuple[str, Callable[[], None]] | None = None
    """What the player is being asked, and what a yes does."""
    lobby_time: float = field(default_factory=time.monotonic)
    typed_seed: str = ""
    """The lobby hides the seed, even from the host who chose it."""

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
    def sitting_out(self) -> str:
        """Why a knockout is going on without us, if it is."""
        lobby, name = self.lobby, self.session.name
        later = lobby.due is not None and (lobby.phase == "results" or lobby.round > 1)
        if not (self.me and lobby.settings.knockout and (lobby.phase == "running" or later)):
            return ""
        tally = next((each for each in lobby.table if each.player.name == name), None)
        if tally and tally.out:
            return f"You went out of the knockout in round {tally.out}"
        if tally or self.session.hand:
            return ""
        return "Entries to this knockout are closed; you can race in the next match"

    @property
    def server_is_older(self) -> bool:
        return not self.lobby.title

    @property
    def invites(self) -> bool:
        """Whether we say who sees the boards."""
        return self.hosting and self.lobby.by_invitation and not self.solo

    @property
    def waiting_watchers(self) -> int:
        """How many are here to watch, and have not been let in."""
        lobby, racers = self.lobby, {racer.label for racer in self.lobby.racers}
        outside = lobby.watching - lobby.viewing
        if lobby.phase != "running":  # Those who came late for the last race will race the next.
            return outside - sum(name in racers for name in lobby.watchers)
        # A racer who gave up and was let in is a viewer, but not a watcher.
        return outside + sum(name in racers - {*lobby.watchers} for name in lobby.viewers)

    @property
    def deal_name(self) -> str:
        """Only the host who typed the seed knows it before the results."""
        settings = self.lobby.settings
        return deal_name(settings, self.typed_seed) if self.hosting and settings.seed else ""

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
        parts = [deal_title(rules, race.info.difficulty if race else lobby.difficulty)]
        parts += {"daily": ["daily deal"], "quick": ["quick race"]}.get(lobby.kind, [])
        if lobby.settings.is_match:
            last = lobby.settings.last_round
            now = f"round {max(1, lobby.round)}"
            parts.append(f"{now} of {last}" if last else now)
        if race and race.info.chosen:
            parts.append(self.deal_name or "chosen deal")
        parts.append(AIMS[race.info.score if race else lobby.settings.score_for(rules)])
        return " · ".join(parts)

    def add_bots(self, levels: Sequence[str]) -> None:
        if levels and self.server_is_older:
            self.app.tell("This server is too old to play bots; ask its operator to upgrade it.")
            return
        for level in levels:
            self.session.send(p.AddBot(level))

    def check_server_takes(self, settings: Settings) -> None:
        """An older server skips the settings that it does not know, without a word."""
        if self.server_is_older and (settings.board or settings.difficulty != "normal"):
            self.app.tell("This server is too old for a difficulty or a board, and deals its own.")

    def follow(self, lobby: p.Lobby) -> None:
        self.lobby, self.lobby_time = lobby, time.monotonic()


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
