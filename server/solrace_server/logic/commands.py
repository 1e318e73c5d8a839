"""What members may ask of a room, and when."""

from collections.abc import Collection
from typing import NamedTuple

from solrace import protocol as p
from solrace.bots import LEVELS
from solrace.errors import quoted
from solrace.protocol import Rejected, require
from solrace.text import name_key
from solrace_server.logic.race import Race
from solrace_server.logic.room import Room


class Circumstances(NamedTuple):
    """What a room does not keep track of itself. People are given by `name_key`."""

    watchers: Collection[str] = ()
    casters: Collection[str] = ()
    most_racers: int = 64


def obey(room: Room, key: str, command: p.Command, around: Circumstances, now: int) -> None:
    """Carry out the command of the member `key`, or raise `Rejected` and change nothing."""
    member = room.members[key]
    match command:
        case p.Ready():
            require(room.waiting, "There is no race to be ready for now")
            member.ready = command.ready
        case p.Start():
            room.policy.check_start(member.player, key == room.host, room.attendance())
            require(room.waiting, "The race has already started")
            room.start_wanted = True
            room.skip_proof |= command.unproven and key == room.host and not room.deal
        case p.Configure():
            require(key == room.host, "Only the host can change the settings")
            room.reconfigure(command.settings, around.casters)
        case p.Kick():
            _kick(room, key, name_key(command.name), around, now)
        case p.AddBot():
            _add_bot(room, key, command, around, now)
        case p.LetIn() | p.TurnOut():
            _invite(room, key, name_key(command.name), isinstance(command, p.LetIn), around)
        case p.PickTeam():
            settled = room.match.under_way and key in room.match.table
            require(room.waiting and not settled, "Teams are picked before the match")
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


def _kick(room: Room, key: str, target: str, around: Circumstances, now: int) -> None:
    _check_present(room, target, around)
    require(key == room.host, "Only the host can remove somebody")
    require(target != key, "You cannot remove yourself; leave instead")
    rival = room.race is not None and room.race.rated and room.race.is_playing(target)
    require(not rival, "Nobody can be removed from a rated race while they play")
    room.barred.add(target)
    room.remove(target, now)


def _add_bot(room: Room, key: str, command: p.AddBot, around: Circumstances, now: int) -> None:
    level = command.level.strip().lower()
    alone = room.people() == [room.members[key].player]
    require(key == room.host if room.policy.has_host else alone, "Only the host can add a bot")
    if level not in LEVELS:
        text = f"There is no level {quoted(level)}; choose from {', '.join(LEVELS)}"
        raise Rejected("bad_request", text)
    room.add_bot(level, command.pace, around.most_racers, now)


def _invite(room: Room, key: str, target: str, invited: bool, around: Circumstances) -> None:
    """For the room's members. Its watchers' invitations are kept with their connections."""
    require(key == room.host, "Only the host can say who sees the boards")
    require(room.settings.by_invitation, "This room does not show its boards by invitation")
    if target:
        _check_present(room, target, around)
    for other, member in room.members.items():
        if target in ("", other):
            member.invited = invited and not (room.race and room.race.is_playing(other))


def _check_present(room: Room, target: str, around: Circumstances) -> None:
    if target not in room.members and target not in around.watchers:
        raise Rejected("not_found", "Nobody here has that name")
