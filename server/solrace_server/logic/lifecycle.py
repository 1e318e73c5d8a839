"""A room's way from lobby to countdown, race, results and rematch."""

from datetime import datetime

from msgspec.structs import replace

from solrace.protocol import Results
from solrace_server.logic.match import Match
from solrace_server.logic.race import ABSENCE, Race, RaceState, Seat, Terms
from solrace_server.logic.race_clock import RaceClock
from solrace_server.logic.room import Room

HOST_ABSENCE = 15_000


def advance(room: Room, now: int, utc: datetime) -> None:
    """Take every step that is due. Called after each command, and at `deadline`."""
    away = {k: m.away_since for k, m in room.members.items() if m.away_since is not None}
    if room.race:
        room.race.advance(now, away, room.timing.countdown, bool(room.closed) or _deserted(room))
    for key, since in away.items():
        if now >= since + ABSENCE and not (room.race and room.race.is_playing(key)):
            del room.members[key]
    if room.phase != "running" and not room.closed:
        if _deserted(room):
            room.closed = "Everybody has left"
        elif now >= room.active + room.timing.idle:
            room.closed = "The room was closed after standing idle (limits.idle_minutes)"
    if room.closed and room.phase != "running":
        room.match.abandon()
    if room.waiting and not room.closed:
        _await_start(room, now)
    if room.phase == "countdown" and not room.closed:
        _await_countdown(room, now, utc)
    if room.policy.has_host:
        _pass_on_host(room, now)
    if room.wants_deal and room.asked is None:
        room.asked = now


def deadline(room: Room, now: int) -> int | None:
    times = [room.due, room.race.deadline() if room.race else None]
    if room.phase != "running":
        times += [room.active + room.timing.idle, room.slow_at]
    for member in room.members.values():
        if member.away_since is not None:
            times += [member.away_since + HOST_ABSENCE, member.away_since + ABSENCE]
    return min((time for time in times if time is not None and time > now), default=None)


def conclude(room: Room, results: Results, now: int) -> None:
    """Called once the race's record is safely stored."""
    room.phase, room.results, room.active = "results", results, now
    if room.race and room.race.state.deal.proof == "searching":
        room.race.state.deal = replace(room.race.state.deal, proof="unproven")
    room.match.add_round(results, room.settings)
    room.match.check_rivals(room.members)
    if room.match.under_way:
        room.due = now + room.timing.intermission
    else:
        _end_match(room)


def _end_match(room: Room) -> None:
    """The results have shown the chosen cards, so a rematch gets fresh ones."""
    room.settings = replace(room.settings, seed="", board="")
    room.due, room.start_wanted = None, False
    room.discard_deal()
    for member in room.members.values():
        member.ready = False


def _deserted(room: Room) -> bool:
    return all(member.level for member in room.members.values())


def _pass_on_host(room: Room, now: int) -> None:
    def unfitness(key: str) -> tuple[bool, bool, bool]:
        member = room.members[key]
        absent = member.away_since is not None and now >= member.away_since + HOST_ABSENCE
        return member.player.bot, absent, key != room.host

    room.host = min(room.members, key=unfitness, default="")


def _await_start(room: Room, now: int) -> None:
    if room.match.under_way:
        room.match.check_rivals(room.members)
        if room.match.verdict:
            _end_match(room)
            return  # Everybody is told who won, and then says afresh whether they are ready.
    elif room.phase == "lobby":
        wait = room.policy.starts_after(room.attendance(), room.timing)
        room.due = None if wait is None else room.due or now + wait
    if room.due is not None and now >= room.due:
        room.start_wanted = True
    if room.starting and room.deal:
        _count_down(room, now)


def _count_down(room: Room, now: int) -> None:
    if not room.match.under_way:
        room.match = Match()
        # Nobody should lose a rated race that they never saw start, nor race an absent bot.
        room.members = {
            key: member
            for key, member in room.members.items()
            if member.away_since is None or not (room.settings.rated or member.player.bot)
        }
    room.phase, room.race, room.results = "countdown", None, None
    room.start_wanted, room.due, room.active = False, now + room.timing.countdown, now
    room.quorum = 2 if room.would_be_rated() else 1
    for member in room.members.values():
        member.ready = False


def _await_countdown(room: Room, now: int, utc: datetime) -> None:
    due = room.due is not None and now >= room.due
    staying = room.members
    if due and room.would_be_rated() and not room.match.under_way:
        # Losing the connection in the countdown is no result, just as leaving it is.
        staying = {key: m for key, m in staying.items() if m.away_since is None}
    if sum(not room.match.is_out(key) for key in staying) < room.quorum:
        room.phase, room.due = "lobby", None
    elif due:
        room.members = staying
        _begin(room, now, utc)


def _begin(room: Room, now: int, utc: datetime) -> None:
    assert room.deal
    settings, rules, deal, entrants = room.settings, room.rules, room.deal, room.entrants()
    room.races += 1
    terms = Terms(
        id=f"{room.code}-{room.races}",
        score=settings.score_for(rules),
        limit=settings.limit_for(rules),
        grace=settings.grace,
        undo=settings.undo,
        rated=room.would_be_rated(),
        chosen=settings.chosen or room.policy.deal_is_known,
        started=utc.strftime("%Y-%m-%dT%H:%M:%SZ"),
    )
    teams = sorted({member.team for member in entrants})
    seats = []
    for n, member in enumerate(entrants):
        board = teams.index(member.team) if settings.coop else n
        absent, member.invited = member.away_since is not None, False
        seats.append(
            Seat(
                member.player,
                member.team,
                board,
                level=member.level,
                pace=member.pace,
                absent=absent,
            )
        )
    room.race = Race(terms, RaceState(deal, seats, RaceClock(now)))
    room.phase, room.due = "running", None
    room.discard_deal()
