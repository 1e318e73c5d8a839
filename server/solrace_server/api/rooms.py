"""Entering a room, and what is asked of it there, within the server's limits."""

import hmac

from msgspec.structs import replace

from solrace import protocol as p
from solrace.games import rules_for
from solrace.protocol import Rejected, require
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace.text import clean_code, clean_text
from solrace.words import counted
from solrace_server.api.names import Names
from solrace_server.clock import Clock
from solrace_server.logic.fixture import Fixture
from solrace_server.logic.policies import Hosted, Quick
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.people import person_of
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.runner import RoomRunner


class RoomRequests:
    def __init__(self, rooms: Registry, names: Names, limits: RateLimits, clock: Clock) -> None:
        self._rooms, self._names, self._limits, self._clock = rooms, names, limits, clock

    async def enter(
        self, connection: Connection, entry: p.Open | p.Join | p.Watch | p.Quick
    ) -> None:
        self.check_free(connection, racing=not isinstance(entry, p.Watch))
        if not self._is_expected(connection, entry):
            self._limits.commands.spend(connection.address)
        match entry:
            case p.Watch():
                self._watch(connection, self._find(connection, entry.code), entry)
            case p.Join():
                runner = self._find(connection, entry.code)
                runner.check_admission(connection, invited=False)
                self.join(connection, runner)
            case p.Open():
                await self._open(connection, entry)
            case p.Quick():
                self.join(connection, self._quick_room(connection, entry.game))

    def _is_expected(self, connection: Connection, entry: p.Entry) -> bool:
        """Coming back to a place costs nothing, and nor does asking again while on a list."""
        if not isinstance(entry, p.Join | p.Watch):
            return False
        runner = self._rooms.with_code(clean_code(entry.code))
        if runner and connection.key in runner.room.admission.waiting:
            return True
        return isinstance(entry, p.Join) and runner in self._rooms.places_of(connection)

    async def _open(self, connection: Connection, entry: p.Open) -> None:
        settings = checked(entry.settings, connection)
        self.check_may_open(connection)
        needs_owner = entry.schedule or not entry.racing or entry.entry != "open"
        require(not (needs_owner and connection.player.bot), "A bot cannot organise a room")
        fixture = await self._fixture(connection, entry.schedule) if entry.schedule else None
        runner = self._rooms.open(Hosted(), settings, connection.address)
        runner.room.set_up(person_of(connection), entry.racing, entry.entry, fixture)
        try:
            self.join(connection, runner)
        except Rejected as refusal:
            runner.end(str(refusal))  # A fixture would stay open with nobody in it.
            raise

    async def _fixture(self, connection: Connection, schedule: Schedule) -> Fixture:
        require(not self._names.owner, "A fixture needs a server that stays up: 'solrace serve'")
        most = connection.limits.fixtures_per_player
        if len(await self._rooms.fixtures_of(connection.token)) >= most:
            text = f"You can have {counted(most, 'fixture')} here (limits.fixtures_per_player)"
            raise Rejected("limit", f"{text}; 'solrace fixtures' lists yours")
        return Fixture.on(schedule, self._clock.utc())

    def check_free(self, connection: Connection, racing: bool) -> None:
        require(not self._rooms.holding(connection), "Leave the room that you are in first")
        if racing and not connection.token:
            raise Rejected("not_allowed", "A guest can only watch; say hello with a name to race")

    def check_may_open(self, connection: Connection) -> None:
        owner, most = self._names.owner, connection.limits.races_per_address
        require(owner in (b"", connection.token), "Only its host can open rooms on this server")
        if self._rooms.opened_from(connection.address) >= most:
            text = f"Your address has opened {most} rooms (limits.races_per_address)"
            raise Rejected("limit", text)

    def join(self, connection: Connection, runner: RoomRunner) -> None:
        require(connection.open, "The connection has closed")  # While it waited for the store.
        limits, places = connection.limits, self._rooms.places_of(connection)
        if runner not in places and len(places) >= limits.races_per_player:
            runner.act()  # Closes it, if it is new and so empty.
            text = f"You are in {limits.races_per_player} rooms (limits.races_per_player)"
            raise Rejected("limit", text)
        runner.join(connection, limits.racers)

    def _watch(self, connection: Connection, runner: RoomRunner, entry: p.Watch) -> None:
        """A link that is out of date still shows the standings."""
        key = clean_code(entry.key)
        if connection.key in runner.room.admission.waiting:
            runner.check_admission(connection, invited=False)  # Asking again is not a guess.
        invited = bool(key) and hmac.compare_digest(key.encode(), runner.room.watch_key.encode())
        if key and not invited:
            self._limits.wrong_codes.spend(connection.address)
        try:
            runner.check_admission(connection, invited, applies=not entry.preview)
            runner.watch(connection, invited)
        except Rejected:
            if entry.preview and runner.room.fixture:
                connection.send(p.Fixtures([runner.audience.listing()]))
            raise

    def open_room(self, connection: Connection, code: str) -> RoomRunner | None:
        """Once an address has used up its guesses, a right code looks like a wrong one."""
        runner = self._rooms.with_code(clean_code(code))
        # Somebody else's guessing from the same address must not keep a racer from their seat.
        if runner not in self._rooms.places_of(connection):
            self._limits.wrong_codes.check(connection.address)
        return runner

    def _find(self, connection: Connection, code: str) -> RoomRunner:
        if not (runner := self.open_room(connection, code)):
            self._limits.wrong_codes.spend(connection.address)
            raise Rejected("not_found", "No room has that code; check it, or it may have closed")
        return runner

    def _quick_room(self, connection: Connection, game: str) -> RoomRunner:
        settings = Quick.settings(rules_for(game))
        for runner in self._rooms:
            room = runner.room
            if room.policy == Quick() and room.phase == "lobby" and room.settings == settings:
                full = len(room.members) >= connection.limits.racers
                if connection.key in room.members or not (room.has_bots or full):
                    return runner
        self.check_may_open(connection)
        return self._rooms.open(Quick(), settings, connection.address)

    def say(self, connection: Connection, runner: RoomRunner, message: p.Say) -> None:
        require(not runner.room.has_muted(person_of(connection)), "The host has muted you")
        most = connection.limits.chat_length
        if text := clean_text(message.text, "A chat message (limits.chat_length)", most):
            self._limits.chat.spend(connection.key if connection.token else connection.address)
            runner.audience.say(connection, text, message.team)

    def command(self, connection: Connection, runner: RoomRunner, command: p.Command) -> None:
        race = runner.room.race
        if not (isinstance(command, p.GiveUp) and race and race.is_in(connection.key)):
            self._limits.commands.spend(connection.address)
        if isinstance(command, p.Configure):
            settings = command.settings
            if settings.season is None:  # As from a client that is older than seasons.
                settings = replace(settings, season=runner.room.settings.season)
            command = p.Configure(checked(settings, connection))
        runner.command(connection, command, self._names.casters)


def checked(settings: Settings, connection: Connection) -> Settings:
    most = connection.limits.race_minutes
    if most and settings.limit is not None and not 0 < settings.limit <= 60 * most:
        raise Rejected("limit", f"A race here lasts at most {most} minutes (limits.race_minutes)")
    return settings.checked()
