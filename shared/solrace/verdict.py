"""Who won a race or a match, and why. It is decided here alone; everything else only shows it."""

from collections.abc import Collection, Sequence
from typing import Literal

from msgspec import Struct

from solrace.record import Record
from solrace.scoring import COMPLETE, Player, Standing, Tally, TeamScore, team_means
from solrace.words import clock, counted, listed


class RaceVerdict(Struct, frozen=True):
    """On one race, or on a match of them."""

    winner: Literal["racer", "team", "tie", "nobody"]
    reason: str
    headline: str
    players: list[Player] = []
    """Everybody who won or tied, with each member of a team."""
    teams: list[int] = []

    @property
    def labels(self) -> list[str]:
        return [player.label for player in self.players]


def race_verdict(record: Record) -> RaceVerdict:
    """A winner must have made progress, and must have beaten somebody or solved the deal."""
    standings = [board.standing for board in record.boards]
    if len(standings) == 1:
        return _alone(record, standings[0])
    if teams := team_means(standings):
        best = [team.team for team in teams if team.points == teams[0].points]
        scorers = {each.team for each in standings if record.made_progress(each)}
        members = [(each.team, player) for each in standings for player in each.players]
        return _of_teams([team for team in best if team in scorers], members, "places", "")
    first = [each for each in standings if each.place == 1 and record.made_progress(each)]
    if not first:
        return _NO_PROGRESS
    reason, figure = _figure(record, first[0])
    players = [player for each in first for player in each.players]
    names = listed([_name(each) for each in first])
    if len(first) > 1:
        return RaceVerdict("tie", reason, f"{names} tie {figure}", players)
    return RaceVerdict("racer", reason, f"{names} wins {figure}", players)


def match_verdict(
    table: Sequence[Tally], teams: Sequence[TeamScore], scorers: Collection[Player], knockout: bool
) -> RaceVerdict:
    """For a match that has run its course. `scorers` are those who made progress in any round."""
    if teams:
        best = [team.team for team in teams if team.points == teams[0].points]
        scoring = {tally.team for tally in table if tally.player in scorers}
        members = [(tally.team, tally.player) for tally in table]
        score = "–".join(f"{team.points:g}" for team in teams)
        leaders = [team for team in best if team in scoring]
        return _of_teams(leaders, members, "rounds", f" the match {score}")
    if len(table) == 1 or all(tally.team for tally in table):
        return RaceVerdict("nobody", "alone", "No winner: the match had no rivals")
    field = [tally for tally in table if not tally.out]
    if not field:
        return RaceVerdict("nobody", "unfinished", "No winner: everybody left the knockout")
    most = max(tally.points for tally in field)
    players = [t.player for t in field if t.points == most and t.player in scorers]
    if not players:
        return _NO_PROGRESS
    names, points = listed([player.label for player in players]), counted(most, "point")
    if len(players) > 1:
        return RaceVerdict("tie", "rounds", f"{names} tie the match with {points}", players)
    if knockout and len(field) == 1:
        return RaceVerdict("racer", "knockout", f"{names} wins the knockout", players)
    return RaceVerdict("racer", "rounds", f"{names} wins the match with {points}", players)


def unfinished(played: int) -> RaceVerdict:
    text = f"No winner: the match stopped after {counted(played, 'round')}"
    return RaceVerdict("nobody", "unfinished", text)


def void_verdict(reason: str) -> RaceVerdict:
    """In place of that on a race which has been voided."""
    return RaceVerdict("nobody", "unfinished", f"Void: {reason}" if reason else "Void")


_NO_PROGRESS = RaceVerdict("nobody", "no progress", "No winner: a win needs some progress")


def _alone(record: Record, standing: Standing) -> RaceVerdict:
    name, (reason, figure) = _name(standing), _figure(record, standing)
    if standing.outcome == "won":
        winner: Literal["racer", "team"] = "team" if standing.players[1:] else "racer"
        return RaceVerdict(winner, reason, f"Solved by {name} {figure}", standing.players)
    if standing.outcome == "finished":
        return RaceVerdict("nobody", "alone", f"{name} finished {figure}")
    return RaceVerdict("nobody", "alone", f"No winner: {name} stopped {figure}")


def _of_teams(
    teams: list[int], members: list[tuple[int, Player]], reason: str, what: str
) -> RaceVerdict:
    if not teams:
        return _NO_PROGRESS
    players = [player for team, player in members if team in teams]
    numbers = listed([*map(str, teams)])
    if len(teams) > 1:
        return RaceVerdict("tie", reason, f"Teams {numbers} tie{what}", players, teams)
    return RaceVerdict("team", reason, f"Team {numbers} wins{what}", players, teams)


def _name(standing: Standing) -> str:
    return f"{standing.label} (too fast for a person)" if standing.too_fast else standing.label


def _figure(record: Record, standing: Standing) -> tuple[str, str]:
    """What placed a board, and its value in words."""
    if record.score == "points" and standing.outcome in COMPLETE:
        return "points", f"with {counted(standing.points, 'point')}"
    if standing.outcome != "won":
        return "progress", f"at {standing.progress} of {record.rules.goal}"
    if record.score == "moves":
        return "moves", f"in {counted(standing.moves, 'move')}"
    return "time", f"in {clock(standing.ms, tenths=True)}"
