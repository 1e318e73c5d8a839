"""What a host chooses for a race or a match."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from solrace.difficulty import Difficulty, difficulties
from solrace.errors import BadInput
from solrace.fitness import check_fit_to_race
from solrace.games import rules_for
from solrace.positions import read_position, write_position
from solrace.rules import Rules, Score
from solrace.text import clean_season, clean_seed, name_key

WatchMode = Literal["live", "sealed", "off"]

MAX_ROUNDS = 50
MAX_TEAMS = 8
HIDDEN_SEED = "(hidden)"
"""Stands for a chosen seed or board in a lobby. Sent back in new settings, it keeps that."""
MAX_BOTS = 15
_Seconds = Annotated[int, Meta(ge=0, le=7 * 24 * 3600)]


class Settings(Struct, frozen=True):
    games: tuple[str, ...] = ("klondike",)
    """One game spec, or a playlist."""
    rounds: int = 0
    """0: one for each game, or in a knockout as many as it takes."""
    score: Score | None = None
    """None: each game's own default. Likewise `limit`."""
    limit: _Seconds | None = None
    """0: no time limit."""
    grace: _Seconds = 120
    seed: str = ""
    """Empty: a fresh secret deal."""
    any_deal: bool = False
    undo: bool = True
    public: bool = False
    watch: WatchMode | None = None
    """None: sealed, and by invitation unless it is public or rated."""
    knockout: bool = False
    teams: int = 0
    coop: bool = False
    rated: bool = False
    difficulty: Difficulty = "normal"
    board: str = ""
    """Position text, to race on in place of a deal."""
    season: str | None = None
    """The one that its matches count towards, or empty. None keeps any that the room has."""

    def checked(self) -> "Settings":
        """These settings in their standard spelling, or BadInput if they do not make sense."""
        if not (1 <= len(self.games) <= MAX_ROUNDS and 0 <= self.rounds <= MAX_ROUNDS):
            raise BadInput(f"A match has from 1 to {MAX_ROUNDS} rounds")
        games = [rules_for(spec) for spec in self.games]
        if self.score and not any(self.score in rules.scores for rules in games):
            valid = " or ".join(games[0].scores)
            raise BadInput(f"{games[0].title} is scored by {valid}, not by {self.score}")
        if not 0 <= self.teams <= MAX_TEAMS or (self.teams == 1 and not self.coop):
            raise BadInput(f"There can be from 2 to {MAX_TEAMS} teams")
        if self.knockout and (self.teams or self.coop):
            raise BadInput("A knockout is for single racers, not teams")
        tidy = replace(
            self,
            games=tuple(rules.spec for rules in games),
            seed=clean_seed(self.seed),
            board=self._checked_board(games[0]),
            season=self.season and clean_season(self.season),
            teams=self.teams or int(self.coop),
        )
        if self.rated:
            tidy._check_rated(games)
        if self.difficulty != "normal":
            tidy._check_difficulty(games)
        return tidy

    def _checked_board(self, rules: Rules) -> str:
        if not self.board:
            return ""
        if self.seed.strip() or self.is_match:
            raise BadInput("A board holds its own cards for one race; give no seed and no rounds")
        if self.board == HIDDEN_SEED:
            return self.board
        _, position = read_position(self.board, rules)
        check_fit_to_race(rules, position)
        return write_position(rules, position)

    def _check_difficulty(self, games: list[Rules]) -> None:
        if self.chosen or self.any_deal:
            raise BadInput("Only a proven deal that the server picks has a difficulty")
        if not any(self.difficulty in difficulties(rules) for rules in games):
            levels = " and ".join(difficulties(games[0]))
            raise BadInput(f"{games[0].spec} has no {self.difficulty} deals, only {levels} ones")

    def _check_rated(self, games: list[Rules]) -> None:
        obstacles = {
            "use a chosen seed": self.seed,
            "use a chosen board": self.board,
            "be watched live": self.watch == "live",
            "share boards": self.coop,
            **{f"be a game of {rules.title}": not rules.has_choices for rules in games},
        }
        for obstacle, present in obstacles.items():
            if present:
                raise BadInput(f"A rated race cannot {obstacle}")

    def shown(self) -> "Settings":
        """As a room is told them: the seed would give the deal away."""
        seed, board = self.seed and HIDDEN_SEED, self.board and HIDDEN_SEED
        return replace(self, seed=seed, board=board, season=self.season or "")

    @property
    def chosen(self) -> bool:
        """Whether the host chose the cards."""
        return bool(self.seed or self.board)

    @property
    def watch_mode(self) -> WatchMode:
        return self.watch or "sealed"

    @property
    def by_invitation(self) -> bool:
        """Whether the host can show a sealed race's boards to some of its watchers."""
        return not (self.watch or self.public or self.rated)

    @property
    def last_round(self) -> int:
        """0 for a knockout that goes on until one racer is left."""
        return self.rounds or (0 if self.knockout else len(self.games))

    @property
    def is_match(self) -> bool:
        return self.last_round != 1

    @property
    def season_key(self) -> str:
        return name_key(self.season or "")

    @property
    def has_table(self) -> bool:
        """A season is a table over matches, so there a single race is a match of one round."""
        return self.is_match or bool(self.season)

    def rules(self, round: int) -> Rules:
        return rules_for(self.games[(round - 1) % len(self.games)])

    def score_for(self, rules: Rules) -> Score:
        return self.score if self.score in rules.scores else rules.scores[0]

    def limit_for(self, rules: Rules) -> int:
        return 60 * rules.minutes if self.limit is None else self.limit

    def difficulty_for(self, rules: Rules) -> Difficulty:
        return self.difficulty if self.difficulty in difficulties(rules) else "normal"
