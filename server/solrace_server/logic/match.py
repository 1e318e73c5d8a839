"""The running table of a match. A single race is a match of one round."""

from collections.abc import Collection, Sequence
from statistics import fmean

from msgspec import Struct

from solrace.protocol import Tally, TeamScore
from solrace.scoring import Standing, match_points
from solrace.settings import Settings
from solrace.text import name_key

_LONGEST_KNOCKOUT = 100
"""Racers who have walked away from their keyboards tie every round."""


class Match(Struct):
    played: int = 0
    table: dict[str, Tally] = {}
    champions: list[str] = []

    @property
    def under_way(self) -> bool:
        return self.played > 0 and not self.champions

    def is_out(self, key: str) -> bool:
        return self.under_way and key in self.table and self.table[key].out > 0

    def add_round(self, standings: Sequence[Standing], knockout: bool) -> None:
        self.played += 1
        last_place = max(standing.place for standing in standings)
        last = [standing for standing in standings if standing.place == last_place]
        for standing, points in zip(standings, match_points(standings), strict=True):
            for player in standing.players:
                tally = self.table.setdefault(name_key(player.name), Tally(player))
                tally.team = standing.team
                tally.points += points
                if knockout and len(standings) > 1 and last == [standing]:
                    tally.out = self.played

    def crown(self, settings: Settings, present: Collection[str]) -> None:
        """Name the champions, if the match has run its course."""
        field = [tally for tally in self.table.values() if not tally.out]
        over = self.played >= (settings.last_round or _LONGEST_KNOCKOUT)
        if settings.knockout:
            staying = [tally for tally in field if name_key(tally.player.name) in present]
            field, over = staying or field, over or len(staying) < 2
        if not over:
            return
        if teams := self.teams():
            best = {team.team for team in teams if team.points == teams[0].points}
            field = [tally for tally in field if tally.team in best]
        else:
            most = max(tally.points for tally in field)
            field = [tally for tally in field if tally.points == most]
        self.champions = [tally.player.label for tally in field]

    def tallies(self) -> list[Tally]:
        """Best first; those knocked out follow, the latest first."""
        return sorted(self.table.values(), key=lambda t: (t.out > 0, -t.out, -t.points))

    def teams(self) -> list[TeamScore]:
        scores = [
            TeamScore(team, fmean(t.points for t in self.table.values() if t.team == team))
            for team in sorted({tally.team for tally in self.table.values()} - {0})
        ]
        return sorted(scores, key=lambda score: -score.points)
