"""A room and the connections in it. `publish` tells them whatever has changed in the room."""

import asyncio
import hashlib
from collections import deque
from collections.abc import Callable
from itertools import islice

from solrace import protocol as p
from solrace_server.clock import Clock
from solrace_server.courier import Courier
from solrace_server.dealer import Order
from solrace_server.feed import Feed
from solrace_server.gateway.link import Link, broadcast
from solrace_server.logic.room import Room
from solrace_server.logic.secrecy import circle, sees_boards
from solrace_server.store.journal import Journal

_WATCHERS_NAMED = 20
_CHAT_HELD = 50


class Channel:
    def __init__(
        self,
        room: Room,
        journal: Journal,
        courier: Courier,
        clock: Clock,
        on_error: Callable[["Channel"], None],
    ) -> None:
        self.room = room
        self.label = hashlib.sha256(room.code.encode()).hexdigest()[:8]
        """Names the room in logs, where its code would let any reader in."""
        self.members: dict[str, Link] = {}
        self.watchers: dict[Link, None] = {}
        self.feed: Feed | None = None
        # What the hub is doing on the room's behalf.
        self.timer: asyncio.TimerHandle | None = None
        self.order: Order | None = None
        self.saving = False
        self.enrolled: set[str] = set()
        self._journal, self._courier, self._clock, self._on_error = (
            journal,
            courier,
            clock,
            on_error,
        )
        self._phase, self._results = room.phase, room.results
        self._stale = False
        self._held: deque[tuple[p.Chat, int, frozenset[str]]] | None = None

    def everybody(self) -> list[Link]:
        return [*self.members.values(), *self.watchers]

    # Coming and going.

    def attach(self, link: Link, watcher: bool) -> None:
        if watcher:
            self.watchers[link] = None
        else:
            if old := self.members.get(link.key):
                self.detach(old)
                old.dismiss(p.FINAL_CLOSE, "You joined this race from somewhere else")
            self.members[link.key] = link
        link.channel = self
        link.queue = self._courier.watchers if watcher else self._courier.racers
        if self.feed:
            self._tune_in(self.feed, [link])
            if self.room.results:
                link.send(self.room.results)
        link.send(self.lobby())
        self.touch()

    def detach(self, link: Link) -> None:
        if self.feed:
            self.feed.remove(link)
        if self.members.get(link.key) is link:
            del self.members[link.key]
        self.watchers.pop(link, None)
        link.channel = link.seat = None
        self.touch()

    def evict(self, link: Link, why: str) -> None:
        self.detach(link)
        link.send(p.Left(why))

    def _tune_in(self, feed: Feed, links: list[Link]) -> None:
        for link in links:
            link.seat = None if link in self.watchers else feed.race.seat_of.get(link.key)
        feed.add(links, self.room.ghosts, self._clock.now())
        self._show_boards(feed, links)

    def _show_boards(self, feed: Feed, links: list[Link]) -> None:
        if allowed := [link for link in links if sees_boards(self.room, link.key, link.caster)]:
            feed.show_boards(allowed)

    # Telling.

    def publish(self) -> None:
        room = self.room
        if room.race is not (self.feed.race if self.feed else None):
            self.feed = None
            for link in self.members.values():
                link.seat = None
            if room.race:
                self.feed = Feed(room.race, self._journal, self._courier, self._tick)
                self._tune_in(self.feed, self.everybody())
        if self.feed and self.feed.publish(self._clock.now()):
            self._show_boards(self.feed, list(self.feed.scorers))
        if room.results is not self._results:
            self._results = room.results
            if room.results:
                broadcast(self.everybody(), room.results)
                self._release_chat()
        if room.phase == self._phase:
            self.touch()
        else:
            self._phase, self._stale = room.phase, False
            broadcast(self.everybody(), self.lobby())

    def touch(self) -> None:
        """The lobby has changed. Small changes go out together, on a tick."""
        if not self._stale:
            self._stale = True
            self._courier.tick_later(self._tick_lobby, self._clock.now())

    def _tick_lobby(self) -> None:
        try:
            if self._stale:
                self._stale = False
                broadcast(self.everybody(), self.lobby())
        except Exception:
            self._on_error(self)

    def _tick(self) -> None:
        try:
            if self.feed:
                self.feed.tick()
        except Exception:
            self._on_error(self)

    def lobby(self) -> p.Lobby:
        room, now = self.room, self._clock.now()
        race = room.race
        racers = [
            p.Racer(m.player.name, m.player.bot, m.team, room.is_ready(m), *self._line(key))
            for key, m in room.members.items()
        ]
        # Those who came too late for a seat see all that a watcher does, so they are named too.
        unseated = [link for link in self.members.values() if race and link.seat is None]
        watchers = [*unseated, *islice(self.watchers, _WATCHERS_NAMED)][:_WATCHERS_NAMED]
        last = room.phase == "results"
        return p.Lobby(
            code=room.code,
            kind=room.kind,
            phase=room.phase,
            settings=room.settings.shown(),
            watch=room.settings.watch_mode,
            game=room.rules.spec,
            round=room.match.played if last else room.round,
            host=room.host_name,
            racers=racers,
            watchers=[link.player.label for link in watchers],
            watching=len(unseated) + len(self.watchers),
            proof=room.proof(now),
            starting=room.starting,
            due=None if room.due is None else max(0, room.due - now),
            rated=race.terms.rated if race else room.would_be_rated(),
            table=room.match.tallies(),
            teams=room.match.teams(),
            champions=room.match.champions,
        )

    def _line(self, key: str) -> tuple[bool, int]:
        return (True, self.members[key].ping) if key in self.members else (False, 0)

    def listing(self) -> p.Listing:
        room = self.room
        counts = len(room.members), len(self.watchers)
        return p.Listing(
            room.code,
            room.kind,
            room.rules.spec,
            room.phase,
            room.host_name,
            *counts,
            room.settings.rated,
        )

    # Chat.

    def say(self, link: Link, text: str, team: bool) -> None:
        room, watcher = self.room, link in self.watchers
        own_team = 0 if watcher or not team else room.members[link.key].team
        if team and not own_team:
            raise p.Rejected("not_allowed", "You are not in a team")
        if not watcher:
            room.active = self._clock.now()
        line = p.Chat(link.player.name, text, team, watcher, link.player.bot)
        known = circle(room, link.key, link.caster)
        audience = self._audience(own_team)
        kept = frozenset(
            each.key for each in audience if known and circle(room, each.key, each.caster) < known
        )
        broadcast((each for each in audience if each.key not in kept), line)
        if kept:
            self._held = self._held or deque(maxlen=_CHAT_HELD)
            self._held.append((line, own_team, kept.intersection(room.members)))

    def _audience(self, team: int) -> list[Link]:
        if not team:
            return self.everybody()
        return [link for key, link in self.members.items() if self.room.members[key].team == team]

    def _release_chat(self) -> None:
        """What was kept from racers while they played."""
        for line, team, kept in self._held or ():
            broadcast((link for link in self._audience(team) if link.key in kept), line)
        self._held = None
