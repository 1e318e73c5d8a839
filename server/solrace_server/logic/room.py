"""A room: its members, its settings and its deal. `lifecycle` takes it from phase to phase."""

import hmac
from collections.abc import Collection
from itertools import chain, count

from msgspec import Struct, field
from msgspec.structs import replace

from solrace.protocol import Phase, Proof, Rejected, Results, require
from solrace.rules import Rules
from solrace.scoring import Player
from solrace.settings import HIDDEN_SEED, MAX_BOTS, Settings
from solrace.text import name_key
from solrace_server.logic.deal import Cards, Deal, DealKind, DealRequest
from solrace_server.logic.match import Match
from solrace_server.logic.policies import AnyPolicy
from solrace_server.logic.policies.attempt import Attempt
from solrace_server.logic.policies.base import Attendance, Timing
from solrace_server.logic.race import Race

PROOF_WAIT = 10_000
"""How long a lobby waits for a proven deal before its host may take an unproven one."""


class Member(Struct):
    player: Player
    token: bytes
    """The hash of the secret that holds this place."""
    team: int = 0
    ready: bool = False
    away_since: int | None = None
    level: str = ""
    """Set for a built-in bot, which the server plays."""
    pace: int = 0
    invited: bool = False
    """Whether the host has let them see the boards, until they next race."""


class Room(Struct):
    """Every field is saved with the journal. Times are on the server's clock."""

    code: str
    policy: AnyPolicy
    settings: Settings
    timing: Timing
    active: int
    """When somebody last did something."""
    address: str = ""
    """Where it was opened from."""
    watch_key: str = ""
    """The secret part of the watch link."""
    seed_key: bytes = b""
    """The token of whoever chose the seed."""
    members: dict[str, Member] = {}
    """By `name_key`, in the order of arrival."""
    host: str = ""
    barred: set[str] = set()
    phase: Phase = "lobby"
    match: Match = field(default_factory=Match)
    unscored_rounds: int = 0
    """After an upgrade: how many stored races the match must be worked out from again."""
    deal: Deal | None = None
    """For the next race."""
    asked: int | None = None
    """Since when that deal has been wanted."""
    skip_proof: bool = False
    start_wanted: bool = False
    """By the host, or because the time for it has come."""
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
        return self.phase == "lobby" or (self.phase == "results" and self.policy.rematches)

    @property
    def attempt(self) -> Attempt | None:
        return self.policy if isinstance(self.policy, Attempt) else None

    @property
    def host_name(self) -> str:
        return self.members[self.host].player.name if self.host in self.members else ""

    @property
    def has_bots(self) -> bool:
        return any(member.player.bot for member in self.members.values())

    def entrants(self) -> list[Member]:
        return [member for key, member in self.members.items() if not self.match.is_out(key)]

    def people(self) -> list[Player]:
        """The entrants who are connected and are not bots."""
        return [m.player for m in self.entrants() if m.away_since is None and not m.player.bot]

    def attendance(self) -> Attendance:
        return Attendance(self.settings, self.people(), self.races, self.match.under_way)

    def would_be_rated(self) -> bool:
        entrants = self.entrants()
        bots = any(member.player.bot for member in entrants)
        return self.settings.rated and len(entrants) > 1 and not bots

    def is_ready(self, member: Member) -> bool:
        return member.ready or (member.player.bot and bool(self.people()))

    @property
    def starting(self) -> bool:
        """Whether a race will start as soon as it has a deal."""
        present = [member for member in self.entrants() if member.away_since is None]
        all_ready = len(present) > 1 and all(map(self.is_ready, present))
        return self.waiting and bool(present) and (self.start_wanted or all_ready)

    # The next deal.

    @property
    def current_deal(self) -> Deal | None:
        """That of the race, until the next one is starting."""
        return self.race.state.deal if self.race and not self.starting else self.deal

    def proof(self, now: int) -> Proof:
        if self.current_deal:
            return self.current_deal.proof
        slow = self.slow_at is not None and now >= self.slow_at
        return "slow" if slow and self.policy.has_host else "searching"

    @property
    def slow_at(self) -> int | None:
        return None if self.deal or self.asked is None else self.asked + PROOF_WAIT

    @property
    def wants_deal(self) -> bool:
        """Most rooms close after their results, so those ask only once a rematch is starting."""
        certain = self.phase == "lobby" or self.match.under_way or self.starting
        return self.waiting and certain and not (self.deal or self.closed)

    def deal_request(self) -> DealRequest:
        rules, settings = self.rules, self.settings
        proven = rules.needs_proof and not (settings.any_deal or self.skip_proof)
        chosen = Cards(rules.spec, self._seed(), settings.board) if settings.chosen else None
        return DealRequest(DealKind(rules.spec, settings.difficulty_for(rules)), chosen, proven)

    def _seed(self) -> str:
        """The results of a round show its seed, which must not lead to any other round's."""
        if not self.settings.is_match:
            return self.settings.seed
        text = f"{self.settings.seed}/{self.round}"
        return hmac.digest(self.seed_key, text.encode(), "sha256")[:16].hex()

    def discard_deal(self) -> None:
        self.deal, self.asked, self.skip_proof = None, None, False

    def learn_solution(self, solved: Deal) -> None:
        """A race waits neither for the proof of a chosen deal nor for par."""
        if self.deal and self.deal.salt == solved.salt:
            self.deal = solved
        if self.race and not self.race.is_over and self.race.state.deal.salt == solved.salt:
            self.race.state.deal = solved

    # Coming and going.

    def admit(
        self, player: Player, token: bytes, most: int, now: int, caster: bool = False
    ) -> None:
        key = name_key(player.name)
        if member := self.members.get(key):
            if member.token != token:
                raise Rejected("name", f"Somebody here is called {player.name}; pick another name")
            member.away_since = None
        else:
            require(
                not (caster and _bars_casters(self.settings)), "A caster cannot enter a sealed race"
            )
            self._add(Member(player, token), most, now)
            self.seed_key = self.seed_key or token
        if self.race and key in self.race.seat_of:
            self.race.arrive(self.race.seat_of[key])

    def add_bot(self, level: str, pace: int, most: int, now: int) -> None:
        if sum(bool(member.level) for member in self.members.values()) >= MAX_BOTS:
            raise Rejected("limit", f"A room has at most {MAX_BOTS} built-in bots")
        taken = self.members.keys() | self.barred | self.match.table.keys()
        first = "Pacer" if pace else level.title()
        names = chain([first], (f"{first} {n}" for n in count(2)))
        name = next(name for name in names if name_key(name) not in taken)
        self._add(Member(Player(name, bot=True), b"built in", level=level, pace=pace), most, now)

    def _add(self, member: Member, most: int, now: int) -> None:
        self.policy.check_entry(member.player, self.attendance())
        if len(self.members) >= most:
            raise Rejected("limit", f"This room is full at {most} (limits.racers); you can watch")
        key = name_key(member.player.name)
        member.team = self._team_for(key)
        self.members[key], self.active = member, now

    def _team_for(self, key: str) -> int:
        """Their own, if they are coming back to a race or a match; or else the smallest."""
        if self.phase == "running" and self.race and key in self.race.seat_of:
            return self.race.seats[self.race.seat_of[key]].team
        if self.match.under_way and key in self.match.table:
            return self.match.table[key].team
        taken = [member.team for member in self.members.values()]
        return min(range(1, self.settings.teams + 1), key=taken.count, default=0)

    def hold(self, now: int) -> None:
        """An outage has cut everybody off. A race under way waits for them."""
        for key, member in self.members.items():
            if not member.level:
                self.disconnect(key, now)
        if self.race and not self.race.is_over:
            self.race.clock.hold(now)

    def disconnect(self, key: str, now: int) -> None:
        """The place is kept for a while."""
        if key in self.members:
            self.members[key].away_since = now

    def remove(self, key: str, now: int) -> None:
        self.members.pop(key, None)
        if self.phase == "running" and self.race and key in self.race.seat_of:
            self.race.withdraw(self.race.seat_of[key], "left", now)

    def reconfigure(self, settings: Settings, casters: Collection[str]) -> None:
        require(self.waiting and not self.match.under_way, "Wait for the match to end")
        require(not (settings.rated and self.has_bots), "A rated race cannot have bots")
        sealed_in = _bars_casters(settings) and any(key in casters for key in self.members)
        require(not sealed_in, "A race with a caster in it cannot be sealed")
        old, old_request, kept = self.settings, self.deal_request(), settings.seed == HIDDEN_SEED
        seed = old.seed if kept else settings.seed
        board = old.board if settings.board == HIDDEN_SEED else settings.board
        self.settings = replace(settings, seed=seed, board=board).checked()
        if not kept:
            self.seed_key = self.members[self.host].token
        self.phase, self.match, self.race, self.results = "lobby", Match(), None, None
        self.start_wanted = False
        if self.deal_request() != old_request:
            self.discard_deal()
        for n, member in enumerate(self.members.values()):
            member.ready = False  # They agreed to something else.
            if settings.teams != old.teams:
                member.team = n % settings.teams + 1 if settings.teams else 0

    def close(self, why: str, now: int) -> None:
        self.closed = why
        if self.race and not self.race.is_over:
            self.race.abort(now)


def _bars_casters(settings: Settings) -> bool:
    return settings.watch_mode != "live" and not settings.by_invitation
