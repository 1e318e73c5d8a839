"""The connections in a room. `publish` tells them whatever has changed in it."""

from collections.abc import Callable

from msgspec.structs import replace

from solrace import protocol as p
from solrace_server.logic import visibility
from solrace_server.logic.hosts import Rank
from solrace_server.logic.rights import rank_of, rights_of
from solrace_server.logic.room import Room
from solrace_server.net.connection import Connection, broadcast
from solrace_server.rooms import lobby
from solrace_server.rooms.chat import ChatRoom
from solrace_server.rooms.feed import Feed
from solrace_server.rooms.people import MOST_WATCHERS, attendees, person_of
from solrace_server.rooms.services import Services


class Audience:
    def __init__(self, room: Room, services: Services, on_error: Callable[[], None]) -> None:
        self.members: dict[str, Connection] = {}
        self.watchers: dict[Connection, bool] = {}
        """Each with whether it is invited to see the boards."""
        self.feed: Feed | None = None
        self.chat = ChatRoom(room, self.members, self.watchers, self._viewer)
        self._room, self._services, self._on_error = room, services, on_error
        self._phase, self._results = room.phase, room.results
        self._lobby_changed = False

    @property
    def size(self) -> int:
        return len(self.members) + len(self.watchers)

    def everybody(self) -> list[Connection]:
        return [*self.members.values(), *self.watchers]

    def is_seated(self, connection: Connection) -> bool:
        return self.feed is not None and connection in self.feed.seat_of

    def listing(self) -> p.Listing:
        return lobby.listing(self._room, len(self.watchers), self._services.clock)

    # Coming and going.

    def add_member(self, connection: Connection) -> None:
        self.members[connection.key] = connection
        self._welcome(connection)

    def add_watcher(self, connection: Connection, invited: bool) -> None:
        self.watchers[connection] = invited
        self._welcome(connection)

    def _welcome(self, connection: Connection) -> None:
        connection.set_urgent(connection not in self.watchers)
        if self.feed:
            self._subscribe(self.feed, [connection])
            if results := self._room.results:
                if visibility.is_embargoed_for(self._room, connection.key):
                    results = replace(results, opened=None)
                broadcast(self._followers([connection]), results)
        self._send_lobby([connection])
        self.lobby_changed()

    def remove(self, connection: Connection) -> None:
        if self.feed:
            self.feed.remove(connection)
        if self.members.get(connection.key) is connection:
            del self.members[connection.key]
        self.watchers.pop(connection, None)
        self.lobby_changed()

    def say(self, speaker: Connection, text: str, to_team: bool) -> None:
        self.chat.say(speaker, text, to_team, self._services.clock.now())
        if speaker in self.watchers and len(self.watchers) > MOST_WATCHERS:
            self.watchers[speaker] = self.watchers.pop(speaker)  # Onto the hosts' list.
            self.lobby_changed()

    # Who sees the boards.

    def invite(self, key: str, invited: bool) -> None:
        """For the watchers of this name, or with none for all; members are marked in the room."""
        for watcher in self.watchers:
            if key in ("", watcher.key):
                self.watchers[watcher] = invited
        if feed := self.feed:
            shown = filter(feed.has_boards, self.everybody())
            turned_out = [each for each in shown if not self._sees_boards(each)]
            for connection in turned_out:
                feed.remove(connection)
            self._subscribe(feed, turned_out)
            self._show_boards(feed, feed.without_boards())

    def _viewer(self, connection: Connection) -> visibility.Viewer:
        if connection in self.watchers:
            invited = self.watchers[connection]
        else:
            member = self._room.members.get(connection.key)
            invited = member is not None and member.invited
        return visibility.Viewer(connection.key, connection.caster, invited)

    def _sees_boards(self, connection: Connection) -> bool:
        return visibility.sees_boards(self._room, self._viewer(connection))

    def _followers(self, connections: list[Connection]) -> list[Connection]:
        return [each for each in connections if visibility.follows(self._room, each.key)]

    def _subscribe(self, feed: Feed, connections: list[Connection]) -> None:
        seat_of, attempt = feed.race.seat_of, self._room.attempt
        followers = self._followers(connections)
        seats = {c: None if c in self.watchers else seat_of.get(c.key) for c in followers}
        feed.add(seats, attempt.ghosts if attempt else (), self._services.clock.now())
        self._show_boards(feed, followers)

    def _show_boards(self, feed: Feed, connections: list[Connection]) -> None:
        room = self._room
        if allowed := list(filter(self._sees_boards, connections)):
            feed.show_boards(allowed)
            if any(visibility.spoils_records(room, self._viewer(each)) for each in allowed):
                feed.race.mark_watched()
                self._services.journal.rooms[room.code] = room

    # Telling.

    def publish(self) -> None:
        room, services = self._room, self._services
        if room.race is not (self.feed.race if self.feed else None):
            self.feed = None
            if room.race:
                self.feed = Feed(room.race, services.journal, self._request_tick)
                self._subscribe(self.feed, self.everybody())
        if self.feed and self.feed.publish(services.clock.now()):
            self._show_boards(self.feed, self.feed.without_boards())
        if room.results is not self._results:
            self._results = room.results
            if room.results:
                broadcast(self._followers(self.everybody()), room.results)
                self.chat.release()
        if room.phase == self._phase:
            self.lobby_changed()
        else:
            self._phase, self._lobby_changed = room.phase, False
            self._send_lobby(self.everybody())

    def lobby_changed(self) -> None:
        """The whole lobby is sent again, once for all the changes of a tick."""
        if not self._lobby_changed:
            self._lobby_changed = True
            self._services.commits.ticker.add(self._tick_lobby, self._services.clock.now())

    def flush_lobby(self) -> None:
        if self._lobby_changed:
            self._lobby_changed = False
            self._send_lobby(self.everybody())

    def _tick_lobby(self) -> None:
        try:
            self.flush_lobby()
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

    def _send_lobby(self, connections: list[Connection]) -> None:
        room, message = self._room, self._lobby()
        # Most rooms have nobody to look for, and a crowd is not gone through twice.
        if room.admission.muted or room.admission.removed:
            muted = {each for each in connections if room.has_muted(person_of(each))}
            self._send_views(
                [each for each in connections if each in muted], replace(message, muted=True)
            )
            connections = [each for each in connections if each not in muted]
        self._send_views(connections, message)

    def _send_views(self, connections: list[Connection], message: p.Lobby) -> None:
        """Each gets as much of the lobby as they may see."""
        room = self._room
        with_key, plain, outside = (list[Connection]() for _ in range(3))
        for each in connections:
            if each not in self.watchers and (rank := self._rank(each.key)):
                each.send(self._for_host(message, each.key, rank))
            elif self.watchers.get(each) and message.by_invitation:
                with_key.append(each)
            else:
                (plain if self._sees_results(each.key) else outside).append(each)
        broadcast(plain, message)
        if with_key:
            broadcast(with_key, replace(message, watch_key=room.watch_key))
        if outside:
            broadcast(outside, lobby.without_results(message))

    def _rank(self, key: str) -> Rank:
        return rank_of(self._room, key) if key in self._room.members else Rank.NONE

    def _sees_results(self, key: str) -> bool:
        return self._room.race is None or visibility.follows(self._room, key)

    def _for_host(self, message: p.Lobby, key: str, rank: Rank) -> p.Lobby:
        room = self._room
        shown = message if self._sees_results(key) else lobby.without_results(message)
        return replace(
            shown,
            rights=rights_of(rank),
            people=attendees(room, self.watchers) if rank >= Rank.SUCCESSOR else [],
            watch_key=room.watch_key if message.by_invitation and rank >= Rank.COHOST else "",
        )

    def _lobby(self) -> p.Lobby:
        room, race = self._room, self._room.race
        # Those who came too late for a seat see all that a watcher does, so they are named too.
        late = room.racers().keys() - race.seat_of.keys() if race else set()
        unseated = [connection for key, connection in self.members.items() if key in late]
        watchers = self._followers([*unseated, *self.watchers])
        idle = self.everybody() if race and not race.is_over else self.watchers
        viewers = [each for each in idle if visibility.is_shown_live(room, self._viewer(each))]
        return lobby.describe(room, self.members, watchers, viewers, self._services.clock)
