"""The connections in a room. `publish` tells them whatever has changed in it."""

from collections.abc import Callable
from itertools import islice

from solrace import protocol as p
from solrace_server.logic.room import Room
from solrace_server.logic.visibility import sees_boards
from solrace_server.net.connection import Connection, broadcast
from solrace_server.rooms.chat import ChatRoom
from solrace_server.rooms.feed import Feed
from solrace_server.rooms.services import Services

_WATCHERS_NAMED = 20


class Audience:
    def __init__(self, room: Room, services: Services, on_error: Callable[[], None]) -> None:
        self.members: dict[str, Connection] = {}
        self.watchers: dict[Connection, None] = {}
        self.feed: Feed | None = None
        self.chat = ChatRoom(room, self.members, self.watchers)
        self._room, self._services, self._on_error = room, services, on_error
        self._phase, self._results = room.phase, room.results
        self._lobby_changed = False

    def everybody(self) -> list[Connection]:
        return [*self.members.values(), *self.watchers]

    def is_seated(self, connection: Connection) -> bool:
        return self.feed is not None and connection in self.feed.seat_of

    def add(self, connection: Connection, watcher: bool) -> None:
        if watcher:
            self.watchers[connection] = None
        else:
            self.members[connection.key] = connection
        connection.set_urgent(not watcher)
        if self.feed:
            self._subscribe(self.feed, [connection])
            if self._room.results:
                connection.send(self._room.results)
        connection.send(self.lobby())
        self.lobby_changed()

    def remove(self, connection: Connection) -> None:
        if self.feed:
            self.feed.remove(connection)
        if self.members.get(connection.key) is connection:
            del self.members[connection.key]
        self.watchers.pop(connection, None)
        self.lobby_changed()

    def _subscribe(self, feed: Feed, connections: list[Connection]) -> None:
        seat_of, attempt = feed.race.seat_of, self._room.policy.attempt
        seats = {c: None if c in self.watchers else seat_of.get(c.key) for c in connections}
        feed.add(seats, attempt.ghosts if attempt else (), self._services.clock.now())
        self._show_boards(feed, connections)

    def _show_boards(self, feed: Feed, connections: list[Connection]) -> None:
        if allowed := [c for c in connections if sees_boards(self._room, c.key, c.caster)]:
            feed.show_boards(allowed)

    def publish(self) -> None:
        room, services = self._room, self._services
        if room.race is not (self.feed.race if self.feed else None):
            self.feed = None
            if room.race:
                self.feed = Feed(room.race, services.journal, self._request_tick)
                self._subscribe(self.feed, self.everybody())
        if self.feed and self.feed.publish(services.clock.now()):
            self._show_boards(self.feed, list(self.feed.without_boards))
        if room.results is not self._results:
            self._results = room.results
            if room.results:
                broadcast(self.everybody(), room.results)
                self.chat.release()
        if room.phase == self._phase:
            self.lobby_changed()
        else:
            self._phase, self._lobby_changed = room.phase, False
            broadcast(self.everybody(), self.lobby())

    def lobby_changed(self) -> None:
        """The whole lobby is sent again, once for all the changes of a tick."""
        if not self._lobby_changed:
            self._lobby_changed = True
            self._services.commits.ticker.add(self._tick_lobby, self._services.clock.now())

    def _tick_lobby(self) -> None:
        try:
            if self._lobby_changed:
                self._lobby_changed = False
                broadcast(self.everybody(), self.lobby())
        except Exception:
            self._on_error()

    def _request_tick(self, now: int) -> None:
        self._services.commits.ticker.add(self._tick_feed, now)

    def _tick_feed(self) -> None:
        try:
            if self.feed:
                self.feed.tick()
        except Exception:
            self._on_error()

    def lobby(self) -> p.Lobby:
        room, now = self._room, self._services.clock.now()
        race = room.race
        racers = [
            p.Racer(m.player.name, m.player.bot, m.team, room.is_ready(m), *self._presence(key))
            for key, m in room.members.items()
        ]
        # Those who came too late for a seat see all that a watcher does, so they are named too.
        unseated = [c for key, c in self.members.items() if race and key not in race.seat_of]
        watchers = [*unseated, *islice(self.watchers, _WATCHERS_NAMED)][:_WATCHERS_NAMED]
        return p.Lobby(
            code=room.code,
            kind=room.policy.kind,
            phase=room.phase,
            settings=room.settings.shown(),
            watch=room.settings.watch_mode,
            game=room.rules.spec,
            round=room.match.played if room.phase == "results" else room.round,
            host=room.host_name,
            racers=racers,
            watchers=[connection.player.label for connection in watchers],
            watching=len(unseated) + len(self.watchers),
            proof=room.proof(now),
            starting=room.starting,
            due=None if room.due is None else max(0, room.due - now),
            rated=race.rated if race else room.would_be_rated(),
            table=room.match.tallies(),
            teams=room.match.teams(),
            champions=room.match.champions,
        )

    def _presence(self, key: str) -> tuple[bool, int]:
        return (True, self.members[key].ping) if key in self.members else (False, 0)

    def listing(self) -> p.Listing:
        room = self._room
        return p.Listing(
            code=room.code,
            kind=room.policy.kind,
            game=room.rules.spec,
            phase=room.phase,
            host=room.host_name,
            racers=len(room.members),
            watching=len(self.watchers),
            rated=room.settings.rated,
        )
