"""Dates and times of day, as people type and read them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from solrace.errors import BadInput, quoted
from solrace.schedule import LONGEST_REPEAT, Schedule, zone_named
from solrace.words import counted

_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]


def _any_of(names: list[str]) -> str:
    """A pattern for these names, each of which may be cut to three letters or more."""
    return "|".join(name[:end] for name in names for end in range(len(name), 2, -1))


_MONTH = rf"(?P<month>{_any_of(_MONTHS)})\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?: (?P<year>20\d\d))?"
_DATES = (
    r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
    rf"{_DAY} (?:of )?{_MONTH}{_YEAR}",
    rf"{_MONTH} {_DAY}{_YEAR}",
)
_WEEKDAY = rf"(?P<next>next )?(?P<name>{_any_of(_DAYS)})s?\.?"
_TIMES = (
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m?\.?",
    r"(?P<hour>\d\d?)(?:[:.h](?P<minute>\d\d)(?::00)?|h)",
)
_SOON = r"in (\d{1,3}) ?(?:(h|hours?)|m|mins?|minutes?)"
_NO_SUMMER = "EST", "MST"
"""These are zones, but without the daylight saving time that most who type them expect."""
_REPEATS = {"daily": "day", "weekly": "week", "fortnight": "2 weeks", "other week": "2 weeks"}


class _Words:
    """Text from which the parts that are understood are taken out."""

    def __init__(self, text: str) -> None:
        spaced = re.sub(r"(?<=\d)t(?=\d)|,", " ", text.lower())
        self.rest = " ".join(w for w in spaced.split() if w not in ("at", "on", "this", "the"))

    def take(self, *patterns: str) -> re.Match[str] | None:
        for pattern in patterns:
            if found := re.search(rf"(?<!\S){pattern}(?!\S)", self.rest, re.ASCII):
                self.rest = " ".join(self.rest.replace(found[0], " ", 1).split())
                return found
        return None


def own_zone() -> str:
    """Empty if it has no name, or if that does not fit the clock, as with TZ=CET-1."""
    from tzlocal import get_localzone_name  # Few commands need it.

    try:
        zone, now = zone_named(get_localzone_name() or ""), datetime.now().astimezone()
    except (LookupError, ValueError):
        return ""
    return zone if now.astimezone(ZoneInfo(zone)).utcoffset() == now.utcoffset() else ""


def read_when(text: str, zone: str, every: int = 0, now: datetime | None = None) -> Schedule:
    """The next time that fits the text. `zone` is for a text that names none, and may be empty."""
    words, now = _Words(text), now or datetime.now(UTC)
    if soon := words.take(_SOON):
        zone = _zone(text, words.rest, zone if every else zone or "UTC")
        minutes = int(soon[1]) * (60 if soon[2] else 1)
        return _schedule((now + timedelta(minutes=minutes)).astimezone(ZoneInfo(zone)), zone, every)
    relative, weekday = words.take("(?:today|tonight|tomorrow)"), words.take(_WEEKDAY)
    evening = bool(relative and relative[0] == "tonight")
    clock, dated = _time_of_day(words, evening), words.take(*_DATES)
    if clock is None:
        raise BadInput(f"{quoted(text)} needs a time of day, as in 'thu 20:00' or 'thu 8pm'")
    zone = _zone(text, words.rest, zone)
    today = now.astimezone(ZoneInfo(zone)).date()
    if dated:
        days = _dates(dated, today)
    elif relative:
        days = [today + timedelta(relative[0] == "tomorrow")]
    else:
        days = [today + timedelta(n) for n in range(1 if weekday and weekday["next"] else 0, 8)]
    moments = [datetime.combine(day, clock, ZoneInfo(zone)) for day in days]
    if not (ahead := [moment for moment in moments if moment > now]):
        raise BadInput(f"{quoted(text)} has passed" if days else f"{quoted(text)} is not a date")
    if weekday:
        candidates = ahead[:1] if dated else ahead
        if not (fits := [m for m in candidates if _DAYS[m.weekday()].startswith(weekday["name"])]):
            raise BadInput(f"{ahead[0].day} {ahead[0]:%B %Y} is a {ahead[0]:%A}")
        ahead = fits
    return _schedule(ahead[0], zone, every)


def _schedule(local: datetime, zone: str, every: int) -> Schedule:
    return Schedule(f"{local:%Y-%m-%dT%H:%M}", zone, every).checked()


def _time_of_day(words: _Words, evening: bool) -> time | None:
    if words.take("(?:noon|midday)"):
        return time(12)
    if not (found := words.take(*_TIMES)):
        return None
    hour, minute, half = (
        int(found["hour"]),
        int(found["minute"] or 0),
        found.groupdict().get("half"),
    )
    if hour > 23 or minute > 59 or (half == "a" and hour > 12):
        raise BadInput(f"{quoted(found[0])} is not a time of day")
    if half or (evening and hour < 12):
        hour = hour % 12 + (0 if half == "a" else 12)
    return time(hour, minute)


def _dates(found: re.Match[str], today: date) -> list[date]:
    """With no year, this year's and the next."""
    month = found["month"]
    number = int(month) if month.isdecimal() else [m[:3] for m in _MONTHS].index(month[:3]) + 1
    dates = []
    for year in [int(found["year"])] if found["year"] else [today.year, today.year + 1]:
        with suppress(ValueError):
            dates.append(date(year, number, int(found["day"])))
    return dates


def _zone(text: str, rest: str, otherwise: str) -> str:
    if not rest:
        if not otherwise:
            raise BadInput(f"Add your time zone or its city, as in {quoted(f'{text} London')}")
        return otherwise
    with suppress(BadInput):
        if (zone := zone_named(rest.removesuffix(" time"))) not in _NO_SUMMER:
            return zone
    raise BadInput(
        f"{quoted(rest)} is not a date such as 14 jan, nor a time zone such as America/New_York"
    )


def read_repeat(text: str) -> int:
    """In days; 0 for none."""
    clean = " ".join(text.lower().split()).removeprefix("every ")
    found = re.fullmatch(r"([0-9]{0,2}) ?(?:(w|weeks?)|d|days?)", _REPEATS.get(clean, clean))
    days = int(found[1] or 1) * (7 if found[2] else 1) if found else 0
    if not 1 <= days <= LONGEST_REPEAT:
        raise BadInput(f"{quoted(text)} is not day, week, or up to 4 weeks, as in '2 weeks'")
    return days


def date_in_words(moment: datetime, zone: str) -> str:
    """On the clocks of `zone`, or with none on this computer's."""
    local = moment.astimezone(ZoneInfo(zone) if zone else None)
    return f"{local:%a} {local.day} {local:%b %H:%M %Z}"


def wait_in_words(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    days, hour = divmod(hours, 24)
    if days:
        return f"{counted(days, 'day')} {counted(hour, 'hour')}"
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
