"""Runs one room: after each change it lets the room advance, then saves, tells and waits."""

import asyncio
import hashlib
import logging
from collections.abc import Callable, Collection

from solrace import protocol as p
from solrace.text import name_key, new_code
from solrace_server.logic import lifecycle
from solrace_server.logic.commands import Circumstances, obey
from solrace_server.logic.race import Race
from solrace_server.logic.room import Room
from solrace_server.logic.visibility import may_watch
from solrace_server.net.connection import Connection
from solrace_server.rooms.archiver import Archiver
from solrace_server.rooms.audience import Audience
from solrace_server.rooms.bots import BotPlayer
from solrace_server.rooms.deal_supply import DealSupply
from solrace_server.rooms.index import RoomIndex
from solrace_server.rooms.people import person_of
from solrace_server.rooms.services import Services

log = logging.getLogger(__name__)

_REMOVED = "The host removed you from the room"


class RoomRunner:
    def __init__(self, room: Room, services: Services, index: RoomIndex["RoomRunner"]) -> None:
        self.room = room
        self.label = hashlib.sha256(room.code.encode()).hexdigest()[:8]
        """Names the room in logs, where its code would let any reader in."""
        self.audience = Audience(room, services, self.fail)
        self.is_open, self.saving = True, False
        self._services, self._index = services, index
        self._deals = DealSupply(room, services, self.act)
        self._archiver = Archiver(room, services, self.label, self.act)
        self._bots: BotPlayer | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._indexed: frozenset[str] = frozenset()
        index.add(room.code, room.address, self)

    # What connections do.

    def check_admission(self, connection: Connection, invited: bool, applies: bool = True) -> None:
        waiting = self.room.admission.waiting
        before = len(waiting)
        try:
            now = self._services.clock.now()
            self.room.check_admission(person_of(connection), invited, now, applies)
        finally:
            if len(waiting) != before:
                self.act()

    def join(self, connection: Connection, most: int) -> None:
        now = self._services.clock.now()
        try:
            self.room.admit(person_of(connection), most, now, connection.caster)
        finally:
            self.act()  # A new room that nobody got into closes here.
        if self.is_open:
            if old := self.audience.members.get(connection.key):
                self._detach(old)
                old.dismiss(p.FINAL_CLOSE, "You joined this room from somewhere else")
            self._index.by_connection[connection] = self
            self.audience.add_member(connection)

    def watch(self, connection: Connection, invited: bool) -> None:
        p.require(may_watch(self.room, person_of(connection)), "This room is closed to watchers")
        if connection.key in self.room.members:
            raise p.Rejected("name", "You are racing there; join it, or watch under another name")
        self._index.by_connection[connection] = self
        self.audience.add_watcher(connection, invited)

    def leave(self, connection: Connection, for_good: bool) -> None:
        """A lost connection keeps its place for a while; leaving gives it up."""
        watcher = connection in self.audience.watchers
        self._detach(connection)
        if not watcher:
            go = self.room.leave if for_good else self.room.disconnect
            self.act(lambda: go(connection.key, self._services.clock.now()))

    def command(self, connection: Connection, command: p.Command, casters: Collection[str]) -> None:
        room, watchers = self.room, self.audience.watchers
        p.require(connection not in watchers, "A watcher cannot do that")
        clock, people = self._services.clock, {each.key: person_of(each) for each in watchers}
        around = Circumstances(clock.utc(), people, casters, connection.limits.racers)
        obey(room, connection.key, command, around, clock.now())
        if isinstance(command, p.Kick | p.Mute):
            self._note_sanction(command)
        if isinstance(command, p.LetIn | p.TurnOut):
            self.audience.invite(name_key(command.name), isinstance(command, p.LetIn))
        barred = [each for each in watchers if not may_watch(room, person_of(each))]
        # Whoever loses the boards must not get them back with the link that they hold.
        if isinstance(command, p.TurnOut) or any(watchers[each] for each in barred):
            room.watch_key = new_code()
        for watcher in barred:
            removed = room.has_removed(person_of(watcher))
            self._evict(
                watcher, _REMOVED if removed else "The host has closed the room to watchers"
            )
        self.settle()

    def _note_sanction(self, command: p.Kick | p.Mute) -> None:
        key = name_key(command.name)
        if isinstance(command, p.Kick) and (person := self.room.admission.removed.get(key)):
            log.info("room %s: a host removed %r, from %s", self.label, person.name, person.address)
        if isinstance(command, p.Kick) or command.muted:
            self.audience.chat.discard(key)

    def _detach(self, connection: Connection) -> None:
        del self._index.by_connection[connection]
        self.audience.remove(connection)

    def _evict(self, connection: Connection, why: str) -> None:
        self._detach(connection)
        connection.send(p.Left(why, self.is_open))

    # Running.

    def act(self, change: Callable[[], object] | None = None) -> None:
        """Make a change that no client waits on, and settle the room. A fault stays in it."""
        try:
            if self.is_open:
                if change:
                    change()
                self.settle()
        except Exception:
            self.fail()

    def settle(self) -> None:
        """Called after any change to the room, except a move that ends no game."""
        room, audience, services = self.room, self.audience, self._services
        now, utc = services.clock.now(), services.clock.utc()
        lifecycle.advance(room, now, utc)
        answered = audience.feed and audience.feed.answer_deferred(now)
        self._archiver.store_changes()
        if self._deals.update() or answered:
            lifecycle.advance(room, now, utc)
        for key in audience.members.keys() - room.members.keys():
            self._evict(audience.members[key], _REMOVED)
        self._index_members(frozenset(room.members))
        self._save(room)
        audience.publish()
        self._run_bots()
        if room.phase == "running":
            if room.race and room.race.is_over and not self.saving:
                self.saving = True
                services.tasks.spawn(self._conclude(room.race))
        elif room.closed and not self._archiver.writing:
            audience.flush_lobby()  # It may hold the match's verdict.
            why = room.closed
            return self._reopened() if lifecycle.reopen(room, utc) else self._close(why)
        return self._set_timer(lifecycle.deadline(room, now, utc), now)

    def _reopened(self) -> None:
        log.info("room %s waits for its fixture's next date", self.label)
        for connection in list(self.audience.members.values()):
            self._evict(connection, "This date is over; the same link works for the next one")
        self.settle()

    def end(self, why: str) -> None:
        """A race under way is stored first, so the room may close a little later."""
        self.act(lambda: self.room.close(why, self._services.clock.now()))

    def fail(self) -> None:
        log.exception("room %s is closed after an error", self.label)
        self._close("The server hit an error in this room, and had to close it")

    def suspend(self) -> None:
        """The room stays in the journal as it is, for the server's next start."""
        self.is_open = False
        self._set_timer(None, 0)

    def _save(self, room: Room | None) -> None:
        self._services.journal.rooms[self.room.code] = room
        self._services.commits.wake()

    def _index_members(self, members: frozenset[str]) -> None:
        self._index.change_members(self, self._indexed, members)
        self._indexed = members

    def _set_timer(self, deadline: int | None, now: int) -> None:
        if self._timer:
            self._timer.cancel()
        if deadline is not None:
            wait = (deadline - now + 1) / 1000
            self._timer = asyncio.get_running_loop().call_later(wait, self.act)

    def _run_bots(self) -> None:
        feed = self.audience.feed
        if self._bots and not (self.is_open and feed and not feed.race.is_over):
            self._bots.stop()
            self._bots = None
        elif self._bots:
            self._bots.notice()
        elif feed and not feed.race.is_over and any(seat.level for seat in feed.race.seats):
            self._bots = BotPlayer(feed, self._services, self.room.address, self.act)

    async def _conclude(self, race: Race) -> None:
        try:
            results = await self._archiver.store_race(race)
        except Exception:
            return self.fail()
        self.saving = False
        log.info(
            "room %s finished a race of %d at %s", self.label, len(race.seats), race.rules.spec
        )

        def tell() -> None:
            lifecycle.conclude(self.room, results, self._services.clock.now())
            self._archiver.store_changes()
            self.audience.publish()  # The next round may begin at once.

        return self.act(tell)

    def _close(self, why: str) -> None:
        room = self.room
        if not self.is_open:
            return
        self.suspend()
        self._index.remove(room.code, room.address)
        self._index_members(frozenset())
        self._save(None)
        for connection in self.audience.everybody():
            self._evict(connection, why)
        self.audience.feed = None
        self._run_bots()
        self._deals.close()
        self._archiver.cancel_unplayed_attempt()
        log.info("room %s closed: %s", self.label, why)
