"""A room's way from lobby to countdown, race, results and rematch."""

from datetime import datetime

from msgspec.structs import replace

from solrace.protocol import Results
from solrace_server.logic.admission import WAIT_LASTS
from solrace_server.logic.hosts import Rank
from solrace_server.logic.match import Match
from solrace_server.logic.race import ABSENCE, Race, RaceState, Seat, Terms
from solrace_server.logic.race_clock import RaceClock
from solrace_server.logic.room import Member, Room

HOST_ABSENCE = 15_000


def advance(room: Room, now: int, utc: datetime) -> None:
    """Take every step that is due. Called after each command, and at `deadline`."""
    away = {k: m.away_since for k, m in room.members.items() if m.away_since is not None}
    if room.race:
        room.race.advance(now, away, room.timing.countdown, bool(room.closed) or _deserted(room))
    for key, member in list(room.members.items()):
        gone = key in away and now >= away[key] + ABSENCE
        removed = room.admission.removed and room.has_removed(member.person)
        if (gone or removed) and not (room.race and room.race.is_playing(key)):
            del room.members[key]
    room.admission.expire(now)
    if room.phase != "running" and not room.closed:
        room.closed = _why_over(room, now, utc)
    if room.closed and room.phase != "running":
        room.match.abandon()
    awaited = _awaits_return(room, now)
    if room.waiting and not (room.closed or awaited):
        _await_start(room, now, utc)
    if room.phase == "countdown" and not room.closed:
        if not awaited:
            _await_countdown(room, now, utc)
        elif room.due is not None and now >= room.due:
            room.due = now + room.timing.countdown
    if room.policy.has_host:
        _pass_on_host(room, now)
    if room.wants_deal and room.asked is None:
        room.asked = now


def deadline(room: Room, now: int, utc: datetime) -> int | None:
    times = [room.due, room.race.deadline() if room.race else None]
    if room.phase != "running":
        times += [room.active + room.timing.idle, room.slow_at]
    for member in room.members.values():
        if member.away_since is not None:
            times += [member.away_since + HOST_ABSENCE, member.away_since + ABSENCE]
    times += [applicant.asked + WAIT_LASTS for applicant in room.admission.waiting.values()]
    if room.fixture and room.awaits_date:
        times.append(now + room.fixture.wakes_after(utc))
    return min((time for time in times if time is not None and time > now), default=None)


def reopen(room: Room, utc: datetime) -> bool:
    """Give a closed fixture a fresh lobby, if it has another date. Its match must be stored.

    Everybody must enter again, or a window that was left open would race next week.
    """
    if not (room.fixture and room.fixture.move_on(utc)):
        return False
    if room.match.id:
        _end_match(room)
    room.clear_match()
    room.members = {key: member for key, member in room.members.items() if member.level}
    room.closed, room.held_for, room.due = "", None, None
    return True


def conclude(room: Room, results: Results, now: int) -> None:
    """Called once the race's record is safely stored."""
    room.phase, room.results, room.active = "results", results, now
    if room.race and room.race.state.deal.proof == "searching":
        room.race.state.deal = replace(room.race.state.deal, proof="unproven")
    room.match.add_round(results, room.settings)
    if not room.on_hold:
        room.match.check_rivals(room.racers())
    if not room.settings.is_match:  # Even if it is void, and so goes on.
        _forget_chosen_cards(room)
    if not room.match.under_way:
        _end_match(room)
    elif not room.on_hold:
        room.due = now + room.timing.intermission


def _forget_chosen_cards(room: Room) -> None:
    """The results have shown them, so the next race gets fresh ones."""
    room.settings = replace(room.settings, seed="", board="")


def _end_match(room: Room) -> None:
    _forget_chosen_cards(room)
    room.due, room.start_wanted = None, False
    room.discard_deal()
    for member in room.members.values():
        member.ready = False


def _deserted(room: Room) -> bool:
    return all(member.level for member in room.members.values())


def _awaits_return(room: Room, now: int) -> bool:
    """After an outage, no race starts by itself until its racers have had time to come back."""
    return any(
        each.cut_off and each.away_since is not None and now < each.away_since + HOST_ABSENCE
        for each in room.entrants()
    )


def _why_over(room: Room, now: int, utc: datetime) -> str:
    if room.fixture and room.awaits_date:
        if not room.fixture.is_missed(utc):
            return ""
        if not (room.on_hold or room.starting or room.phase == "countdown"):
            return "The fixture's time has passed without a race"
    if _deserted(room):
        return "Everybody has left"
    if now >= room.active + room.timing.idle:
        return "The room was closed after standing idle (limits.idle_minutes)"
    return ""


def _pass_on_host(room: Room, now: int) -> None:
    def unfitness(key: str) -> tuple[bool, bool, int, bool, bool]:
        member, person = room.members[key], room.members[key].person
        absent = member.away_since is not None and now >= member.away_since + HOST_ABSENCE
        muted = room.has_muted(person)
        return person.bot, absent, -room.hosts.rank(person), muted, key != room.host

    host = room.members.get(room.host)
    if host and host.away_since is None and room.hosts.rank(host.person) == Rank.OWNER:
        return
    room.host = min(room.members, key=unfitness, default="")
    # The first person to be host owns the room, if a bot opened it or an older server saved it.
    if room.host and not (room.hosts.owner or room.members[room.host].player.bot):
        room.hosts.give_to(room.members[room.host].person)


def _await_start(room: Room, now: int, utc: datetime) -> None:
    if room.on_hold:
        return
    if room.match.under_way:
        room.match.check_rivals(room.racers())
        if room.match.verdict:
            _end_match(room)
            return  # Everybody is told who won, and then says afresh whether they are ready.
        room.due = room.due or now + room.timing.intermission
    elif room.phase == "lobby":
        if room.fixture:
            wait = room.fixture.starts_after(len(room.people()), room.timing.gathering, utc)
        else:
            wait = room.policy.starts_after(room.attendance(), room.timing)
        room.due = None if wait is None else min(room.due or now + wait, now + wait)
    if room.due is not None and now >= room.due:
        room.start_wanted = True
    if room.starting and room.deal:
        _count_down(room, now)


def _stays(member: Member) -> bool:
    return member.away_since is None or not member.racing


def _count_down(room: Room, now: int) -> None:
    if not room.match.under_way:
        room.match = Match()
        # Nobody should lose a rated race that they never saw start, nor race an absent bot.
        room.members = {
            key: member
            for key, member in room.members.items()
            if _stays(member) or not (room.settings.rated or member.player.bot)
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
        staying = {key: m for key, m in staying.items() if _stays(m)}
    if sum(m.racing and not room.match.is_out(key) for key, m in staying.items()) < room.quorum:
        room.phase, room.due = "lobby", None
    elif due:
        room.members = staying
        _begin(room, now, utc)


def _begin(room: Room, now: int, utc: datetime) -> None:
    assert room.deal
    settings, rules, deal, entrants = room.settings, room.rules, room.deal, room.entrants()
    room.races += 1
    if room.fixture:
        room.fixture.begun = True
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
