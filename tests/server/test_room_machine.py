"""Rooms under any order of events, with invariants about results.

`SOLRACE_EXAMPLES=5000 pytest --timeout 0` makes a long run of it, on fresh seeds.
"""

import os
from contextlib import suppress
from datetime import timedelta

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from msgspec import to_builtins

from solrace import BadInput
from solrace import protocol as p
from solrace.broadcast import results
from solrace.record import read_record, write_record
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace.verdict import race_verdict
from solrace.verify import verify
from solrace_server.logic.fixture import MOST_MISSED
from solrace_server.logic.match import Match
from solrace_server.store import saved_rooms
from tests.server.room_driver import START, RoomDriver
from tests.trials.state import room_state

NAMES = st.sampled_from(["ann", "bob", "cat", "dan", "bot", "cal"])
"""cal is at the same address as cat."""
KNOCKOUTS = [{"knockout": True}, {"knockout": True, "rated": True}, {"knockout": True, "rounds": 2}]
KINDS = st.sampled_from(
    [
        {},
        {"rated": True},
        {"rounds": 3},
        {"rounds": 2, "rated": True},
        {"teams": 2},
        {"teams": 2, "rounds": 3},
        {"coop": True, "rounds": 2},
        {"coop": True, "teams": 2},
        {"coop": True, "teams": 2, "rounds": 2},
        *KNOCKOUTS,
    ]
)
HOSTING = st.one_of(
    *(st.builds(kind, NAMES) for kind in (p.Kick, p.Readmit, p.HandOver, p.Approve)),
    *(st.builds(kind, NAMES, st.booleans()) for kind in (p.Mute, p.Appoint)),
    st.builds(p.SetEntry, st.sampled_from(["open", "approval", "locked"])),
    st.builds(p.Organise, st.booleans()),
    st.builds(p.HoldRound, st.booleans(), st.just("") | NAMES),
    st.builds(p.VoidRound, st.integers(1, 3)),
)
GAME = {"games": ("wish",), "limit": 200, "grace": 30}


def is_open(machine):
    return not machine.room.closed


def is_running(machine):
    return machine.room.phase == "running"


class Rooms(RuleBasedStateMachine):
    @initialize(kind=KINDS, people=st.integers(1, 4))
    def open(self, kind, people):
        self.night = RoomDriver(*["ann", "bob", "cat", "dan"][:people], **GAME, **kind)
        self.checked, self.as_concluded, self.champion = 0, [], None
        self.owner, self.stored = "ann", None
        self.command("ann", p.Start())
        self.night.wait(3000)

    @property
    def room(self):
        return self.night.room

    @property
    def rounds(self):
        """The results that count in the room's match."""
        return [each for each in self.races if each.id not in self.room.match.voided]

    @property
    def races(self):
        first = self.room.match.id.partition("-")[2]
        return self.night.concluded[int(first) - 1 :] if first else []

    def connected(self, name):
        return name in self.room.members and self.room.members[name].away_since is None

    def refusable(self, action):
        """A refusal changes nothing."""
        before = room_state(self.room)
        try:
            action()
        except BadInput:
            assert room_state(self.room) == before
            return False
        return True

    def command(self, name, command):
        return self.connected(name) and self.refusable(lambda: self.night.do(name, command))

    @precondition(is_open)
    @rule(name=NAMES)
    def join_or_return(self, name):
        removed = self.room.has_removed(self.night.person(name)) and name not in self.room.members
        with suppress(p.Rejected):
            self.night.join(name)
        assert not (removed and name in self.room.members)
        assert self.connected(name) or not self.room.hosts.rank(self.night.person(name))

    @precondition(is_open)
    @rule(name=NAMES, for_good=st.booleans())
    def leave_or_drop(self, name, for_good):
        if self.connected(name):
            (self.night.leave if for_good else self.night.drop)(name)

    @precondition(is_open)
    @rule(command=st.one_of(st.just(p.Start()), st.builds(p.Kick, NAMES), KINDS))
    def the_host_commands(self, command):
        if isinstance(command, dict):
            command = p.Configure(Settings(**GAME, **command).checked())
        self.command(self.room.host, command)

    @precondition(is_open)
    @rule(
        name=NAMES, command=st.sampled_from([p.Ready(), p.Ready(False), p.PickTeam(1), p.GiveUp()])
    )
    def a_member_commands(self, name, command):
        self.command(name, command)

    @precondition(is_open)
    @rule(name=st.none() | NAMES, command=HOSTING)
    def somebody_tries_hosting(self, name, command):
        room, name = self.room, name or self.room.host
        hosts = set(room.hosts.names.values())
        rated = room.race if room.race and room.race.rated else None
        playing = rated and [run.outcome for run in rated.runs]
        if self.command(name, command):
            assert name in hosts
            assert name == self.owner or hosts == set(room.hosts.names.values())
            assert self.owner in room.members or name != self.owner
            assert not rated or (rated.rated and playing == [run.outcome for run in rated.runs])
            if isinstance(command, p.HandOver):
                assert name == self.owner
                self.owner = command.name

    @precondition(is_running)
    @rule(name=NAMES, count=st.sampled_from([1, 2, 16]))
    def move(self, name, count):
        race = self.room.race
        if not self.connected(name) or name not in race.seat_of or race.clock.held:
            return
        run = race.runs[race.seats[race.seat_of[name]].board]
        for _ in range(count):
            in_time = race.elapsed(self.night.now) + 200 < race.ends
            if in_time and run.outcome == "playing" and run.legal_moves():
                self.night.play(name, run.legal_moves()[:1], pace=0)
                self.night.wait(200)

    @precondition(is_running)
    @rule()
    def everybody_gives_up(self):
        for name in list(self.room.members):
            self.command(name, p.GiveUp())

    @precondition(is_open)
    @rule()
    def the_next_round_is_raced(self):
        """Single steps alone seldom get as far as a match's later rounds."""
        self.command(self.room.host, p.Start())
        self.night.wait(3000)
        self.everybody_gives_up()

    @rule(ms=st.sampled_from([1000, 3000, 18_000, 18_000, 61_000, 200_000]))
    def time_passes(self, ms):
        self.night.wait(ms)

    @precondition(is_open)
    @rule(back=st.booleans())
    def restart(self, back):
        old, names = self.room, list(filter(self.connected, self.room.members))
        room = saved_rooms.decode_room(saved_rooms.encode(old))
        if old.race:
            saved_rooms.replay(room.race, saved_rooms.entries(old.race))
        assert room_state(room) == room_state(old)
        if old.results:
            assert results(room.race.record()).verdict == old.results.verdict
        self.night.room = room
        room.hold(self.night.now)
        self.night.settle()
        for name in names if back else ():
            self.night.join(name)

    @invariant()
    def every_race_has_results_exactly_once(self):
        room = self.room
        count = room.races - (room.phase == "running")
        assert [each.id for each in self.night.concluded] == [f"CODE-{n + 1}" for n in range(count)]

    @invariant()
    def no_later_event_changes_a_round(self):
        now = to_builtins(self.night.concluded)
        assert now[: len(self.as_concluded)] == self.as_concluded
        self.as_concluded = now

    @invariant()
    def a_winner_did_something_and_the_record_agrees(self):
        for index in range(self.checked, len(self.night.concluded)):
            result, record = self.night.concluded[index], self.night.records[index]
            again = read_record(write_record(record))
            assert race_verdict(again.with_standings(verify(again))) == result.verdict
            winners = [s for s in result.standings if s.players[0] in result.verdict.players]
            assert not winners or any(standing.progress for standing in winners)
            assert (result.verdict.winner == "nobody") == (not winners)
        self.checked = len(self.night.concluded)

    @invariant()
    def a_champion_did_something_and_raced_every_round_of_a_knockout(self):
        match = self.room.match
        if not match.verdict:
            return
        played = [
            [s for s in each.standings if set(s.players) & set(match.verdict.players)]
            for each in self.rounds
        ]
        assert not match.verdict.players or any(s.progress for each in played for s in each)
        if match.knockout:
            assert all(len(each) == len(match.verdict.players) for each in played)
            assert all(s.outcome != "left" for each in played for s in each)
        if self.champion and self.champion[0] == (match.id, len(match.voided)):
            assert self.champion[1] == match.verdict
        self.champion = (match.id, len(match.voided)), match.verdict

    @invariant()
    def a_knockout_goes_on_only_with_those_who_stayed_through_its_last_round(self):
        match = self.room.match
        if not (match.knockout and match.played):
            return
        staying = None
        for each in self.rounds:
            assert staying is None or {s.players[0] for s in each.standings} <= staying
            staying = {s.players[0] for s in each.standings if s.outcome != "left"}
        assert {tally.player for tally in match.tallies() if not tally.out} <= staying

    @invariant()
    def a_match_is_the_sum_of_its_rounds(self):
        match, rounds = self.room.match, self.rounds
        duels = sum(len(each.teams) * (len(each.teams) - 1) / 2 for each in rounds)
        assert not self.room.settings.is_match or sum(t.points for t in match.teams) == duels
        entered = {player for each in rounds for s in each.standings for player in s.players}
        assert {tally.player for tally in match.tallies()} == entered

    @invariant()
    def a_match_can_be_worked_out_again_and_its_revision_only_grows(self):
        match, settings = self.room.match, self.room.settings
        again = Match.of(self.races, settings, match.voided, over=False)
        points = [{key: t.points for key, t in each.table.items()} for each in (again, match)]
        assert points[0] == points[1] and again.teams == match.teams
        assert len({each.number for each in match.rounds}) == match.played
        if match.id and self.stored and self.stored[0].id == match.id:
            assert match.result() == self.stored[0] or match.revision > self.stored[1]
            assert match.revision >= self.stored[1]
        self.stored = match.result(), match.revision

    @invariant()
    def the_owner_is_never_shut_out_and_leads_whenever_there(self):
        room, owner = self.room, self.night.person(self.owner)
        assert room.hosts.owner == owner.token
        assert not (room.has_removed(owner) or room.has_muted(owner))
        assert room.host == self.owner or not self.connected(self.owner)

    @invariant()
    def nothing_starts_on_hold_and_only_hosts_stay_without_racing(self):
        room = self.room
        assert not room.on_hold or (room.phase != "countdown" and not room.starting)
        assert all(each.racing or room.hosts.rank(each.person) for each in room.members.values())

    def teardown(self):
        """Left alone, every room closes, with nothing undecided."""
        if hasattr(self, "night"):
            for name in filter(self.connected, list(self.room.members)):
                self.night.drop(name)
            self.night.wait(3600_000)
            assert self.room.closed and not is_running(self) and not self.room.match.under_way
            self.every_race_has_results_exactly_once()


class Knockouts(Rooms):
    """With enough racers to last several rounds, which few of the rooms above have."""

    @initialize(kind=st.sampled_from(KNOCKOUTS), people=st.integers(3, 4))
    def open(self, kind, people):
        super().open(kind, people)


class Fixtures(Rooms):
    """A weekly one, from a minute before its first date."""

    @initialize(kind=KINDS, people=st.integers(1, 4))
    def open(self, kind, people):
        super().open(kind | {"schedule": Schedule("2030-01-01T00:01", every=7)}, people)

    @rule()
    def a_week_passes_with_the_server_down(self):
        self.night.downtime += timedelta(days=7)
        self.night.settle()

    @invariant()
    def it_stays_open_on_a_date_of_its_schedule(self):
        fixture = self.room.fixture
        assert not self.room.closed or fixture.missed >= MOST_MISSED
        assert (fixture.starts - START) % timedelta(days=7) == timedelta(minutes=1)
        assert fixture.begun or not self.room.match.id

    def teardown(self):
        if hasattr(self, "night"):
            self.room.close("Cancelled", self.night.now)
            self.night.settle()
        super().teardown()


EXAMPLES = int(os.environ.get("SOLRACE_EXAMPLES", 0))
TestRooms, TestKnockouts, TestFixtures = Rooms.TestCase, Knockouts.TestCase, Fixtures.TestCase
TestRooms.settings = TestKnockouts.settings = TestFixtures.settings = settings(
    max_examples=EXAMPLES or 50,
    stateful_step_count=50,
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
