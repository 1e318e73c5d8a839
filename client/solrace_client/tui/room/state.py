"""What the screens of one room have in common."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from solrace import protocol as p
from solrace.games import rules_for
from solrace.settings import Settings
from solrace.words import AIMS, deal_title
from solrace_client.session import Session
from solrace_client.session.race import seconds_left
from solrace_client.session.requests import recent_pace
from solrace_client.text.rows import DIM, Row
from solrace_client.tui.app import App, Screen
from solrace_client.tui.plan import Plan, deal_name, practice_of

_PURPOSES = {
    "daily": "daily deal",
    "quick": "quick race",
    "practice": "practice",
    "challenge": "challenge",
}


@dataclass
class Room:
    app: App
    session: Session
    lobby: p.Lobby
    """The latest, kept when we are out of the room."""
    public_url: str
    """The server as others reach it; empty if nobody else can."""
    challenge: Callable[[str], Awaitable[None]]
    """Makes a challenge from a race's id, and shows its link."""
    serving: bool = False
    """Whether the others are racing on a server that ends with this client."""
    question: tuple[str, Callable[[], None]] | None = None
    """What the player is being asked, and what a yes does."""
    lobby_time: float = field(default_factory=time.monotonic)
    typed_seed: str = ""
    """The lobby hides the seed, even from the host who chose it."""
    practice: Plan | None = None
    """What this room was entered for, if it is practice."""
    closing: bool = False
    """Whether we have asked for the room to be closed."""

    @property
    def me(self) -> p.Racer | None:
        mine = (racer for racer in self.lobby.racers if racer.name == self.session.name)
        return None if self.session.watching else next(mine, None)

    @property
    def hosting(self) -> bool:
        return bool(self.me) and self.lobby.host == self.session.name

    @property
    def organising(self) -> bool:
        return not self.session.watching and self.session.name in self.lobby.organisers

    def may(self, command: type[p.Message]) -> bool:
        """For a host's commands."""
        if self.server_is_older:
            return self.hosting and command in (p.Start, p.Configure, p.AddBot, p.Kick)
        return command.tag() in self.lobby.rights

    @property
    def mid_match(self) -> bool:
        lobby = self.lobby
        later = lobby.due is not None and (lobby.phase == "results" or lobby.round > 1)
        return later if self.server_is_older else lobby.mid_match

    @property
    def hold_in_words(self) -> str:
        lobby = self.lobby
        whom = f" until {lobby.held_for} is ready" if lobby.held_for else ""
        return f"The next race is on hold{whom}." if lobby.on_hold else ""

    @property
    def until_fixture(self) -> float | None:
        """Seconds until its time, while the room waits for that; negative after it."""
        if not (fixture := self.lobby.fixture) or fixture.begun:
            return None
        return fixture.left / 1000 - (time.monotonic() - self.lobby_time)

    @property
    def alone(self) -> bool:
        """Whether we are the only person racing."""
        return bool(self.me) and sum(not racer.bot for racer in self.lobby.racers) == 1

    @property
    def people_at_board(self) -> list[p.Racer]:
        """Those at our board who are still in the room, with ourselves."""
        race, hand = self.session.race, self.session.hand
        if not (race and hand):
            return []
        people = {each.name for each in race.standings[hand.board].players if not each.bot}
        return [racer for racer in self.lobby.racers if racer.name in people]

    @property
    def shares_board(self) -> bool:
        """Whether another person would keep our board going without us."""
        others = (racer for racer in self.people_at_board if racer.name != self.session.name)
        return any(not racer.gave_up for racer in others)

    @property
    def solo(self) -> bool:
        """Whether this room is private to this computer."""
        return not self.public_url

    @property
    def sitting_out(self) -> str:
        """Why a knockout is going on without us, if it is."""
        lobby, name = self.lobby, self.session.name
        later = self.mid_match and bool(lobby.table)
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
        return self.may(p.LetIn) and self.lobby.by_invitation and not self.solo

    @property
    def practising(self) -> bool:
        return bool(self.me) and self.lobby.attempt == "practice"

    def practice_on(self, opened: p.Opened | None) -> Plan:
        """Practice at this room's game: on a deal that has been opened, or else on a fresh one."""
        race, settings = self.session.race, self.lobby.settings
        game = race.info.game if race else self.lobby.game
        plan = self.practice or practice_of(replace(settings, games=(game,)))
        return plan.on_deal(opened.seed, opened.deal) if opened else plan.on_deal()

    @property
    def deal_name(self) -> str:
        """Only the host who typed the seed knows it before the results."""
        settings, race = self.lobby.settings, self.session.race
        if race and race.results and race.results.opened:
            return race.rules.deal_name(race.results.opened.seed)
        chosen = race.info.chosen if race else settings.seed
        return deal_name(settings, self.typed_seed) if self.hosting and chosen else ""

    @property
    def due(self) -> float | None:
        """Seconds until the next thing that happens by itself."""
        return seconds_left(self.lobby.due, self.lobby_time)

    @property
    def title(self) -> str:
        lobby, race = self.lobby, self.session.race
        rules = race.rules if race else rules_for(lobby.game)
        parts = [deal_title(rules, race.info.difficulty if race else lobby.difficulty)]
        if purpose := _PURPOSES.get(lobby.attempt or lobby.kind):
            parts.append(purpose)
        if lobby.settings.is_match:
            last = lobby.settings.last_round
            now = f"round {max(1, lobby.round)}"
            parts.append(f"{now} of {last}" if last else now)
        if race and race.info.chosen and not lobby.attempt:
            parts.append(self.deal_name or "chosen deal")
        elif self.practice and (name := rules.deal_name(self.practice.settings.seed)):
            parts.append(name)
        parts.append(AIMS[race.info.score if race else lobby.settings.score_for(rules)])
        return " · ".join(parts)

    async def add_bots(self, levels: Sequence[str], my_pace: bool = False) -> None:
        if levels and self.server_is_older:
            self.app.tell("This server is too old to play bots; ask its operator to upgrade it.")
            return
        pace = 0
        if levels and my_pace:
            pace = await self.app.wait("Fetching", recent_pace(self.session, self.lobby.game))
            if not pace:
                self.app.tell(
                    "You have no pace here yet, so there is no Pacer: finish a game first."
                )
        for n, level in enumerate(levels):
            self.session.send(p.AddBot(level, pace if n == 0 else 0))

    def check_server_takes(self, settings: Settings) -> None:
        """An older server skips the settings that it does not know, without a word."""
        if self.server_is_older and (settings.board or settings.difficulty != "normal"):
            self.app.tell("This server is too old for a difficulty or a board, and deals its own.")
        if self.server_is_older and settings.season:
            self.app.tell("This server is too old for seasons, so this room counts towards none.")

    def follow(self, lobby: p.Lobby) -> None:
        self.lobby, self.lobby_time = lobby, time.monotonic()


class RoomScreen(Screen):
    """The screen for one phase of a room. Chat, questions and leaving are added around it."""

    def __init__(self, room: Room) -> None:
        self.room, self.app, self.session = room, room.app, room.session

    def heading(self) -> tuple[str, Row]:
        return self.room.title, [(DIM, "" if self.room.solo else self.room.lobby.code)]

    def changes_in(self) -> float | None:
        due = self.room.due or self.room.until_fixture
        return due % 1 + 0.001 if due else None

    def on_message(self, message: p.ServerMessage | None) -> None:
        """Called with each message from the server."""

    def claims(self, key: str) -> bool:
        """Whether a key that would otherwise chat or leave is this screen's own."""
        return False
