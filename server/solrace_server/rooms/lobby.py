"""A room as the messages that describe it."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from solrace import protocol as p
from solrace.difficulty import difficulties
from solrace.words import game_title
from solrace_server.clock import Clock
from solrace_server.logic.policies import Challenge
from solrace_server.logic.room import Room
from solrace_server.net.connection import Connection

_NAMED = 20


def describe(
    room: Room,
    members: Mapping[str, Connection],
    watchers: Sequence[Connection],
    viewers: Sequence[Connection],
    clock: Clock,
) -> p.Lobby:
    race, match, now = room.race, room.match, clock.now()
    racers = []
    for key, member in room.racers().items():
        player, connection = member.player, members.get(key)
        presence = bool(connection or member.level), connection.ping if connection else 0
        seat = race.seats[race.seat_of[key]] if race and key in race.seat_of else None
        ready, gave_up = room.is_ready(member), seat is not None and seat.stance == "gave up"
        racers.append(p.Racer(player.name, player.bot, member.team, ready, *presence, gave_up))
    return p.Lobby(
        code=room.code,
        kind=room.policy.kind,
        phase=room.phase,
        settings=room.settings.shown(),
        watch=room.settings.watch_mode,
        game=room.rules.spec,
        round=match.latest if room.phase == "results" else room.round,
        host=room.host_name,
        racers=racers,
        watchers=[connection.player.label for connection in watchers[:_NAMED]],
        watching=len(watchers),
        proof=room.proof(now),
        starting=room.starting,
        due=None if room.due is None else max(0, room.due - now),
        rated=race.rated if race else room.would_be_rated(),
        table=match.tallies(),
        teams=match.teams,
        champions=match.verdict.labels if match.verdict else [],
        verdict=match.verdict,
        title=game_title(room.rules),
        difficulty=_difficulty(room),
        by_invitation=room.settings.by_invitation,
        viewers=[connection.player.label for connection in viewers[:_NAMED]],
        viewing=len(viewers),
        impossible=bool(room.current_deal and room.current_deal.impossible),
        costs_records=not all(viewer.caster for viewer in viewers),
        uninvited=len({*watchers} - {*viewers}) if room.settings.by_invitation else 0,
        attempt=room.attempt.purpose if room.attempt else "",
        challenge=room.policy.key if isinstance(room.policy, Challenge) else "",
        owner=room.hosts.owner_name,
        cohosts=list(room.hosts.cohosts.values()),
        organisers=[each.player.name for each in room.members.values() if not each.racing],
        entry=room.admission.rule,
        on_hold=room.on_hold,
        held_for=room.held_for or "",
        mid_match=match.under_way,
        counted=[each.number for each in match.rounds] if room.settings.has_table else [],
        voided=list(match.voided),
        fixture=_date(room, clock),
    )


def without_results(lobby: p.Lobby) -> p.Lobby:
    return replace(lobby, table=[], teams=[], champions=[], verdict=None)


def listing(room: Room, watching: int, clock: Clock) -> p.Listing:
    return p.Listing(
        code=room.code,
        kind=room.policy.kind,
        game=room.rules.spec,
        phase=room.phase,
        host=room.hosts.owner_name if room.fixture else room.host_name,
        racers=len(room.racers()),
        watching=watching,
        rated=room.settings.rated,
        title=game_title(room.rules),
        fixture=_date(room, clock),
    )


def _date(room: Room, clock: Clock) -> p.FixtureDate | None:
    if not (fixture := room.fixture):
        return None
    starts = fixture.starts.strftime("%Y-%m-%dT%H:%M:%SZ")
    return p.FixtureDate(fixture.schedule, starts, fixture.left(clock.utc()), fixture.begun)


def _difficulty(room: Room) -> str:
    kind, chosen, proven = room.deal_request()
    if chosen or not proven or len(difficulties(room.rules)) == 1:
        return ""
    deal = room.attempt.deal if room.attempt else room.deal
    return deal.difficulty if deal else kind.difficulty
