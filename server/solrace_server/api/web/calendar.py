"""A fixture as a calendar file (RFC 5545). The link says all, so any server can answer."""

import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from urllib.parse import parse_qsl
from zoneinfo import ZoneInfo

import msgspec
from websockets.http11 import Response

from solrace.errors import BadInput
from solrace.schedule import Schedule
from solrace.text import CODE_LENGTH
from solrace_server.net.http import response

_LINK = re.compile(rf"https?://(?P<host>[\w.:\[\]-]{{1,100}})/(?P<code>\w{{{CODE_LENGTH}}})", re.A)
_STAMP = "%Y%m%dT%H%M%S"
_WEEK, _WEEKS_COVERED = timedelta(weeks=1), 5 * 53


def calendar_file(query: str, hosts: Collection[str]) -> Response:
    fields = dict(parse_qsl(query))
    link = _LINK.fullmatch(fields.get("link", ""))
    if not link or link["host"] not in hosts:
        return response(400, "A calendar file is made only for a link to a room on this server")
    try:
        schedule = msgspec.convert(fields, Schedule, strict=False).checked()
    except (BadInput, msgspec.ValidationError) as error:
        return response(400, f"That is no schedule: {error}")
    rows = _calendar(link[0], f"{link['code']}@{link['host']}", schedule)
    body = "".join(f"{_folded(row)}\r\n" for row in rows).encode()
    headers = {"Content-Disposition": 'attachment; filename="solrace.ics"'}
    return response(200, body, "text/calendar; charset=utf-8", headers)


def _calendar(link: str, uid: str, schedule: Schedule) -> Iterator[str]:
    first, now = datetime.fromisoformat(schedule.at), datetime.now(UTC)
    yield from ("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Solrace//Fixture//EN")
    yield from _zone(schedule.zone, first.year)
    yield from ("BEGIN:VEVENT", f"UID:{uid}", f"DTSTAMP:{now:{_STAMP}}Z")
    yield from (f"DTSTART;TZID={schedule.zone}:{first:{_STAMP}}", "DURATION:PT1H")
    if schedule.every % 7:
        yield f"RRULE:FREQ=DAILY;INTERVAL={schedule.every}"
    elif schedule.every:
        yield f"RRULE:FREQ=WEEKLY;INTERVAL={schedule.every // 7}"
    yield from ("SUMMARY:Solrace race night", f"URL:{link}", f"LOCATION:{link}")
    yield from ("END:VEVENT", "END:VCALENDAR")


@lru_cache(64)
def _zone(name: str, year: int) -> tuple[str, ...]:
    """Its changes of the clocks for five years, for a calendar that does not know it by name."""
    zone, moment = ZoneInfo(name), datetime(year, 1, 1, tzinfo=UTC) - _WEEK
    rows = ["BEGIN:VTIMEZONE", f"TZID:{name}", *_period(zone, moment, moment)]
    for _ in range(_WEEKS_COVERED):
        before, after = moment, moment + _WEEK
        moment = after
        if _offset(zone, before) != _offset(zone, after):
            while after - before > timedelta(minutes=1):
                middle = (before + (after - before) / 2).replace(second=0, microsecond=0)
                changed = _offset(zone, middle) != _offset(zone, before)
                before, after = (before, middle) if changed else (middle, after)
            rows += _period(zone, before, after)
    return (*rows, "END:VTIMEZONE")


def _offset(zone: ZoneInfo, moment: datetime) -> timedelta:
    return moment.astimezone(zone).utcoffset() or timedelta()


def _period(zone: ZoneInfo, before: datetime, start: datetime) -> list[str]:
    old, new = before.astimezone(zone), start.astimezone(zone)
    kind = "DAYLIGHT" if _offset(zone, start) > _offset(zone, before) else "STANDARD"
    onset = f"DTSTART:{start + _offset(zone, before):{_STAMP}}"
    return [f"BEGIN:{kind}", onset, f"TZOFFSETFROM:{old:%z}", f"TZOFFSETTO:{new:%z}", f"END:{kind}"]


def _folded(row: str) -> str:
    """The format allows 75 bytes before a line break. All of ours are ASCII."""
    return "\r\n ".join(row[at : at + 74] for at in range(0, len(row), 74))
