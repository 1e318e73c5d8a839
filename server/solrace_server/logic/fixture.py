"""A room's schedule, and how far its present date has got. Times here are on the wall clock."""

from datetime import datetime, timedelta

from msgspec import Struct

from solrace.protocol import Rejected, require
from solrace.schedule import EARLY, LATE, Schedule

MOST_MISSED = 8
"""After so many dates in a row with no race, it ends."""
_FURTHEST = timedelta(days=366)
_MINUTE = 60_000


class Fixture(Struct):
    schedule: Schedule
    starts: datetime
    """The date that it is waiting for, or playing."""
    begun: bool = False
    missed: int = 0

    @classmethod
    def on(cls, schedule: Schedule, utc: datetime) -> "Fixture":
        schedule = schedule.checked()
        if not (starts := schedule.next_after(utc)):
            raise Rejected("bad_request", "That time has passed")
        if starts > utc + _FURTHEST:
            raise Rejected("limit", "A fixture can be at most a year away")
        return cls(schedule, starts)

    def left(self, utc: datetime) -> int:
        """Milliseconds until its time; negative after it."""
        return -((utc - self.starts) // timedelta(milliseconds=1))

    def is_missed(self, utc: datetime) -> bool:
        return not self.begun and utc >= self.starts + LATE

    def starts_after(self, people: int, gathering: int, utc: datetime) -> int | None:
        """As a policy's. Latecomers get a moment for others to follow them in."""
        left = self.left(utc)
        if self.begun or people < 2 or left > _MINUTE:
            return None
        return left if left > 0 else gathering

    def wakes_after(self, utc: datetime) -> int:
        """At least once a minute, since the wall clock can jump."""
        return self.left(utc) % _MINUTE or _MINUTE

    def check_start(self, by_a_host: bool, utc: datetime) -> None:
        """A stand-in cannot, or one person could use up the date before the others came."""
        if not self.begun:
            require(by_a_host, "This fixture starts by itself, once it is time and two are here")
            text = "A fixture can start at most an hour early; change its time instead"
            require(utc >= self.starts - EARLY, text)

    def reschedule(self, schedule: Schedule, utc: datetime) -> None:
        """A night that has begun goes on."""
        new = Fixture.on(schedule, utc)
        self.schedule, self.missed = new.schedule, 0
        self.starts = min(self.starts, utc) if self.begun else new.starts

    def skip(self, utc: datetime) -> None:
        skipped = self._following(utc) if self.begun else self.starts
        if not (rest := skipped and self.schedule.after(max(skipped, utc))):
            raise Rejected("not_allowed", "This fixture has no later date; move or cancel it")
        self.reschedule(rest, utc)

    def move_on(self, utc: datetime) -> bool:
        """To its next date. False if it has none."""
        self.missed = 0 if self.begun else self.missed + 1
        starts = self._following(utc)
        if not starts or self.missed >= MOST_MISSED:
            return False
        self.starts, self.begun = starts, False
        return True

    def _following(self, utc: datetime) -> datetime | None:
        return self.schedule.next_after(max(utc, self.starts))
