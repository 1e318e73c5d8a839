"""A room: its members, its settings and its deal. `lifecycle` takes it from phase to phase."""

from collections.abc import Collection

from msgspec import Struct, field
from msgspec.structs import replace

from solrace.protocol import Phase, Proof, Rejected, Results, require
from solrace.rules import Rules
from solrace.scoring import Player
from solrace.settings import HIDDEN_SEED, Settings
from solrace.text import name_key
from solrace_server.logic.deal import Deal, DealRequest
from solrace_server.logic.match import Match
from solrace_server.logic.policies import AnyPolicy
from solrace_server.logic.policies.base import Attendance, Timing
from solrace_server.logic.race import Race

PROOF_WAIT = 10_000
"""How long a lobby waits for a proven deal before it may take an unproven one."""


class Member(Struct):
    player: Player
    token: bytes
    """The hash of the secret that holds this place."""
    team: int = 0
    ready: bool = False
    away_since: int | None = None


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
    skip_proof: bool = False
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
        return self.phase == "lobby" or (self.phase == "results" and self.policy.rematches)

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

    # The next deal.

    def proof(self, now: int) -> Proof:
        if self.race and not self.starting:
            return self.race.state.proof
        if self.deal:
            return self.deal.proof
        return "slow" if now >= self.asked + PROOF_WAIT else "searching"

    def deal_request(self) -> DealRequest:
        rules, settings = self.rules, self.settings
        proven = rules.needs_proof and not (settings.any_deal or self.skip_proof)
        return DealRequest(rules.spec, settings.seed_for(self.round), proven)

    def discard_deal(self, now: int) -> None:
        self.deal, self.asked, self.skip_proof = None, now, False

    def learn_proof(self, proved: Deal) -> None:
        """A race on the host's own seed does not wait for its proof, which may come later."""
        which = proved.game, proved.seed
        if self.deal and (self.deal.game, self.deal.seed) == which:
            self.deal = replace(proved, salt=self.deal.salt)
        if self.race and (self.race.terms.game, self.race.terms.seed) == which:
            self.race.state.proof, self.race.state.solution = proved.proof, proved.solution

    # Coming and going.

    def admit(
        self, player: Player, token: bytes, most: int, now: int, caster: bool = False
    ) -> None:
        key = name_key(player.name)
        if member := self.members.get(key):
            if member.token != token:
                raise Rejected("name", f"Somebody here is called {player.name}; pick another name")
            member.away_since = None
            return
        live = self.settings.watch_mode == "live"
        require(live or not caster, "A caster cannot enter a sealed race")
        self.policy.check_entry(player, self.attendance())
        if len(self.members) >= most:
            raise Rejected("limit", f"This room is full at {most} (limits.racers); you can watch")
        self.members[key] = Member(player, token, self._smallest_team(key))
        self.active = now

    def _smallest_team(self, key: str) -> int:
        if self.match.under_way and key in self.match.table:
            return self.match.table[key].team
        taken = [member.team for member in self.members.values()]
        return min(range(1, self.settings.teams + 1), key=taken.count, default=0)

    def disconnect(self, key: str, now: int) -> None:
        """The place is kept for a while."""
        if key in self.members:
            self.members[key].away_since = now

    def remove(self, key: str, now: int) -> None:
        self.members.pop(key, None)
        if self.phase == "running" and self.race and key in self.race.seat_of:
            self.race.withdraw(self.race.seat_of[key], "left", now)

    def reconfigure(self, settings: Settings, casters: Collection[str], now: int) -> None:
        require(self.waiting and not self.match.under_way, "Wait for the match to end")
        require(not (settings.rated and self.has_bots), "A rated race cannot have bots")
        sealed_in = settings.watch_mode != "live" and any(key in casters for key in self.members)
        require(not sealed_in, "A race with a caster in it cannot be sealed")
        if settings.seed == HIDDEN_SEED:
            settings = replace(settings, seed=self.settings.seed)
        old, old_request, self.settings = self.settings, self.deal_request(), settings
        self.phase, self.match, self.race, self.results = "lobby", Match(), None, None
        self.starting = False
        if self.deal_request() != old_request:
            self.discard_deal(now)
        for n, member in enumerate(self.members.values()):
            member.ready = False  # They agreed to something else.
            if settings.teams != old.teams:
                member.team = n % settings.teams + 1 if settings.teams else 0

    def close(self, why: str, now: int) -> None:
        self.closed = why
        if self.race and not self.race.is_over:
            self.race.abort(now)
