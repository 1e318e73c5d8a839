"""What members may ask of a room, and when."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from solrace import protocol as p
from solrace.bots import LEVELS
from solrace.errors import quoted
from solrace.protocol import Rejected, require
from solrace.settings import MAX_ROUNDS
from solrace.text import clean_name, name_key
from solrace_server.logic.admission import Person
from solrace_server.logic.hosts import Rank
from solrace_server.logic.moderation import Moderation, moderate
from solrace_server.logic.race import Race
from solrace_server.logic.rights import check_right, rank_of
from solrace_server.logic.room import Room


class Circumstances(NamedTuple):
    """What a room does not keep track of itself. People are given by `name_key`."""

    utc: datetime
    watchers: Mapping[str, Person] = {}
    casters: Collection[str] = ()
    most_racers: int = 64


def obey(room: Room, key: str, command: p.Command, around: Circumstances, now: int) -> None:
    """Carry out the command of the member `key`, or raise `Rejected` and change nothing."""
    member = room.members[key]
    check_right(room, key, command)
    match command:
        case p.Ready():
            require(room.waiting and member.racing, "There is no race to be ready for now")
            member.ready = command.ready
            if command.ready:
                room.stop_holding_for(key)
        case p.Start():
            _start(room, key, command.unproven, around.utc)
            for each in room.members.values():
                each.cut_off = False  # The host can see who is missing.
        case p.Configure():
            room.reconfigure(command.settings, member, around.casters)
        case _ if isinstance(command, Moderation):
            moderate(room, key, command, around.watchers, now)
        case p.Organise():
            room.organise(member, command.racing, around.most_racers, now, key in around.casters)
        case p.HoldRound():
            _hold(room, command)
        case p.VoidRound():
            _void(room, command.round, now)
        case p.Reschedule() | p.SkipDate():
            _change_date(room, command, around.utc)
        case p.CloseRoom():
            require(room.phase != "running", "Wait for the race to end")
            done = "cancelled this fixture" if room.fixture else "closed the room"
            room.close(f"The host has {done}", now)
        case p.AddBot():
            _add_bot(room, key, command, around, now)
        case p.LetIn() | p.TurnOut():
            _invite(room, name_key(command.name), isinstance(command, p.LetIn), around)
        case p.PickTeam():
            settled = room.match.under_way and key in room.match.table
            require(
                room.waiting and member.racing and not settled, "Teams are picked before the match"
            )
            require(1 <= command.team <= room.settings.teams, "There is no such team")
            member.team = command.team
        case p.Pause():
            race = _own_race(room, key)
            alone = sum(not seat.player.bot for seat in race.seats) == 1 and not member.player.bot
            require(alone and not race.ends, "Only a lone person with no time limit can pause")
            race.clock.pause(command.paused, now)
        case p.Assist():
            require(room.policy.allows_help, "Help is only for practice")
            _own_race(room, key).state.assisted = True
        case p.GiveUp():
            race = _own_race(room, key)
            race.withdraw(race.seat_of[key], "gave up", now)
    room.active = now


def _own_race(room: Room, key: str) -> Race:
    if not (room.race and room.race.is_playing(key)):
        raise Rejected("not_allowed", "You have no game under way")
    return room.race


def _start(room: Room, key: str, unproven: bool, utc: datetime) -> None:
    room.policy.check_start(room.members[key].player, room.attendance())
    require(room.waiting, "The race has already started")
    require(any(each.away_since is None for each in room.entrants()), "Nobody is here to race")
    if room.fixture:
        room.fixture.check_start(rank_of(room, key) >= Rank.COHOST, utc)
    room.start_wanted, room.held_for = True, None
    room.skip_proof |= unproven and room.policy.has_host and not room.deal


def _hold(room: Room, command: p.HoldRound) -> None:
    if command.held:
        room.held_for = clean_name(command.name) if command.name.strip() else ""
        room.put_off_start()
        if awaited := room.members.get(name_key(room.held_for)):
            awaited.ready = False
    else:
        room.held_for = None


def _void(room: Room, number: int, now: int) -> None:
    """Ratings stand, or a host who was losing could void the round to save theirs."""
    match, race = room.match, room.race
    counts = room.settings.has_table and not room.closed
    require(counts, "Only a round of a match, or a race in a season, can be voided")
    require(not match.final, "That night's season has closed; only the operator can void it now")
    if len(match.voided) >= MAX_ROUNDS:
        raise Rejected("limit", f"A match can have at most {MAX_ROUNDS} void rounds")
    if race and room.phase == "running":
        require(number == room.round, "Wait for this round to end before you void another")
        require(race.id not in match.voided, "This round is void already")
        match.void_race(race.id)
        if not (race.rated or race.is_over):
            race.abort(now)
        return
    if number not in (each.number for each in match.rounds):
        raise Rejected("not_found", f"Round {number} is not in the match's table")
    last = not match.knockout or number == match.played
    require(last, "In a knockout, only the last round can be voided")
    match.void_round(number)
    room.put_off_start()
    room.discard_deal()
    for member in room.members.values():
        member.ready = False


def _change_date(room: Room, command: p.Reschedule | p.SkipDate, utc: datetime) -> None:
    if not room.fixture:
        raise Rejected("not_allowed", "This room is not a fixture")
    if isinstance(command, p.Reschedule):
        room.fixture.reschedule(command.schedule, utc)
    else:
        room.fixture.skip(utc)
    if room.awaits_date:
        room.put_off_start()


def _add_bot(room: Room, key: str, command: p.AddBot, around: Circumstances, now: int) -> None:
    level = command.level.strip().lower()
    alone = room.people() == [room.members[key].player]
    require(room.policy.has_host or alone, "Only the host can add a bot")
    if level not in LEVELS:
        text = f"There is no level {quoted(level)}; choose from {', '.join(LEVELS)}"
        raise Rejected("bad_request", text)
    room.add_bot(level, command.pace, around.most_racers, now)


def _invite(room: Room, target: str, invited: bool, around: Circumstances) -> None:
    """For the room's members. Its watchers' invitations are kept with their connections."""
    require(room.settings.by_invitation, "This room does not show its boards by invitation")
    if target and target not in room.members and target not in around.watchers:
        raise Rejected("not_found", "Nobody with that name is here")
    for other, member in room.members.items():
        if target in ("", other):
            member.invited = invited and not (room.race and room.race.is_playing(other))
