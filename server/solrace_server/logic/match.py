"""The running table of a match. A single race is a match of one round."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from solrace.protocol import Results
from solrace.scoring import Standing, Tally, TeamScore, match_points, points_for
from solrace.settings import Settings
from solrace.text import name_key
from solrace.verdict import RaceVerdict, match_verdict, unfinished

_LONGEST_KNOCKOUT = 100
"""Racers who have walked away from their keyboards tie every round."""


class Match(Struct):
    id: str = ""
    """That of its first race."""
    played: int = 0
    knockout: bool = False
    table: dict[str, Tally] = {}
    teams: list[TeamScore] = []
    """Best first. In a single race their means; in a match, points for each round as a whole."""
    scorers: set[str] = set()
    """Those who have made progress in any round."""
    verdict: RaceVerdict | None = None

    @property
    def under_way(self) -> bool:
        return self.played > 0 and not self.verdict

    def is_out(self, key: str) -> bool:
        """A knockout takes nobody who was not in its first round."""
        return (
            self.under_way and self.knockout and (key not in self.table or self.table[key].out > 0)
        )

    def tallies(self) -> list[Tally]:
        """Best first; those knocked out follow, the latest first."""
        return sorted(self.table.values(), key=lambda t: (t.out > 0, -t.out, -t.points))

    def add_round(self, results: Results, settings: Settings) -> None:
        self.id, self.played, self.knockout = (
            self.id or results.id,
            self.played + 1,
            settings.knockout,
        )
        standings = results.standings
        for standing, points in zip(standings, match_points(standings), strict=True):
            for player in standing.players:
                tally = self.table.setdefault(name_key(player.name), Tally(player))
                tally.team = standing.team
                tally.points += points
                if len(standing.curve) > 1:
                    self.scorers.add(name_key(player.name))
        if not settings.is_match:
            self.teams, self.verdict = results.teams, results.verdict
            return
        self._score_teams(results.teams)
        if self.knockout:
            self._knock_out(standings)
        if self.played >= (settings.last_round or _LONGEST_KNOCKOUT):
            self._decide()

    def _score_teams(self, means: Sequence[TeamScore]) -> None:
        """Each round counts the same, however many were in each team for it."""
        totals = {score.team: score.points for score in self.teams}
        for score, points in zip(means, points_for([each.points for each in means]), strict=True):
            totals[score.team] = totals.get(score.team, 0) + points
        ranked = sorted(totals.items(), key=lambda item: (-item[1], item[0]))
        self.teams = [TeamScore(team, points) for team, points in ranked]

    def _knock_out(self, standings: Sequence[Standing]) -> None:
        """Whoever missed the round or left it goes out, and so does the last racer, if not tied."""
        last_place = max(standing.place for standing in standings)
        last = [standing for standing in standings if standing.place == last_place]
        staying = [standing for standing in standings if standing.outcome != "left"]
        if len(staying) > 1 and len(last) == 1:
            staying = [standing for standing in staying if standing is not last[0]]
        self._keep_only({name_key(standing.players[0].name) for standing in staying})

    def _keep_only(self, keys: Collection[str]) -> None:
        for key, tally in self.table.items():
            if not tally.out and key not in keys:
                tally.out = self.played

    def check_rivals(self, present: Collection[str]) -> None:
        """Between rounds: a knockout is over once fewer than two who are still in it are here."""
        if self.under_way and self.knockout:
            staying = [key for key, tally in self.table.items() if not tally.out and key in present]
            if len(staying) == 1:
                self._keep_only(staying)
            if len(staying) < 2:
                self._decide()

    def abandon(self) -> None:
        if self.under_way:
            self.verdict = unfinished(self.played)

    def _decide(self) -> None:
        scorers = {self.table[key].player for key in self.scorers}
        self.verdict = match_verdict(self.tallies(), self.teams, scorers, self.knockout)
