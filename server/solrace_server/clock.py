"""The server's clock: monotonic milliseconds that stand still whenever nobody can play."""

from datetime import UTC, datetime, timedelta
from time import monotonic_ns


class Clock:
    def __init__(self, reading: int = 0) -> None:
        self.stopped: int | None = reading
        self._offset = 0

    def now(self) -> int:
        if self.stopped is None:
            return monotonic_ns() // 1_000_000 + self._offset
        return self.stopped

    def start(self) -> None:
        self._offset = self.now() - monotonic_ns() // 1_000_000
        self.stopped = None

    def stop(self) -> None:
        self.stopped = self.now()

    def utc(self) -> datetime:
        """The date and time of day, which never stand still."""
        return datetime.now(UTC)

    def timestamp(self, later: timedelta = timedelta()) -> str:
        """ISO 8601 in UTC, which sorts as text."""
        return (self.utc() + later).strftime("%Y-%m-%dT%H:%M:%SZ")

    def today(self) -> str:
        return self.utc().date().isoformat()
