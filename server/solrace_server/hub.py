"""All the rooms, and what each needs from outside: timers, deals, the journal and the archive."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from websockets.frames import CloseCode

from solrace.protocol import Kind
from solrace.settings import Settings
from solrace.text import new_code
from solrace_server.channel import Channel
from solrace_server.clock import Clock
from solrace_server.config import Config
from solrace_server.courier import Courier
from solrace_server.dealer import Dealer, Order
from solrace_server.gateway.doorman import Doorman
from solrace_server.gateway.link import Link
from solrace_server.gateway.turnstile import Turnstile
from solrace_server.logic.race import Deal, Race
from solrace_server.logic.room import Room, Timing, fresh_seed
from solrace_server.store.archive import Archive
from solrace_server.store.database import StoreError
from solrace_server.store.journal import Journal

log = logging.getLogger(__name__)

CANNOT_WRITE = "The server cannot write to its disk; races are held until it can"


class Hub:
    def __init__(self, config: Config, journal: Journal, archive: Archive, owner: bytes) -> None:
        self.config, self.journal, self.archive = config, journal, archive
        self.owner = owner
        """On a player's own server: the token of the one person who may open races."""
        self.clock = Clock(journal.clock)
        self.courier = Courier(journal, self.clock, self._drop_everybody)
        journal.on_unwritable = lambda code: self.fail(self.channels[code])
        self.dealer = Dealer()
        self.doorman = Doorman(config, journal.bans())
        self.turnstile = Turnstile()
        self.links: set[Link] = set()
        self.channels: dict[str, Channel] = {}
        self.places: dict[str, set[Channel]] = {}
        """The rooms of which each player is a member."""
        self.opened = Counter[str]()
        """How many open rooms each address opened."""
        self.casters: set[str] = set()
        self.replays: dict[object, asyncio.Future[bytes]] = {}
        self.finished = 0
        self._tasks: set[asyncio.Task[None]] = set()

    async def recover(self) -> None:
        rooms = self.journal.recover()
        for room in rooms:
            # A power cut can take the journal's last moments and leave the result in the archive.
            if room.race and room.race.terms.over is None and await self.archive.has(room.race):
                self.journal.rooms[room.code] = None
                continue
            for member in room.members.values():
                member.away_since = self.clock.now()
            self._add(room)
        self.clock.start()
        for channel in list(self.channels.values()):
            self.act(channel)
        if rooms:
            log.info("recovered %d rooms", len(self.channels))

    def open(self, settings: Settings, kind: Kind, address: str) -> Channel:
        config, now = self.config, self.clock.now()
        seconds = config.countdown, config.intermission, config.gathering
        timing = Timing(*(int(1000 * each) for each in (*seconds, 60 * config.limits.idle_minutes)))
        channel = self._add(Room(new_code(), kind, settings, timing, now, address, asked=now))
        log.info("room %s opened from %s: %s, %s", channel.label, address, kind, settings.games[0])
        return channel

    def _add(self, room: Room) -> Channel:
        channel = Channel(room, self.journal, self.courier, self.clock, self.fail)
        self.channels[room.code] = channel
        self.opened[room.address] += 1
        return channel

    def act(self, channel: Channel, change: Callable[[], object] | None = None) -> None:
        """Make a change that no client asked for, and settle the room. A fault stays in it."""
        try:
            if self.channels.get(channel.room.code) is channel:
                if change:
                    change()
                self.settle(channel)
        except Exception:
            self.fail(channel)

    def fail(self, channel: Channel) -> None:
        log.exception("room %s is closed after an error", channel.label)
        self._close(channel, "The server hit an error in this race, and had to close it")

    def settle(self, channel: Channel) -> None:
        """After any change to a room but a move: let it advance, then save, tell and wait."""
        room, now = channel.room, self.clock.now()
        room.advance(now)
        if self._supply(channel):
            room.advance(now)
        for key in channel.members.keys() - room.members.keys():
            channel.evict(channel.members[key], "The host removed you from the race")
        self._enrol(channel, set(room.members))
        self.journal.rooms[room.code] = room
        self.courier.wake()
        channel.publish()
        if room.phase == "running":
            if room.race and room.race.terms.over is not None and not channel.saving:
                channel.saving = True
                self.spawn(self._conclude(channel, room.race))
        elif room.closed:
            return self._close(channel, room.closed)
        if channel.timer:
            channel.timer.cancel()
        if (deadline := room.deadline(now)) is not None:
            wait = (deadline - now + 1) / 1000
            channel.timer = asyncio.get_running_loop().call_later(wait, self.act, channel)
        return None

    def _enrol(self, channel: Channel, members: set[str]) -> None:
        for key in members - channel.enrolled:
            self.places.setdefault(key, set()).add(channel)
        for key in channel.enrolled - members:
            self.places[key].discard(channel)
            if not self.places[key]:
                del self.places[key]
        channel.enrolled = members

    def _supply(self, channel: Channel) -> bool:
        """See to the room's next deal. True if it has just got one."""
        room = channel.room
        if not room.waiting or room.closed or room.kind == "daily":
            return False
        rules, seed = room.rules, room.settings.seed_for(room.round)
        had = room.deal is not None
        if not had:
            if room.settings.any_deal or not rules.needs_proof:
                room.deal = Deal(rules.spec, seed or fresh_seed())
                room.deal.proof = "unproven" if rules.needs_proof else "needless"
            else:
                room.deal = (
                    Deal(rules.spec, seed, "searching") if seed else self.dealer.take(rules.spec)
                )
        wanted = (rules.spec, seed) if not room.deal or room.deal.proof == "searching" else None
        if wanted != (channel.order and (channel.order.game, channel.order.seed)):
            self._cancel_order(channel)
            if wanted:
                channel.order = Order(*wanted, room.address, partial(self._deliver, channel))
                self.dealer.order(channel.order)
        return not had and room.deal is not None

    def _deliver(self, channel: Channel, deal: Deal) -> None:
        def hand_over() -> None:
            room, channel.order = channel.room, None
            # A race on the host's own seed does not wait for its proof.
            for own in room.deal, room.race and room.race.terms.deal:
                if own and (own.game, own.seed) == (deal.game, deal.seed):
                    own.proof, own.solution = deal.proof, deal.solution
            if room.waiting and not room.deal and not room.settings.seed:
                room.deal = deal

        self.act(channel, hand_over)

    def _cancel_order(self, channel: Channel) -> None:
        if channel.order:
            self.dealer.cancel(channel.order)
            channel.order = None

    async def _conclude(self, channel: Channel, race: Race) -> None:
        """Results are told only once they would survive a power cut."""
        room = channel.room
        shut = room.settings.watch_mode == "off"
        access = "racers" if shut else "public" if room.settings.public else "code"
        while True:
            try:
                # The race's end goes in the journal first, or a crash could reopen a stored race.
                if self.courier.commit():
                    results = await self.archive.save(race, access, room.day)
                    break
            except StoreError as error:
                log.error("cannot store the result in room %s (%s); retrying", channel.label, error)
            except Exception:
                return self.fail(channel)
            await asyncio.sleep(1)
        channel.saving = False
        self.finished += 1
        log.info(
            "room %s finished a race of %d at %s", channel.label, len(race.seats), race.rules.spec
        )
        return self.act(channel, lambda: room.conclude(results, self.clock.now()))

    def _close(self, channel: Channel, why: str) -> None:
        room = channel.room
        if not self.channels.pop(room.code, None):
            return
        self.journal.rooms[room.code] = None
        self.courier.wake()
        self.opened.subtract([room.address])
        if not self.opened[room.address]:
            del self.opened[room.address]
        for link in channel.everybody():
            channel.evict(link, why)
        channel.feed = None
        self._enrol(channel, set())
        self._cancel_order(channel)
        if channel.timer:
            channel.timer.cancel()
        if room.kind == "daily":
            if not room.races and room.attempt:
                self.spawn(self.archive.cancel_attempt(room.day, room.rules.spec, room.attempt))
        elif room.deal and room.deal.proof == "proven" and not room.settings.seed:
            self.dealer.offer(room.deal)
        log.info("room %s closed: %s", channel.label, why)

    def holds_place(self, token: bytes) -> bool:
        rooms = (channel.room for channel in self.channels.values())
        return any(member.token == token for room in rooms for member in room.members.values())

    def close_rooms(self, why: str) -> None:
        """Races under way are stored first, so the rooms go a little later."""
        for channel in list(self.channels.values()):
            self.act(channel, partial(channel.room.close, why, self.clock.now()))

    def _drop_everybody(self) -> None:
        for link in list(self.links):
            link.drop(CloseCode.TRY_AGAIN_LATER, CANNOT_WRITE)

    def spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def stop(self) -> None:
        """Every room stays in the journal as it is, for the next start."""
        self.clock.stop()
        self.courier.close()
        channels, self.channels = self.channels, {}
        for channel in channels.values():
            if channel.timer:
                channel.timer.cancel()
        for link in list(self.links):
            link.drop(CloseCode.SERVICE_RESTART, "The server is stopping")
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
