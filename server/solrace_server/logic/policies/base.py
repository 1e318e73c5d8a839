"""What a kind of room decides: who may enter, when it starts, what it reveals and counts for."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from msgspec import Struct

from solrace.protocol import Kind, Rejected
from solrace.scoring import Player
from solrace.settings import Settings


class Timing(NamedTuple):
    countdown: int = 3_000
    intermission: int = 15_000
    gathering: int = 5_000
    """How long a quick race waits for more people once it has two."""
    idle: int = 30 * 60_000


class Attendance(NamedTuple):
    """A room, as much as its policy needs to know of it."""

    settings: Settings
    people: Sequence[Player]
    """Those who would race now: connected, not knocked out, and not bots."""
    races: int
    """How many have started."""
    mid_match: bool


class Policy(Struct, frozen=True):
    """Saved with its room, under the tag of its class."""

    kind: ClassVar[Kind]
    has_host: ClassVar[bool] = False
    rematches: ClassVar[bool] = True
    embargoed: ClassVar[bool] = False
    """Whether others have yet to play the deal, so that no board or seed may be shown."""
    allows_help: ClassVar[bool] = False

    @property
    def deal_is_known(self) -> bool:
        """Whether somebody may have told the racers the cards, so that it sets no record."""
        return False

    def timing(self, usual: Timing) -> Timing:
        return usual

    def check_entry(self, player: Player, room: Attendance) -> None:
        """Raise `Rejected` if this newcomer may not take a place."""

    def check_start(self, player: Player, room: Attendance) -> None:
        """Raise `Rejected` if this member may not start the race."""
        raise Rejected("not_allowed", "This race starts by itself")

    def starts_after(self, room: Attendance, timing: Timing) -> int | None:
        """How long the lobby must stay like this before it starts by itself; None for never."""
        return None
