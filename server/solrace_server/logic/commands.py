"""What members may ask of a room, and when."""

from solrace import protocol as p
from solrace.protocol import Rejected
from solrace.text import name_key
from solrace_server.logic.race import Deal, Race
from solrace_server.logic.room import Room, fresh_seed


def obey(room: Room, key: str, command: p.Command, now: int) -> None:
    """Carry out the command of the member `key`, or raise `Rejected` and change nothing."""
    member = room.members[key]
    match command:
        case p.Ready():
            _require(room.waiting, "There is no race to be ready for now")
            member.ready = command.ready
        case p.Start():
            _start(room, key, command.unproven, now)
        case p.Configure():
            _require(key == room.host, "Only the host can change the settings")
            _require(room.waiting and not room.match.under_way, "Wait for the match to end")
            bots = any(each.player.bot for each in room.members.values())
            _require(not (command.settings.rated and bots), "A rated race cannot have bots")
            room.reconfigure(command.settings, now)
        case p.Kick():
            _kick(room, key, name_key(command.name), now)
        case p.PickTeam():
            settled = room.match.under_way and key in room.match.table
            _require(room.waiting and not settled, "Teams are picked before the match")
            _require(1 <= command.team <= room.settings.teams, "There is no such team")
            member.team = command.team
        case p.Pause():
            race = _own_race(room, key)
            alone = sum(not seat.player.bot for seat in race.seats) == 1 and not member.player.bot
            _require(alone and not race.ends, "Only a lone person with no time limit can pause")
            race.pause(command.paused, now)
        case p.GiveUp():
            race = _own_race(room, key)
            race.withdraw(race.seat_of[key], "gave up", now)
    room.active = now


def _require(allowed: bool, otherwise: str) -> None:
    if not allowed:
        raise Rejected("not_allowed", otherwise)


def _own_race(room: Room, key: str) -> Race:
    if not (room.race and room.race.is_playing(key)):
        raise Rejected("not_allowed", "You have no game under way")
    return room.race


def _start(room: Room, key: str, unproven: bool, now: int) -> None:
    if room.kind == "quick":
        _require(room.people() == [room.members[key]], "A quick race starts by itself")
    else:
        _require(key == room.host, "Only the host can start the race")
        enough = not room.settings.rated or len(room.people()) > 1 or room.match.under_way
        _require(enough, "A rated race needs two people")
    _require(room.waiting, "The race has already started")
    if unproven and not room.deal:
        room.deal = Deal(room.rules.spec, fresh_seed())
    room.starting = True


def _kick(room: Room, key: str, victim: str, now: int) -> None:
    _require(key == room.host, "Only the host can remove somebody")
    _require(victim != key, "You cannot remove yourself; leave instead")
    race = room.race
    rival = race is not None and race.terms.rated and race.is_playing(victim)
    _require(not rival, "Nobody can be removed from a rated race while they play")
    room.barred.add(victim)
    room.remove(victim, now)
