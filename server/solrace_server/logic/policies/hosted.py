"""A room that somebody opened, and runs."""

from solrace.protocol import require
from solrace.scoring import Player
from solrace_server.logic.policies.base import Attendance, Policy


class Hosted(Policy, frozen=True, tag="race"):
    kind = "race"
    has_host = True

    def check_entry(self, player: Player, room: Attendance) -> None:
        require(not (player.bot and room.settings.rated), "Bots cannot enter a rated race")

    def check_start(self, player: Player, room: Attendance) -> None:
        enough = not room.settings.rated or len(room.people) > 1 or room.mid_match
        require(enough, "A rated race needs two people")
