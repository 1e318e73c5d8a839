"""A room: its members, its settings and its deal. `lifecycle` takes it from phase to phase."""

import hmac
from collections.abc import Collection
from itertools import chain, count

from msgspec import Struct, field
from msgspec.structs import replace

from solrace.protocol import EntryRule, Phase, Proof, Rejected, Results, require
from solrace.rules import Rules
from solrace.scoring import Player
from solrace.settings import HIDDEN_SEED, MAX_BOTS, Settings
from solrace.text import name_key
from solrace_server.logic.admission import Admission, Person
from solrace_server.logic.deal import Cards, Deal, DealKind, DealRequest
from solrace_server.logic.fixture import Fixture
from solrace_server.logic.hosts import Hosts
from solrace_server.logic.match import Match
from solrace_server.logic.policies import AnyPolicy
from solrace_server.logic.policies.attempt import Attempt
from solrace_server.logic.policies.base import Attendance, Timing
from solrace_server.logic.race import Race
from solrace_server.logic.race_clock import shifted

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
    address: str = ""
    racing: bool = True
    """False for a host who only organises."""
    cut_off: bool = False
    """Whether they are away only because of an outage."""

    @property
    def person(self) -> Person:
        return Person(self.player.name, self.token, self.address, self.player.bot)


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
    """The member who leads it now: the owner, or else a co-host, or else a stand-in."""
    hosts: Hosts = field(default_factory=Hosts)
    admission: Admission = field(default_factory=Admission)
    fixture: Fixture | None = None
    held_for: str | None = None
    """While the next race is on hold: the name of whom it waits for, which may be empty."""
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
        return self.match.next_round if self.match.under_way else 1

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

    @property
    def on_hold(self) -> bool:
        return self.held_for is not None

    @property
    def awaits_date(self) -> bool:
        return self.fixture is not None and not self.fixture.begun

    def racers(self) -> dict[str, Member]:
        return {key: member for key, member in self.members.items() if member.racing}

    def has_removed(self, person: Person) -> bool:
        """No list holds against a host, even if it has their name or address."""
        return self.admission.has_removed(person) and not self.hosts.rank(person)

    def has_muted(self, person: Person) -> bool:
        return self.admission.has_muted(person) and not self.hosts.rank(person)

    def plays_for_rating(self, key: str) -> bool:
        return self.race is not None and self.race.rated and self.race.is_playing(key)

    def entrants(self) -> list[Member]:
        return [member for key, member in self.racers().items() if not self.match.is_out(key)]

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
        wanted = self.start_wanted or (all_ready and not (self.on_hold or self.awaits_date))
        return self.waiting and bool(present) and wanted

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
        if replays := list(self.match.voided.values()).count(self.round):
            text += f"/{replays}"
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

    def set_up(
        self, opener: Person, racing: bool, entry: EntryRule, fixture: Fixture | None
    ) -> None:
        self.fixture, self.admission.rule = fixture, entry
        if not opener.bot:
            self.hosts.give_to(opener)
        if not racing:
            self.hosts.organisers.add(opener.token)

    def check_admission(
        self, person: Person, invited: bool, now: int, applies: bool = True
    ) -> None:
        """Comes before `admit`, and before watching. `invited` is for one with the watch link."""
        member = self.members.get(person.key)
        if not (self.hosts.rank(person) or (member and member.token == person.token)):
            expected = invited or person.key in self.match.table or self._is_held_for(person.key)
            self.admission.check(person, expected, now, applies)

    def admit(self, person: Person, most: int, now: int, caster: bool = False) -> None:
        key = person.key
        if member := self.members.get(key):
            if member.token != person.token:
                raise Rejected("name", f"Somebody here is called {person.name}; pick another name")
            member.away_since, member.cut_off, member.address = None, False, person.address
        else:
            member = Member(Player(person.name, person.bot), person.token, address=person.address)
            # A host gets in even where they cannot race.
            no_seat = len(self.racers()) >= most or (caster and _bars_casters(self.settings))
            if self.hosts.rank(person) and (no_seat or person.token in self.hosts.organisers):
                member.racing, self.members[key], self.active = False, member, now
            else:
                self._add(member, most, now, caster)
            self.seed_key = self.seed_key or person.token
        self.hosts.note_arrival(person)
        self.stop_holding_for(key)
        if self.race and key in self.race.seat_of:
            self.race.arrive(self.race.seat_of[key])

    def organise(self, member: Member, racing: bool, most: int, now: int, caster: bool) -> None:
        """A race that is under way does not change."""
        if racing:
            if not member.racing:
                self._add(member, most, now, caster)
            self.hosts.organisers.discard(member.token)
        else:
            playing = self.race is not None and self.race.is_playing(member.person.key)
            require(not playing, "Finish your game first")
            member.racing, member.ready, member.team = False, False, 0
            self.hosts.organisers.add(member.token)

    def add_bot(self, level: str, pace: int, most: int, now: int) -> None:
        if sum(bool(member.level) for member in self.members.values()) >= MAX_BOTS:
            raise Rejected("limit", f"A room has at most {MAX_BOTS} built-in bots")
        taken = {*self.members, *self.match.table, *(self.race.seat_of if self.race else ())}
        first = "Pacer" if pace else level.title()
        names = chain([first], (f"{first} {n}" for n in count(2)))
        name = next(name for name in names if name_key(name) not in taken)
        self._add(Member(Player(name, bot=True), b"built in", level=level, pace=pace), most, now)

    def _add(self, member: Member, most: int, now: int, caster: bool = False) -> None:
        require(
            not (caster and _bars_casters(self.settings)), "A caster cannot enter a sealed race"
        )
        self.policy.check_entry(member.player, self.attendance())
        if len(self.racers()) >= most:
            raise Rejected("limit", f"This room is full at {most} (limits.racers); you can watch")
        key = name_key(member.player.name)
        member.team = self._team_for(key)
        member.racing, self.members[key], self.active = True, member, now

    def _team_for(self, key: str) -> int:
        """Their own, if they are coming back to a race or a match; or else the smallest."""
        if self.phase == "running" and self.race and key in self.race.seat_of:
            return self.race.seats[self.race.seat_of[key]].team
        if self.match.under_way and key in self.match.table:
            return self.match.table[key].team
        taken = [member.team for member in self.racers().values()]
        return min(range(1, self.settings.teams + 1), key=taken.count, default=0)

    def hold(self, now: int, brief: bool = False) -> None:
        """An outage has cut everybody off. A race under way waits for them."""
        for key, member in self.members.items():
            if not member.level:
                member.cut_off |= member.away_since is None
                self.disconnect(key, now)
        if self.race and not self.race.is_over:
            self.race.hold(now, brief)

    def shift(self, ms: int) -> None:
        """Move to a clock that reads this much more, as another server's does."""
        self.active += ms
        self.asked, self.due = shifted(self.asked, ms), shifted(self.due, ms)
        for member in self.members.values():
            member.away_since = shifted(member.away_since, ms)
        for applicant in self.admission.waiting.values():
            applicant.asked += ms
        if self.race:
            self.race.clock.shift(ms)

    def disconnect(self, key: str, now: int) -> None:
        """The place is kept for a while."""
        if key in self.members:
            self.members[key].away_since = now

    def leave(self, key: str, now: int) -> None:
        """By their own wish."""
        if key in self.members and self.members[key].token == self.hosts.owner:
            self.hosts.owner_left = True
        self.remove(key, now)

    def remove(self, key: str, now: int) -> None:
        self.members.pop(key, None)
        if self.phase == "running" and self.race and key in self.race.seat_of:
            self.race.withdraw(self.race.seat_of[key], "left", now)

    # What comes next.

    def _is_held_for(self, key: str) -> bool:
        return name_key(self.held_for or "") == key

    def stop_holding_for(self, key: str) -> None:
        if self._is_held_for(key):
            self.held_for = None

    def put_off_start(self) -> None:
        """Whatever was about to start does not, and the wait for it begins again."""
        self.due, self.start_wanted = None, False
        if self.phase == "countdown":
            self.phase = "lobby"

    def clear_match(self) -> None:
        self.phase, self.match, self.race, self.results = "lobby", Match(), None, None
        self.start_wanted = False

    def reconfigure(self, settings: Settings, by: Member, casters: Collection[str]) -> None:
        require(self.waiting and not self.match.under_way, "Wait for the match to end")
        require(not (settings.rated and self.has_bots), "A rated race cannot have bots")
        sealed_in = _bars_casters(settings) and any(key in casters for key in self.racers())
        require(not sealed_in, "A race with a caster in it cannot be sealed")
        old, old_request, kept = self.settings, self.deal_request(), settings.seed == HIDDEN_SEED
        seed = old.seed if kept else settings.seed
        board = old.board if settings.board == HIDDEN_SEED else settings.board
        self.settings = replace(settings, seed=seed, board=board).checked()
        if not kept:
            self.seed_key = by.token
        self.clear_match()
        if self.deal_request() != old_request:
            self.discard_deal()
        for n, member in enumerate(self.racers().values()):
            member.ready = False  # They agreed to something else.
            if settings.teams != old.teams:
                member.team = n % settings.teams + 1 if settings.teams else 0

    def close(self, why: str, now: int) -> None:
        """For good: a fixture's later dates go too."""
        self.closed, self.fixture = why, None
        if self.race and not self.race.is_over:
            self.race.abort(now)


def _bars_casters(settings: Settings) -> bool:
    return settings.watch_mode != "live" and not settings.by_invitation
