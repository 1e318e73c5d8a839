"""A club's season from its first night to its last, on a calendar of the test's own."""

from contextlib import asynccontextmanager
from datetime import datetime, timedelta

import pytest

from solrace import protocol as p
from solrace.record import read_record
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace.verify import verify
from solrace_client.session.seasons import fetch_season
from solrace_server.clock import Clock
from solrace_server.logic.race import ABSENCE
from tests.club import GOLF, finish_round, operator, play_round, stored
from tests.serving import reach, serving

THURSDAYS = Schedule("2030-03-21T20:00", "Europe/London", every=7)
DATES = "2030-03-21T20:00:00Z", "2030-03-28T20:00:00Z", "2030-04-04T19:00:00Z"
"""London's clocks go forward before the third."""
ADDRESSES = {"ann": 1, "bob": 2, "cat": 3, "dan": 4, "troll": 4, "nice guy": 4}

# The order in which each round that counts ends.
NIGHTS = [
    ["ann bob cat dan", "bob ann dan cat"],
    ["cat dan ann bob", "cat bob dan"],
    ["dan cat bob ann", "dan bob ann cat"],
]


def expected_table(best):
    """Each name's points, nights and wins, worked out with none of the server's code."""
    points, wins = {}, {}
    for rounds in NIGHTS:
        match = {}
        for order in map(str.split, rounds):
            for beaten, name in enumerate(reversed(order)):
                match[name] = match.get(name, 0) + beaten
        for name, own in match.items():
            others = [match[other] for other in match if other != name]
            night = sum(1 if own > other else 0.5 if own == other else 0 for other in others)
            points.setdefault(name, []).append(night)
            wins[name] = wins.get(name, 0) + (own >= max(others))
    return {name: (sum(sorted(own)[-best:]), len(own), wins[name]) for name, own in points.items()}


class Club:
    """A server that is started afresh for each visit, and the people in its fixture."""

    def __init__(self, data):
        self.data, self.code, self.people = data, "", {}

    @asynccontextmanager
    async def running(self, date, minutes_early=10):
        self.now = datetime.fromisoformat(date) - timedelta(minutes=minutes_early)
        async with serving(self.data, trusted_proxies=["127.0.0.1"], intermission=300) as venue:
            self.venue = venue
            yield venue

    async def connect(self, name):
        headers = {"X-Forwarded-For": f"192.0.2.{ADDRESSES[name]}"}
        self.people[name] = await self.venue.connect(name, headers=headers)
        return self.people[name]

    async def join(self, names):
        for name in names.split(", "):
            await (await self.connect(name)).enter(p.Join(self.code))
        return [self.people[name] for name in names.split(", ")]

    def wait(self, seconds):
        """The server's clock and the calendar jump, and its rooms' timers go off."""
        self.now += timedelta(seconds=seconds)
        self.venue.server.clock._offset += 1000 * seconds
        for runner in self.venue.server.rooms:
            runner.act()

    def in_order(self, order):
        return [self.people[name] for name in order.split()]

    async def play_on_time(self, date, order):
        """Nobody starts a night's first race."""
        racers = self.in_order(order)
        assert (racers[0].lobby.phase, racers[0].lobby.fixture.starts) == ("lobby", date)
        self.wait(10 * 60)
        await reach("running", *racers)
        await finish_round(self.venue, *racers)

    async def play(self, order):
        await play_round(self.venue, *self.in_order(order))

    async def go_home(self):
        for session in self.in_order("ann bob cat dan"):
            await session.leave()
        await stored(self.venue)


async def post_the_fixture(club):
    async with club.running(DATES[0], minutes_early=3 * 24 * 60) as venue:
        ann = await club.connect("ann")
        await operator(venue, "season add", "Spring", best=2, hosts=["ann"])
        settings = Settings(**GOLF, rounds=2, season="spring")
        club.code = (await ann.enter(p.Open(settings, THURSDAYS))).code
        await ann.leave()


async def a_night_with_a_troll(club, date, rounds):
    async with club.running(date) as venue:
        ann, *_, troll = await club.join("ann, bob, cat, dan, troll")
        ann.send(p.Kick("troll"))
        await troll.until(lambda: not troll.lobby)
        with pytest.raises(p.Rejected, match="asked to let you in"):
            await club.join("nice guy")
        await club.play_on_time(date, rounds[0])
        await club.play(rounds[1])
        await club.go_home()
        await operator(venue, "rename", "cat", "Kit Kat")


async def a_night_that_loses_its_host(club, date, rounds):
    async with club.running(date) as venue:
        ann, bob, cat, _ = await club.join("ann, bob, cat, dan")  # Dan has the troll's address.
        assert cat.name == "Kit Kat"
        with pytest.raises(p.Rejected, match="removed you"):
            await club.join("troll")
        await club.play_on_time(date, rounds[0])

        await ann.__aexit__()  # Her laptop closes.
        await bob.until(lambda: not bob.lobby.racers[0].connected)
        club.wait(ABSENCE // 1000)
        await bob.until(lambda: bob.lobby.host == "bob")
        with pytest.raises(p.Rejected, match="owner or a co-host"):
            await bob.ask(p.VoidRound(1), p.Problem)
        await club.play(rounds[1])
        await club.join("ann")
        assert venue.room(bob).host == "ann"
        await club.go_home()


async def a_night_with_a_void_round_and_a_restart(club, date, rounds):
    async with club.running(date):
        ann, *_ = await club.join("ann, bob, cat, dan")
        await club.play_on_time(date, "ann bob cat dan")
        ann.send(p.VoidRound(1))
        await ann.until(lambda: ann.lobby.voided)
    async with club.running(date, minutes_early=-5):
        await club.join("ann, bob, cat, dan")
        for order in rounds:
            await club.play(order)
        await club.go_home()
        await operator(club.venue, "erase", "dan")


@pytest.mark.both_databases
async def test_a_season_of_three_weeks(tmp_path, monkeypatch):
    club = Club(tmp_path / "club")
    monkeypatch.setattr(Clock, "utc", lambda _: club.now)
    await post_the_fixture(club)
    await a_night_with_a_troll(club, DATES[0], NIGHTS[0])
    await a_night_that_loses_its_host(club, DATES[1], NIGHTS[1])
    await a_night_with_a_void_round_and_a_restart(club, DATES[2], NIGHTS[2])

    expected = expected_table(best=2)
    expected["Kit Kat"] = expected.pop("cat")
    del expected["dan"]
    async with club.running("2030-04-05T09:00:00Z"):
        ann = await club.connect("ann")
        season = await fetch_season(ann, "Spring")
        assert {row.name: (row.points, row.nights, row.wins) for row in season.table} == expected
        assert [row.name for row in season.table] == sorted(expected, key=expected.get)[::-1]
        assert tuple(night.started for night in season.nights) == DATES
        for number in range(1, 8):
            record = await ann.ask(p.GetRecord(f"{club.code}-{number}"), p.RecordText)
            names = {standing.label for standing in verify(read_record(record.text))}
            assert "Kit Kat" in names and not names & {"cat", "dan"}
        (fixture,) = (await ann.ask(p.GetFixtures(), p.Fixtures)).fixtures
        assert (fixture.code, fixture.fixture.starts) == (club.code, "2030-04-11T19:00:00Z")
