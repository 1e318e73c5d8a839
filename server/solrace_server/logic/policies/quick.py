"""A public, rated room for whoever wants one game now. Somebody left alone may race bots."""

from solrace.protocol import require
from solrace.rules import Rules
from solrace.scoring import Player
from solrace.settings import Settings
from solrace_server.logic.policies.base import Attendance, Policy, Timing


class Quick(Policy, frozen=True, tag="quick"):
    kind = "quick"

    @staticmethod
    def settings(rules: Rules) -> Settings:
        return Settings((rules.spec,), public=True, rated=rules.has_choices)

    def check_entry(self, player: Player, room: Attendance) -> None:
        rated = room.settings.rated and len(room.people) > 1
        require(not (player.bot and rated), "Bots cannot enter a rated race")

    def check_start(self, player: Player, room: Attendance) -> None:
        require(room.people == [player], "A quick race starts by itself")

    def starts_after(self, room: Attendance, timing: Timing) -> int | None:
        return timing.gathering if len(room.people) > 1 else None
