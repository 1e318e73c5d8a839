"""When a fixture is played. Its dates follow the clocks of one place, through daylight saving."""

import zoneinfo
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from solrace.errors import BadInput, quoted

LONGEST_REPEAT = 28
EARLY = timedelta(hours=1)
"""How long before its time a host may start a fixture."""
LATE = timedelta(minutes=30)
"""How long after its time it waits for two people."""


class Schedule(Struct, frozen=True):
    at: str
    """The first date and time on the clocks of `zone`, such as 2027-01-07T20:00."""
    zone: str = "UTC"
    every: Annotated[int, Meta(ge=0, le=LONGEST_REPEAT)] = 0
    """Days from one date to the next; 0 if there is only one."""

    def checked(self) -> "Schedule":
        """This schedule in its standard spelling, or BadInput if it does not make sense."""
        try:
            first = datetime.fromisoformat(self.at.strip())
        except ValueError:
            first = None
        if not first or first.tzinfo or not 2000 <= first.year < 3000:
            raise BadInput(f"{quoted(self.at)} is not a local time such as 2027-01-07T20:00")
        return replace(self, at=first.isoformat(timespec="minutes"), zone=zone_named(self.zone))

    @property
    def first(self) -> datetime:
        return self._in_utc(datetime.fromisoformat(self.at))

    def next_after(self, moment: datetime) -> datetime | None:
        """In UTC. An hour that the clocks skip is played an hour later, and a repeated one once."""
        local = self._local_after(moment)
        return self._in_utc(local) if local else None

    def after(self, moment: datetime) -> "Schedule | None":
        """The same schedule without its dates up to `moment`, if it has any others."""
        local = self._local_after(moment)
        return replace(self, at=local.isoformat(timespec="minutes")) if local else None

    def _local_after(self, moment: datetime) -> datetime | None:
        local, step = datetime.fromisoformat(self.at), timedelta(self.every)
        if step:
            local += step * max(0, (moment - self.first) // step - 1)
            while self._in_utc(local) <= moment:
                local += step
        return local if self._in_utc(local) > moment else None

    def _in_utc(self, local: datetime) -> datetime:
        return local.replace(tzinfo=zoneinfo.ZoneInfo(self.zone)).astimezone(UTC)

    @property
    def repeat(self) -> str:
        """Such as "every week"; empty if there is only one date."""
        weeks, days = divmod(self.every, 7)
        count, unit = (self.every, "day") if days else (weeks, "week")
        if not count:
            return ""
        return f"every {unit}" if count == 1 else f"every {count} {unit}s"


def zone_named(text: str) -> str:
    """The name of a time zone, from that name or its city, in any case."""
    if name := _zones().get("_".join(text.lower().split())):
        return name
    raise BadInput(f"{quoted(text)} is not a time zone such as Europe/London or UTC")


@cache
def _zones() -> dict[str, str]:
    names = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
    places = (name for name in names if not name.startswith("Etc/"))
    cities = {name.rpartition("/")[2].lower(): name for name in places}
    return cities | {name.lower(): name for name in names}
