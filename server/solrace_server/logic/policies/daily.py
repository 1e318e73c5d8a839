"""One person's attempt at the day's deal, beside the ghosts of earlier ones."""

from solrace.protocol import require
from solrace.rules import Rules
from solrace.scoring import Player, Standing
from solrace.settings import Settings
from solrace.text import name_key
from solrace_server.logic.deal import Deal
from solrace_server.logic.policies.base import Attempt, Attendance, Policy, Timing


class Daily(Policy, frozen=True, tag="daily"):
    day: str
    player: str
    deal: Deal
    ghosts: list[Standing]

    rematches = False
    embargoed = True

    @staticmethod
    def settings(rules: Rules) -> Settings:
        return Settings((rules.spec,), watch="sealed")

    @property
    def attempt(self) -> Attempt:
        return Attempt(self.day, self.player, self.deal, self.ghosts)

    def check_entry(self, player: Player, room: Attendance) -> None:
        own = name_key(player.name) == self.player and not room.races
        require(own, "A daily deal is played alone; you can only watch")

    def starts_after(self, room: Attendance, timing: Timing) -> int | None:
        return 0 if room.people else None
