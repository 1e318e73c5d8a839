"""What a kind of room decides: who may enter, when it starts, what it reveals and counts for."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, cast

from msgspec import Struct

from solrace.protocol import Kind, Rejected
from solrace.scoring import Player, Standing
from solrace.settings import Settings
from solrace_server.logic.deal import Deal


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


class Attempt(NamedTuple):
    """Somebody's one try at a stored deal."""

    day: str
    player: str
    deal: Deal
    ghosts: list[Standing]


class Policy(Struct, frozen=True):
    """Saved with its room. A subclass's tag is its `kind` on the wire."""

    has_host: ClassVar[bool] = False
    rematches: ClassVar[bool] = True
    embargoed: ClassVar[bool] = False
    """Whether others have yet to play the deal, so that no board or seed may be shown."""

    @property
    def kind(self) -> Kind:
        return cast(Kind, self.__struct_config__.tag)

    @property
    def attempt(self) -> Attempt | None:
        return None

    def check_entry(self, player: Player, room: Attendance) -> None:
        """Raise `Rejected` if this newcomer may not take a place."""

    def check_start(self, player: Player, is_host: bool, room: Attendance) -> None:
        """Raise `Rejected` if this member may not start the race."""
        raise Rejected("not_allowed", "This race starts by itself")

    def starts_after(self, room: Attendance, timing: Timing) -> int | None:
        """How long the lobby must stay like this before it starts by itself; None for never."""
        return None
