"""A race's own clock, which a lone racer can pause and an outage holds."""

from msgspec import Struct

_LONGEST_HOLD = 15_000
"""How long those who are back after an outage wait for those who are not."""
_BRIEF = 1500
"""After a handover that took less than this, the racers need no countdown."""


class RaceClock(Struct):
    """Its fields are times on the server's clock."""

    began: int
    """Moved on by the length of each stop."""
    paused_since: int | None = None
    was_paused: bool = False
    held: bool = False
    """Whether it stands for an outage, rather than by a racer's wish."""
    resumes: int | None = None
    brief: bool = False
    """Whether it is held only for a handover."""

    def read(self, now: int) -> int:
        return (now if self.paused_since is None else self.paused_since) - self.began

    def pause(self, paused: bool, now: int) -> None:
        if paused:
            self.paused_since = now if self.paused_since is None else self.paused_since
            self.was_paused, self.held, self.resumes = True, False, None
        elif not self.held:
            self._resume(now)

    def shift(self, ms: int) -> None:
        self.began += ms
        self.paused_since, self.resumes = shifted(self.paused_since, ms), shifted(self.resumes, ms)

    def hold(self, now: int, brief: bool = False) -> None:
        self.brief = brief and self.paused_since is None
        if self.paused_since is None:
            self.paused_since, self.held = now, True
        self.resumes = None

    def release(self, now: int, back: int, expected: int, countdown: int) -> None:
        """End a hold, after a countdown, once the racers are back."""
        if not self.held or self.paused_since is None:
            return
        waited = now >= self.paused_since + _LONGEST_HOLD
        if self.resumes is None and (back == expected or (back and waited)):
            unnoticed = self.brief and now < self.paused_since + _BRIEF
            self.resumes = now if unnoticed else now + countdown
        if self.resumes is not None and now >= self.resumes:
            self._resume(now)

    def deadline(self, ends: int | None) -> int | None:
        """When it next needs attention, given the reading at which the race ends."""
        if self.paused_since is None:
            return self.began + ends if ends else None
        return self.resumes or self.paused_since + _LONGEST_HOLD if self.held else None

    def _resume(self, now: int) -> None:
        if self.paused_since is not None:
            self.began += now - self.paused_since
        self.paused_since, self.held, self.resumes = None, False, None


def shifted(time: int | None, ms: int) -> int | None:
    return None if time is None else time + ms
