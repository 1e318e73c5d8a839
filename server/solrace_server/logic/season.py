"""A season's table. It is never stored, but follows from the season's matches as they are now."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from solrace.protocol import MatchResult, Night, NightResult, SeasonRow
from solrace.scoring import Player, Tally, points_for
from solrace.text import ERASED, name_key
from solrace_server.logic.room import Room

MOST_HOSTS = 50
_NO_CONTEST = "alone", "no progress"
"""The reasons of verdicts that leave nothing to rank."""


class Season(Struct, frozen=True):
    name: str
    best: int = 0
    """How many of each player's nights count; 0 for all."""
    closed: bool = False
    hosts: frozenset[bytes] = frozenset()
    """The tokens of those who may count a room towards it. With none, anybody may."""
    webhook: str = ""

    @property
    def key(self) -> str:
        return name_key(self.name)

    def accepts(self, token: bytes) -> bool:
        """Whether this player may count a room towards it now."""
        return not self.closed and (not self.hosts or token in self.hosts)


def review_room(room: Room, season: Season | None) -> None:
    """Between matches, a room leaves its season unless somebody in it could still choose that.

    So guests who stay on after their host cannot add nights. A fixture goes by its own hosts.
    """
    if room.match.under_way or (room.phase == "running" and season and not season.closed):
        return
    room.match.final |= bool(room.match.verdict and season and season.closed)
    present = [member.token for member in room.members.values() if not member.player.bot]
    tokens = room.hosts.names if room.fixture else present
    if not (season and any(map(season.accepts, tokens))):
        room.settings = replace(room.settings, season="")


class SeasonMatch(NamedTuple):
    started: str
    result: MatchResult
    readable: bool = False
    """Whether the reader may know its id, which holds its room's code."""


class Standings(NamedTuple):
    table: list[SeasonRow]
    nights: list[Night]


def standings(matches: Iterable[SeasonMatch], best: int, hidden: Collection[str]) -> Standings:
    """From matches in the order of play. `hidden` has the keys of names to leave out."""
    nights: list[Night] = []
    results: dict[str, list[NightResult]] = {}
    for started, match, readable in matches:
        if counts(match):
            shown, id = night_results(match, hidden), match.id if readable else ""
            nights.append(Night(len(nights) + 1, started, headline(match, hidden), shown, id))
            for result in shown:
                results.setdefault(name_key(result.name), []).append(result)
    table = [_row(own, best) for own in results.values()]
    table.sort(key=lambda row: (-row.points, -row.wins, name_key(row.name)))
    for n, row in enumerate(table):
        level = n and (row.points, row.wins) == (table[n - 1].points, table[n - 1].wins)
        row.rank = table[n - 1].rank if level else n + 1
    return Standings(table, nights)


def counts(match: MatchResult) -> bool:
    """It must be over, even if cut short, and people must have raced against each other in it."""
    sides = {tally.team or tally.player for tally in _people(match)}
    return match.verdict is not None and match.verdict.reason not in _NO_CONTEST and len(sides) > 1


def night_results(match: MatchResult, hidden: Collection[str]) -> list[NightResult]:
    """Best first. A hidden name keeps its place, so that a ban changes nobody else's points."""
    people, winners = _people(match), match.verdict.players if match.verdict else []
    teams = {score.team: score.points for score in match.teams}

    def merit(tally: Tally) -> tuple[bool, int, float]:
        return not tally.out, tally.out, teams.get(tally.team, tally.points)

    merits = [*map(merit, people)]
    places = [1 + sum(other > own for other in merits) for own in merits]
    points = points_for([-place for place in places])
    results = [
        NightResult(tally.player.name, place, own, won=tally.player in winners)
        for tally, place, own in zip(people, places, points, strict=True)
        if not _is_hidden(tally.player, hidden)
    ]
    return sorted(results, key=lambda result: result.place)


def headline(match: MatchResult, hidden: Collection[str]) -> str:
    """The verdict's, unless it has a name that must not be shown."""
    if not (verdict := match.verdict):
        return ""
    if any(_is_hidden(player, hidden) for player in verdict.players if not player.bot):
        return "The winner is not shown"
    return verdict.headline


def _is_hidden(player: Player, hidden: Collection[str]) -> bool:
    return name_key(player.name) in hidden or player.name.startswith(ERASED)


def _people(match: MatchResult) -> list[Tally]:
    """Bots are left out, or a host could add some to beat."""
    return [tally for tally in match.table if not tally.player.bot]


def _row(results: list[NightResult], best: int) -> SeasonRow:
    """Marks the results that are not among the best. Of equal ones, the earlier counts."""
    ranked = sorted(results, key=lambda result: -result.points)
    for result in ranked[best or len(ranked) :]:
        result.counted = False
    points = sum(result.points for result in results if result.counted)
    return SeasonRow(0, results[-1].name, points, len(results), sum(each.won for each in results))
