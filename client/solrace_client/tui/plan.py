"""What the player has asked for, on the command line or in the menu."""

from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec

from solrace.bots import LEVELS
from solrace.difficulty import difficulties
from solrace.errors import BadInput
from solrace.games import rules_for
from solrace.protocol import Replay
from solrace.settings import MAX_BOTS, Settings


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
    key: str = ""
    """From a watch link."""

    def checked(self) -> "Plan":
        """This plan in its standard spelling, or BadInput if it does not make sense."""
        if self.key and self.kind == "join":
            raise BadInput(
                "That is a watch link: open it with 'watch'. To race, leave out its last part"
            )
        if not 0 <= self.bots <= MAX_BOTS:
            raise BadInput(f"A race can have from 0 to {MAX_BOTS} bots")
        if self.bots and self.settings.rated:
            raise BadInput("A rated race cannot have bots")
        settings = self.settings.checked()
        if settings.seed and not settings.is_match:  # A match makes its rounds' seeds from it.
            seed = settings.rules(1).read_seed(settings.seed)
            settings = msgspec.structs.replace(settings, seed=seed)
        return replace(self, settings=settings)

    @property
    def levels(self) -> list[str]:
        return [self.level or LEVELS[(n + 1) % len(LEVELS)] for n in range(self.bots)]


def deal_name(settings: Settings, seed: str) -> str:
    """Such as "Microsoft deal 617"; often nothing."""
    return "" if settings.is_match else settings.rules(1).deal_name(seed)


def with_games(settings: Settings, games: tuple[str, ...]) -> Settings:
    """Keeps the other settings, as far as these games have them."""
    if games == settings.games:
        return settings
    rules = [*map(rules_for, games)]
    score = settings.score if any(settings.score in each.scores for each in rules) else None
    has_level = any(settings.difficulty in difficulties(each) for each in rules)
    level = settings.difficulty if has_level else "normal"
    return msgspec.structs.replace(settings, games=games, score=score, difficulty=level, board="")
