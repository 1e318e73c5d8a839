"""Rooms with a schedule, on a wall clock of the test's own."""

import asyncio
from datetime import UTC, datetime, timedelta
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener
from zoneinfo import ZoneInfo

import pytest

from solrace import BadInput
from solrace import protocol as p
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace_server.clock import Clock
from solrace_server.logic.fixture import MOST_MISSED
from tests.server.room_driver import START, RoomDriver
from tests.serving import reach, secret_of, serving

MINUTE, HOUR = 60_000, 3600_000
WEEKLY = Schedule("2030-01-01T02:00", every=7)
GOLF = Settings(("golf",), any_deal=True)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("schedule", "dates"),
    [
        (("2027-03-25T20:00", "london", 7), ["03-25 20:00", "04-01 19:00", "04-08 19:00"]),
        (("2027-03-13T02:30", "New York", 1), ["03-13 07:30", "03-14 07:30", "03-15 06:30"]),
        (("2027-10-30T02:30", "Europe/Berlin", 1), ["10-30 00:30", "10-31 00:30", "11-01 01:30"]),
        (("2001-01-04 20:00", "asia/kolkata", 14), ["01-14 14:30", "01-28 14:30"]),
    ],
)
def test_dates_keep_to_the_local_clocks(schedule, dates):
    schedule, moment = Schedule(*schedule).checked(), utc("2027-01-01")
    for date in dates:
        moment = schedule.next_after(moment)
        assert moment == utc(f"2027-{date}")


@pytest.mark.parametrize(
    "schedule",
    [
        ("soon",),
        ("2030-01-01T20:00Z",),
        ("9999-12-31T23:59",),
        ("2030-01-01T20:00", "Europe"),
        ("2029-12-31T20:00",),
        ("2031-06-01T20:00",),
    ],
)
def test_a_schedule_that_makes_no_sense_is_refused(schedule):
    with pytest.raises(BadInput):
        RoomDriver(schedule=Schedule(*schedule))


def test_it_waits_with_nobody_in_it_and_starts_at_its_time_and_not_before():
    night = RoomDriver("ann", schedule=WEEKLY)
    with pytest.raises(p.Rejected, match="at most an hour early"):
        night.do("ann", p.Start())
    night.leave("ann")
    night.wait(90 * MINUTE)
    for name in "bob", "cat":
        night.join(name)
        night.do(name, p.Ready())
    with pytest.raises(p.Rejected, match="starts by itself"):
        night.do("bob", p.Start())
    night.wait(30 * MINUTE - 1)
    assert night.room.phase == "lobby"
    night.wait(1)
    assert night.room.phase == "countdown"


def test_one_person_waits_for_a_second_and_then_it_moves_on():
    night = RoomDriver("ann", schedule=WEEKLY)
    night.wait(2 * HOUR + 29 * MINUTE)
    assert (night.room.phase, night.room.fixture.starts) == ("lobby", utc("2030-01-01 02:00"))
    night.leave("ann")
    night.join("bob")
    with pytest.raises(p.Rejected, match="two are here"):
        night.do("bob", p.Start())
    night.wait(MINUTE)
    assert (night.room.members, night.room.fixture.starts) == ({}, utc("2030-01-08 02:00"))


@pytest.mark.parametrize(("late", "races"), [(10, 1), (45, 0), (30_000, 0)])
def test_a_server_that_was_down_at_the_hour_starts_late_or_not_at_all(late, races):
    night = RoomDriver("ann", "bob", schedule=WEEKLY)
    night.downtime += timedelta(hours=2, minutes=late)
    night.settle()
    night.wait(10_000)
    assert night.room.races == races
    assert races or night.utc < night.room.fixture.starts <= night.utc + timedelta(days=7)


def test_it_ends_when_nobody_has_come_for_a_long_time_or_it_has_no_other_date():
    for schedule, weeks in (WEEKLY, MOST_MISSED), (Schedule(WEEKLY.at), 1):
        night = RoomDriver("ann", schedule=schedule)
        for _ in range(weeks):
            assert not night.room.closed
            night.downtime += timedelta(days=7)
            night.settle()
        assert "without a race" in night.room.closed


def test_a_night_that_is_played_early_is_not_played_again_and_dates_can_be_skipped():
    night = RoomDriver("ann", schedule=WEEKLY)
    night.wait(HOUR)
    night.start().do("ann", p.SkipDate())
    night.leave("ann")
    assert night.room.fixture.starts == utc("2030-01-15 02:00")
    night.join("ann")
    night.do("ann", p.SkipDate())
    assert night.room.fixture.starts == utc("2030-01-22 02:00")
    night.do("ann", p.Reschedule(Schedule("2030-01-02T19:00", "Europe/Paris")))
    assert night.room.fixture.starts == utc("2030-01-02 18:00")
    with pytest.raises(p.Rejected, match="no later date"):
        night.do("ann", p.SkipDate())


async def test_one_link_serves_week_after_week_through_restarts(tmp_path, monkeypatch):
    now = utc("2030-03-25 09:00")
    monkeypatch.setattr(Clock, "utc", lambda _: now)
    async with serving(tmp_path) as venue:
        ann = await venue.connect("ann")
        schedule = Schedule("2030-03-28T20:00", "Europe/London", 7)
        code = (await ann.enter(p.Open(Settings(("golf",), 2, any_deal=True), schedule))).code
        await ann.leave()
    for week, date in enumerate(["2030-03-28T20:00:00Z", "2030-04-04T19:00:00Z"]):
        now = datetime.fromisoformat(date) - timedelta(milliseconds=20)
        async with serving(tmp_path) as venue:
            ann, bob, cat = [await venue.connect(name) for name in ("ann", "bob", "cat")]
            (listed,) = (await ann.ask(p.GetFixtures(), p.Fixtures)).fixtures
            assert (listed.code, listed.host, listed.fixture.starts) == (code, "ann", date)
            assert not (await bob.ask(p.GetFixtures(), p.Fixtures)).fixtures
            assert (await ann.enter(p.Watch(code))).table == []
            for session in bob, cat:
                await session.enter(p.Join(code))
            await reach("running", ann, bob, cat)
            for session in bob, cat:
                await session.leave()
            await ann.until(lambda a=ann, d=date: a.lobby.fixture.starts != d)
            match = await ann.ask(p.GetMatch(code), p.MatchResult)
            assert (match.id, match.verdict.reason) == (f"{code}-{week + 1}", "unfinished")


async def test_fixtures_are_limited_and_can_be_cancelled(tmp_path):
    daily = Schedule("2020-01-01T20:00", every=1)
    async with serving(tmp_path / "club", {"fixtures_per_player": 1}) as venue:
        ann = await venue.connect("ann")
        code = (await ann.enter(p.Open(GOLF, daily))).code
        with pytest.raises(p.Rejected, match="fixtures_per_player"):
            await ann.enter(p.Open(GOLF, daily))
        await ann.enter(p.Join(code))
        assert "cancelled" in (await ann.ask(p.CloseRoom(), p.Left)).why
        await ann.enter(p.Open(GOLF, daily))
    async with serving(tmp_path / "own", owner=secret_of("ann")) as venue:
        with pytest.raises(p.Rejected, match="stays up"):
            await (await venue.connect("ann")).enter(p.Open(GOLF, daily))


async def fetch_calendar(venue, **fields):
    site = f"http://127.0.0.1:{venue.port}"
    query = urlencode({"link": f"{site}/7GK2M9QD", "at": "2030-01-03T20:00"} | fields)

    def fetch():
        with build_opener(ProxyHandler({})).open(f"{site}/fixture.ics?{query}") as reply:
            return reply.read()

    return await asyncio.to_thread(fetch)


@pytest.mark.parametrize("zone", ["Europe/London", "Australia/Lord_Howe", "Asia/Tokyo"])
async def test_a_calendar_gets_the_same_dates_from_the_file(venue, zone):
    icalendar, rrule = pytest.importorskip("icalendar"), pytest.importorskip("dateutil.rrule")
    body = await fetch_calendar(venue, zone=zone, every=14)
    calendar = icalendar.Calendar.from_ical(body)
    (event,), (described,) = calendar.events, calendar.timezones
    assert not event.errors and event["URL"].endswith("/7GK2M9QD")
    assert max(map(len, body.split(b"\r\n"))) <= 75
    schedule, moment = Schedule("2030-01-03T20:00", zone, 14), START
    assert event.start.tzinfo == ZoneInfo(zone)
    first = event.start.replace(tzinfo=described.to_tz(lookup_tzid=False))
    for date in rrule.rrulestr(event["RRULE"].to_ical().decode(), dtstart=first)[:60]:
        moment = schedule.next_after(moment)
        assert date.astimezone(UTC) == moment


async def test_a_calendar_file_is_only_for_a_room_here_and_a_real_schedule(venue):
    assert b"RRULE" not in await fetch_calendar(venue)
    for wrong in {"link": "http://example.com/7GK2M9QD"}, {"zone": "a\r\nb"}, {"every": "-1"}:
        with pytest.raises(HTTPError, match="400"):
            await fetch_calendar(venue, **wrong)
