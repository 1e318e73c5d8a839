"""What the player has asked for, on the command line or in the menu."""

from dataclasses import dataclass, field, replace
from typing import Literal

from solrace.bots import LEVELS
from solrace.errors import BadInput
from solrace.protocol import Replay
from solrace.settings import Settings

MAX_BOTS = 15


@dataclass(frozen=True)
class Plan:
    kind: Literal["play", "host", "join", "watch", "quick", "daily", "replay"]
    server: str = ""
    """Its URL; empty for one that runs on this computer."""
    code: str = ""
    settings: Settings = field(default_factory=Settings)
    """A quick race or a daily deal takes only the game from these."""
    bots: int = 0
    level: str = ""
    """Empty for a mix."""
    replay: Replay | None = None
    """A race that has been read from a file."""

    def checked(self) -> "Plan":
        """This plan in its standard spelling, or BadInput if it does not make sense."""
        if not 0 <= self.bots <= MAX_BOTS:
            raise BadInput(f"A race can have from 0 to {MAX_BOTS} bots")
        if self.bots and self.settings.rated:
            raise BadInput("A rated race cannot have bots")
        return replace(self, settings=self.settings.checked())

    @property
    def levels(self) -> list[str]:
        return [self.level or LEVELS[(n + 1) % len(LEVELS)] for n in range(self.bots)]
