"""Drives the room logic as its runner does, on a clock of the test's own and with no sockets."""

from datetime import UTC, datetime, timedelta

from solrace import protocol as p
from solrace.broadcast import results
from solrace.settings import Settings
from solrace.view import claim
from solrace_server.logic import lifecycle
from solrace_server.logic.admission import Person
from solrace_server.logic.commands import Circumstances, obey
from solrace_server.logic.deal import Deal
from solrace_server.logic.fixture import Fixture
from solrace_server.logic.policies import Hosted
from solrace_server.logic.policies.base import Timing
from solrace_server.logic.room import Room
from tests.lines import winning_line

START = datetime(2030, 1, 1, tzinfo=UTC)


class RoomDriver:
    """Players whose names begin with "bot" are bots."""

    def __init__(self, *names, policy=Hosted, deals=True, schedule=None, **settings):
        self.now, self.downtime, self.deals = 0, timedelta(), deals
        self.records, self.concluded = [], []
        settings = Settings(**{"games": ("freecell",)} | settings).checked()
        self.room = Room("CODE", policy(), settings, Timing(), active=0)
        self.room.fixture = schedule and Fixture.on(schedule, self.utc)
        for name in names:
            self.join(name)

    @property
    def utc(self):
        return START + timedelta(milliseconds=self.now) + self.downtime

    @staticmethod
    def person(name):
        """Names with the same initial are at the same address."""
        return Person(name, f"token of {name}".encode(), name[0], name.startswith("bot"))

    def settle(self):
        room = self.room
        if (self.deals or room.skip_proof) and room.wants_deal:
            room.deal = Deal(room.rules.spec, "ms-1", salt=str(room.races))
        lifecycle.advance(room, self.now, self.utc)
        if (self.deals or room.skip_proof) and room.wants_deal:
            self.settle()
        if room.phase == "running" and room.race.is_over:
            self.records.append(room.race.record())
            self.concluded.append(results(self.records[-1]))
            lifecycle.conclude(room, self.concluded[-1], self.now)
            self.settle()
        elif room.closed and room.phase != "running" and lifecycle.reopen(room, self.utc):
            self.settle()

    def wait(self, ms):
        """Wakes the room only when it asks to be woken, as its runner does."""
        end = self.now + ms
        while (due := lifecycle.deadline(self.room, self.now, self.utc)) is not None and due <= end:
            self.now = due
            self.settle()
        self.now = end

    def join(self, name):
        person = self.person(name)
        try:
            self.room.check_admission(person, False, self.now)
            self.room.admit(person, 64, self.now)
        finally:
            self.settle()

    def leave(self, name):
        self.room.leave(name, self.now)
        self.settle()

    def drop(self, name):
        self.room.disconnect(name, self.now)
        self.settle()

    def do(self, name, command):
        obey(self.room, name, command, Circumstances(self.utc), self.now)
        self.settle()

    def next_round(self):
        self.wait(18_000)
        assert self.room.phase == "running"

    def give_up(self, *names):
        for name in names:
            self.do(name, p.GiveUp())

    def start(self):
        self.do(self.room.host, p.Start())
        self.wait(3000)
        assert self.room.phase == "running"
        return self

    def play(self, name, moves, pace=200):
        race = self.room.race
        for move in moves:
            self.wait(pace)
            ms = self.now - race.clock.began
            n, parsed = race.seat_of[name], race.rules.notation.parse(str(move))
            meant = claim(race.rules, race.runs[race.seats[n].board].now, parsed)
            race.play(n, parsed, meant, ms, 10_000)
        self.settle()

    def finish_in_order(self, *names):
        for name in names:
            self.play(name, winning_line())

    @property
    def results(self):
        return {
            each.players[0].name: (each.place, each.outcome) for each in self.room.results.standings
        }


def to_progress(cards):
    """The start of the winning line, as far as it takes to send that many cards home."""
    homes = [n for n, move in enumerate(winning_line(), 1) if move.endswith("-f")]
    return winning_line()[: homes[cards - 1]]
