"""The running table of a match. A single race is a match of one round."""

from collections.abc import Collection, Iterable, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from solrace.protocol import MatchResult, Results
from solrace.scoring import Player, Tally, TeamScore, match_points, points_for
from solrace.settings import Settings
from solrace.text import name_key
from solrace.verdict import RaceVerdict, match_verdict, unfinished

_LONGEST_KNOCKOUT = 100
"""Racers who have walked away from their keyboards tie every round."""


class Placing(Struct, array_like=True):
    """What a match needs of a standing. A room keeps one for each board of each round."""

    players: list[Player]
    team: int
    place: int
    points: float
    left: bool
    progressed: bool


class Round(Struct):
    number: int
    id: str
    placings: list[Placing]
    teams: list[TeamScore]


class Match(Struct):
    """`table`, `teams` and `scorers` follow from `rounds`."""

    id: str = ""
    """That of its first race."""
    rounds: list[Round] = []
    """Those that count, in the order of play."""
    voided: dict[str, int] = {}
    """The id of each race that does not count, with the round that it was."""
    latest: int = 0
    """The round that was played last, even if it does not count."""
    knockout: bool = False
    table: dict[str, Tally] = {}
    teams: list[TeamScore] = []
    """Best first. In a single race their means; in a match, points for each round as a whole."""
    scorers: set[str] = set()
    """Those who have made progress in any round."""
    verdict: RaceVerdict | None = None
    final: bool = False
    """Its season has closed, so its host can no longer change it."""

    @classmethod
    def of(
        cls, races: Iterable[Results], settings: Settings, voided: Collection[str], over: bool
    ) -> "Match":
        """Worked out again from all of its races, in the order of play.

        If it is `over`, it is decided on the rounds that count, however few they are.
        """
        match = cls()
        for results in races:
            if results.id in voided:
                match.void_race(results.id)
            match.add_round(results, settings)
        if over and match.under_way:
            match.decide()
        return match

    @property
    def played(self) -> int:
        return len(self.rounds)

    @property
    def under_way(self) -> bool:
        return bool(self.id) and not self.verdict

    @property
    def next_round(self) -> int:
        """A round that was voided is played again before any later one."""
        numbers = {each.number for each in self.rounds}
        return next(number for number in count(1) if number not in numbers)

    @property
    def revision(self) -> int:
        """Grows with each round, void and verdict, though a void takes the other two away."""
        return 2 * self.played + 4 * len(self.voided) + bool(self.verdict)

    def is_out(self, key: str) -> bool:
        """A knockout takes nobody who was not in its first round."""
        closed = self.under_way and self.knockout and self.played > 0
        return closed and (key not in self.table or self.table[key].out > 0)

    def tallies(self) -> list[Tally]:
        """Best first; those knocked out follow, the latest first."""
        return sorted(self.table.values(), key=lambda t: (t.out > 0, -t.out, -t.points))

    def result(self) -> MatchResult:
        voided = list(self.voided)
        return MatchResult(self.id, self.tallies(), self.teams, self.verdict, voided=voided)

    def copy(self) -> "Match":
        """Later rounds do not change it."""
        table = {key: replace(tally) for key, tally in self.table.items()}
        rounds, voided, scorers = self.rounds.copy(), self.voided.copy(), self.scorers.copy()
        return replace(self, rounds=rounds, voided=voided, table=table, scorers=scorers)

    def without(self, ids: Collection[str]) -> "Match":
        """As if these races did not count. If it is over, it is decided on the rest."""
        match = self.copy()
        for each in self.rounds:
            if each.id in ids:
                match.void_round(each.number)
        if self.verdict and not match.verdict:
            if match.played and self.verdict.reason != "unfinished":
                match.decide()
            else:
                match.abandon()
        return match

    def add_round(self, results: Results, settings: Settings) -> None:
        self.id, self.knockout = self.id or results.id, settings.knockout and settings.is_match
        self.latest = self.next_round
        if results.id in self.voided:
            return
        standings = results.standings
        placings = [
            Placing(s.players, s.team, s.place, points, s.outcome == "left", len(s.curve) > 1)
            for s, points in zip(standings, match_points(standings), strict=True)
        ]
        self._count(Round(self.latest, results.id, placings, results.teams))
        if not settings.is_match:
            self.teams, self.verdict = results.teams, results.verdict
        elif self.played >= (settings.last_round or _LONGEST_KNOCKOUT):
            self.decide()

    def void_race(self, id: str) -> None:
        """One that has yet to be added."""
        self.id = self.id or id
        self.voided[id] = self.next_round

    def void_round(self, number: int) -> None:
        """One that counts. If the match was over, it goes on again."""
        rounds = self.rounds
        self.rounds, self.table, self.teams, self.scorers, self.verdict = [], {}, [], set(), None
        for each in rounds:
            if each.number == number:
                self.voided[each.id] = number
            else:
                self._count(each)

    def _count(self, round: Round) -> None:
        self.rounds.append(round)
        for placing in round.placings:
            for player in placing.players:
                tally = self.table.setdefault(name_key(player.name), Tally(player))
                tally.team = placing.team
                tally.points += placing.points
                if placing.progressed:
                    self.scorers.add(name_key(player.name))
        self._score_teams(round.teams)
        if self.knockout:
            self._knock_out(round.placings)

    def _score_teams(self, means: Sequence[TeamScore]) -> None:
        """Each round counts the same, however many were in each team for it."""
        totals = {score.team: score.points for score in self.teams}
        for score, points in zip(means, points_for([each.points for each in means]), strict=True):
            totals[score.team] = totals.get(score.team, 0) + points
        ranked = sorted(totals.items(), key=lambda item: (-item[1], item[0]))
        self.teams = [TeamScore(team, points) for team, points in ranked]

    def _knock_out(self, placings: Sequence[Placing]) -> None:
        """Whoever missed the round or left it goes out, and so does the last racer, if not tied."""
        last_place = max(placing.place for placing in placings)
        last = [placing for placing in placings if placing.place == last_place]
        staying = [placing for placing in placings if not placing.left]
        if len(staying) > 1 and len(last) == 1:
            staying = [placing for placing in staying if placing is not last[0]]
        self._keep_only({name_key(placing.players[0].name) for placing in staying})

    def _keep_only(self, keys: Collection[str]) -> None:
        for key, tally in self.table.items():
            if not tally.out and key not in keys:
                tally.out = self.played

    def check_rivals(self, present: Collection[str]) -> None:
        """Between rounds: a knockout is over once fewer than two who are still in it are here."""
        if self.under_way and self.knockout and self.played:
            staying = [key for key, tally in self.table.items() if not tally.out and key in present]
            if len(staying) == 1:
                self._keep_only(staying)
            if len(staying) < 2:
                self.decide()

    def abandon(self) -> None:
        if self.under_way:
            self.verdict = unfinished(self.played)

    def decide(self) -> None:
        scorers = {self.table[key].player for key in self.scorers}
        self.verdict = match_verdict(self.tallies(), self.teams, scorers, self.knockout)
