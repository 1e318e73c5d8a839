"""A room: its members, and their way from lobby to countdown, race, results and rematch."""

import secrets
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from solrace.protocol import Kind, Phase, Proof, Rejected, Results
from solrace.rules import Rules
from solrace.scoring import Player, Standing
from solrace.settings import HIDDEN_SEED, Settings
from solrace.text import name_key
from solrace_server.logic.match import Match
from solrace_server.logic.race import ABSENCE, Deal, Race, Seat, Terms

PATIENCE = 10_000
"""How long a lobby waits for a proven deal before it may take an unproven one."""
HOST_ABSENCE = 15_000


class Timing(NamedTuple):
    countdown: int = 3_000
    intermission: int = 15_000
    gathering: int = 5_000
    """How long a quick race waits for more people once it has two."""
    idle: int = 30 * 60_000


class Member(Struct):
    player: Player
    token: bytes
    """The hash of the secret that holds this place."""
    team: int = 0
    ready: bool = False
    away_since: int | None = None


def fresh_seed() -> str:
    return secrets.token_hex(16)


class Room(Struct):
    """Every field is saved with the journal. Times are on the server's clock."""

    code: str
    kind: Kind
    settings: Settings
    timing: Timing
    active: int
    """When somebody last did something."""
    address: str = ""
    """Where it was opened from."""
    day: str = ""
    attempt: str = ""
    """In a daily deal: whose attempt this is."""
    ghosts: list[Standing] = []
    members: dict[str, Member] = {}
    """By `name_key`, in the order of arrival."""
    host: str = ""
    barred: set[str] = set()
    phase: Phase = "lobby"
    match: Match = field(default_factory=Match)
    deal: Deal | None = None
    """For the next race."""
    asked: int = 0
    """Since when that deal has been wanted."""
    starting: bool = False
    due: int | None = None
    quorum: int = 1
    """How many must stay through the countdown."""
    races: int = 0
    race: Race | None = None
    results: Results | None = None
    closed: str = ""
    """Why the room has closed, once it has."""

    # How things stand.

    @property
    def round(self) -> int:
        """The round under way, or else the next."""
        return self.match.played + 1 if self.match.under_way else 1

    @property
    def rules(self) -> Rules:
        return self.settings.rules(self.round)

    @property
    def waiting(self) -> bool:
        """Whether another race could begin from here."""
        return self.phase == "lobby" or (self.phase == "results" and self.kind != "daily")

    @property
    def host_name(self) -> str:
        return self.members[self.host].player.name if self.host in self.members else ""

    def entrants(self) -> list[Member]:
        return [member for key, member in self.members.items() if not self.match.is_out(key)]

    def people(self) -> list[Member]:
        """The entrants who are connected and are not bots."""
        return [m for m in self.entrants() if m.away_since is None and not m.player.bot]

    def would_be_rated(self) -> bool:
        entrants = self.entrants()
        bots = any(member.player.bot for member in entrants)
        return self.settings.rated and len(entrants) > 1 and not bots

    def is_ready(self, member: Member) -> bool:
        return member.ready or (member.player.bot and bool(self.people()))

    def proof(self, now: int) -> Proof:
        if self.race and not self.starting:
            return self.race.terms.deal.proof
        if self.deal:
            return self.deal.proof
        return "slow" if now >= self.asked + PATIENCE else "searching"

    # Coming and going.

    def admit(self, player: Player, token: bytes, most: int, now: int) -> None:
        key = name_key(player.name)
        if member := self.members.get(key):
            if member.token != token:
                raise Rejected("name", f"Somebody here is called {player.name}; pick another name")
            member.away_since = None
            return
        if self.kind == "daily" and (key != self.attempt or self.races):
            raise Rejected("not_allowed", "A daily deal is played alone; you can only watch")
        if len(self.members) >= most:
            raise Rejected("limit", f"This race is full at {most} (limits.racers); you can watch")
        if player.bot and self.settings.rated and (self.kind != "quick" or len(self.people()) > 1):
            raise Rejected("not_allowed", "Bots cannot enter a rated race")
        self.members[key] = Member(player, token, self._smallest_team(key))
        self.active = now

    def _smallest_team(self, key: str) -> int:
        if self.match.under_way and key in self.match.table:
            return self.match.table[key].team
        taken = [member.team for member in self.members.values()]
        return min(range(1, self.settings.teams + 1), key=taken.count, default=0)

    def remove(self, key: str, now: int) -> None:
        self.members.pop(key, None)
        if self.phase == "running" and self.race and key in self.race.seat_of:
            self.race.withdraw(self.race.seat_of[key], "left", now)

    def reconfigure(self, settings: Settings, now: int) -> None:
        if settings.seed == HIDDEN_SEED:
            settings = replace(settings, seed=self.settings.seed)
        old, self.settings = self.settings, settings
        self.phase, self.match, self.race, self.results = "lobby", Match(), None, None
        self.starting = False
        if (old.games[0], old.seed, old.any_deal) != (
            self.rules.spec,
            settings.seed,
            settings.any_deal,
        ):
            self.deal, self.asked = None, now
        for n, member in enumerate(self.members.values()):
            member.ready = False  # They agreed to something else.
            if settings.teams != old.teams:
                member.team = settings.teams and n % settings.teams + 1

    def close(self, why: str, now: int) -> None:
        """A race under way ends first, unrated."""
        self.closed = why
        if self.race and self.race.terms.over is None:
            self.race.terms.rated = False
            self.race.finish(now, set())

    # The passage of time.

    def advance(self, now: int) -> None:
        """Take every step that is due. Called after each command, and at `deadline`."""
        away = {k: m.away_since for k, m in self.members.items() if m.away_since is not None}
        if self.race:
            self.race.advance(now, away)
        for key, since in away.items():
            if now >= since + ABSENCE and not (self.race and self.race.is_playing(key)):
                del self.members[key]
        if self.phase != "running" and not self.closed:
            if not self.members:
                self.closed = "Everybody has left"
            elif now >= self.active + self.timing.idle:
                self.closed = "The race was closed after standing idle (limits.idle_minutes)"
        if self.waiting and not self.closed:
            self._await_start(now)
        if self.phase == "countdown" and not self.closed:
            self._await_countdown(now)
        self._pass_on_host(now)

    def deadline(self, now: int) -> int | None:
        times = [self.due, self.race.deadline() if self.race else None]
        if self.phase != "running":
            times += [self.active + self.timing.idle, None if self.deal else self.asked + PATIENCE]
        for member in self.members.values():
            if member.away_since is not None:
                times += [member.away_since + HOST_ABSENCE, member.away_since + ABSENCE]
        return min((time for time in times if time is not None and time > now), default=None)

    def _pass_on_host(self, now: int) -> None:
        def unfitness(key: str) -> tuple[bool, bool, bool]:
            member = self.members[key]
            absent = member.away_since is not None and now >= member.away_since + HOST_ABSENCE
            return member.player.bot, absent, key != self.host

        if self.kind == "race":
            self.host = min(self.members, key=unfitness, default="")

    def _await_start(self, now: int) -> None:
        if self.match.under_way:
            self.match.crown(self.settings, self.members)
            if self.match.champions:  # The rivals in a knockout have left.
                self.due, self.deal, self.asked, self.starting = None, None, now, False
        if self.kind == "quick" and self.phase == "lobby":
            enough = len(self.people()) > 1
            self.due = (self.due or now + self.timing.gathering) if enough else None
        present = [member for member in self.entrants() if member.away_since is None]
        all_ready = len(present) > 1 and all(map(self.is_ready, present))
        if all_ready or (self.due is not None and now >= self.due):
            self.starting = True
        if self.starting and not self.deal and not self.host and now >= self.asked + PATIENCE:
            self.deal = Deal(self.rules.spec, fresh_seed())  # There is no host to ask.
        if self.starting and self.deal and present:
            self._count_down(now)

    def _count_down(self, now: int) -> None:
        if not self.match.under_way:
            self.match = Match()
            # Nobody should lose a rated race that they never saw start, nor race an absent bot.
            self.members = {
                key: member
                for key, member in self.members.items()
                if member.away_since is None or not (self.settings.rated or member.player.bot)
            }
        self.phase, self.race, self.results = "countdown", None, None
        self.starting, self.due, self.active = False, now + self.timing.countdown, now
        self.quorum = 2 if self.would_be_rated() else 1
        for member in self.members.values():
            member.ready = False

    def _await_countdown(self, now: int) -> None:
        due = self.due is not None and now >= self.due
        staying = self.members
        if due and self.would_be_rated() and not self.match.under_way:
            # A line that drops in the countdown is no result, as leaving it is.
            staying = {key: m for key, m in staying.items() if m.away_since is None}
        if sum(not self.match.is_out(key) for key in staying) < self.quorum:
            self.phase, self.due = "lobby", None
        elif due:
            self.members = staying
            self._begin(now)

    def _begin(self, now: int) -> None:
        assert self.deal
        settings, rules, entrants = self.settings, self.rules, self.entrants()
        teams = sorted({member.team for member in entrants})
        self.races += 1
        terms = Terms(
            id=f"{self.code}-{self.races}",
            deal=self.deal,
            salt=fresh_seed(),
            score=settings.score_for(rules),
            limit=settings.limit_for(rules),
            grace=settings.grace,
            undo=settings.undo,
            rated=self.would_be_rated(),
            chosen=bool(settings.seed),
            seats=[
                Seat(member.player, member.team, teams.index(member.team) if settings.coop else n)
                for n, member in enumerate(entrants)
            ],
            started=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            began=now,
        )
        self.phase, self.race, self.deal, self.due = "running", Race(terms), None, None

    def conclude(self, results: Results, now: int) -> None:
        """Called once the race's record is safely stored."""
        self.phase, self.results, self.active, self.asked = "results", results, now, now
        self.match.add_round(results.standings, self.settings.knockout)
        self.match.crown(self.settings, self.members)
        if self.match.under_way:
            self.due = now + self.timing.intermission
