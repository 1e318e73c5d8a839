"""What the daily deal, challenges and practice share: one person, a stored deal, and ghosts."""

from typing import ClassVar

from solrace.protocol import require
from solrace.scoring import Player, Standing
from solrace.text import name_key
from solrace_server.logic.deal import Deal
from solrace_server.logic.policies.base import Attendance, Policy, Timing


class Attempt(Policy, frozen=True):
    key: str
    """What the deal is stored under: a day, a challenge's code, or a hash of its cards."""
    player: str
    deal: Deal
    ghosts: list[Standing]

    kind = "daily"  # The first clients know no other word for it.
    rematches = False
    purpose: ClassVar[str]

    def check_entry(self, player: Player, room: Attendance) -> None:
        own = name_key(player.name) == self.player and not room.races
        require(own, "This deal is played alone")

    def starts_after(self, room: Attendance, timing: Timing) -> int | None:
        return 0 if room.people else None
