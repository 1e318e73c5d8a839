"""What the player has asked for, on the command line or in the menu."""

from dataclasses import dataclass, field, replace
from typing import Literal

import msgspec

from solrace.bots import LEVELS
from solrace.difficulty import difficulties
from solrace.errors import BadInput
from solrace.game import Game
from solrace.games import rules_for
from solrace.positions import write_position
from solrace.protocol import EntryRule, Replay
from solrace.record import Record
from solrace.schedule import Schedule
from solrace.settings import MAX_BOTS, Settings

Command = Literal[
    "play", "host", "join", "watch", "quick", "daily", "replay", "practice", "challenge", "fixtures"
]


@dataclass(frozen=True)
class Plan:
    kind: Command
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
    record: Record | None = None
    """The one that `replay` was made from."""
    my_pace: bool = False
    """Whether the first bot moves at the player's recent pace."""
    par: bool = False
    """In practice: whether par runs as a ghost."""
    mid_game: bool = False
    """In practice: whether the board comes from the middle of a game, and so sets no best."""
    schedule: Schedule | None = None
    racing: bool = True
    entry: EntryRule = "open"
    invitation: str = ""
    """From a link to a server for members."""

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
        if (self.schedule or self.kind == "fixtures") and not self.server:
            raise BadInput("A fixture needs a server that stays up; choose one, as with --server")
        settings = self.settings.checked()
        if settings.seed and not settings.is_match:  # A match makes its rounds' seeds from it.
            seed = settings.rules(1).read_seed(settings.seed)
            settings = msgspec.structs.replace(settings, seed=seed)
        return replace(self, settings=settings)

    def on_deal(self, seed: str = "", board: str = "") -> "Plan":
        """The same practice on a seed, or else on a board, or with neither on a fresh deal."""
        settings = msgspec.structs.replace(self.settings, seed=seed, board="" if seed else board)
        return replace(self, settings=settings, mid_game=self.mid_game and bool(settings.board))

    @property
    def levels(self) -> list[str]:
        return [self.level or LEVELS[(n + 1) % len(LEVELS)] for n in range(self.bots)]


class StartPractice(Exception):
    """Raised by a screen. It closes all that are open, down to the flow that holds the session."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan


def practice_of(settings: Settings) -> Plan:
    """Practice at the first of these games, with those of the settings that apply to one racer."""
    rules = settings.rules(1)
    kept = Settings(
        (rules.spec,),
        score=settings.score_for(rules),
        undo=settings.undo,
        difficulty=settings.difficulty_for(rules),
    )
    return Plan("practice", settings=kept)


def practice_from(record: Record, game: Game | None = None) -> Plan:
    """Practice on a record's deal, from its start or from where `game` stands."""
    plan = practice_of(Settings((record.rules.spec,), score=record.score, undo=record.undo))
    if game and game.now != record.deal:
        return replace(plan.on_deal(board=game.position()), mid_game=True).checked()
    plan = replace(plan, mid_game=any(board.standing.assisted for board in record.boards))
    return plan.on_deal(record.seed, write_position(record.rules, record.deal))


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
