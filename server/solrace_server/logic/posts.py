"""What a webhook is told, and in which words. Each service's markup is added later."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

from msgspec import Struct

from solrace.protocol import NightResult, SeasonRow
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace.words import game_title, listed
from solrace_server.logic.policies import Hosted
from solrace_server.logic.room import Room

REMINDER = timedelta(minutes=15)
"""How long before a fixture it is posted again."""
_MOST_NAMED = 8
_LONGEST_HEADLINE = 200


class FixtureEvent(Struct, frozen=True, tag="fixture"):
    kind: Literal["new", "moved", "next", "soon", "cancelled"]
    code: str
    starts: datetime
    schedule: Schedule
    games: str


class VerdictEvent(Struct, frozen=True, tag="verdict"):
    """It has no names. They are read when it is sent, so it follows bans and corrections."""

    id: str


Event = FixtureEvent | VerdictEvent


class VerdictReport(NamedTuple):
    headline: str
    results: Sequence[NightResult] = ()
    night: int = 0
    table: Sequence[SeasonRow] = ()


class Link(NamedTuple):
    url: str


class Moment(NamedTuple):
    """A service can show it on each reader's own clock."""

    utc: datetime
    words: str


Post = list[list[str | Link | Moment]]
"""Rows, each in parts. Its text is never markup."""


def is_posted(room: Room, server_has_webhook: bool) -> bool:
    """A private room is posted only because its host counts it towards a season."""
    listed_by_its_host = room.settings.public and isinstance(room.policy, Hosted)
    return bool(room.settings.season) or (server_has_webhook and listed_by_its_host)


def games_of(settings: Settings) -> str:
    games = listed([*dict.fromkeys(map(game_title, settings.games))])
    if settings.knockout:
        return f"{games} (a knockout)"
    return f"{games} ({settings.last_round} rounds)" if settings.is_match else games


def fixture_post(event: FixtureEvent, season: str, public_url: str) -> Post:
    zone, repeat = event.schedule.zone, event.schedule.repeat
    local = event.starts.astimezone(ZoneInfo(zone))
    when = Moment(event.starts, f"{local:%A} {local.day} {local:%B, %H:%M} ({zone})")
    what = f"{season}: {event.games}" if season else event.games
    if event.kind == "cancelled":
        return [[f"Cancelled · {what}"], [f"All of its dates, {repeat}" if repeat else when]]
    opening = {
        "new": "New fixture",
        "moved": "Fixture moved",
        "next": "Next fixture",
        "soon": "Starting soon",
    }[event.kind]
    link = f"{public_url}/{event.code}"
    return [
        [f"{opening} · {what}"],
        [when, f", and {repeat} after that"] if repeat and event.kind == "new" else [when],
        ["Join: ", Link(link)] if public_url else [f"Room code: {event.code}"],
    ]


def verdict_post(id: str, report: VerdictReport, season: str, public_url: str) -> Post:
    headline = report.headline
    if len(headline) > _LONGEST_HEADLINE:  # A shared board can have dozens of names.
        headline = f"{headline[:_LONGEST_HEADLINE]}…"
    post: Post = [[f"{season}, night {report.night}: {headline}" if season else headline]]
    if report.results:
        post.append([_ranking([f"{each.place}. {each.name}" for each in report.results])])
    if report.table:
        rows = [f"{row.rank}. {row.name} ({row.points:g})" for row in report.table]
        post.append([f"The season so far: {_ranking(rows)}"])
    if public_url:
        path = f"season/{quote(season, safe='')}" if season else id
        post.append([Link(f"{public_url}/{path}")])
    return post


def _ranking(rows: list[str]) -> str:
    others = len(rows) - _MOST_NAMED
    return " · ".join([*rows[:_MOST_NAMED], f"and {others} more"] if others > 0 else rows)
