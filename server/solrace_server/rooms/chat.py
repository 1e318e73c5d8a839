"""A room's chat. What could give cards away is held back until the results."""

from collections import deque
from collections.abc import Callable, Collection, Mapping

from solrace import protocol as p
from solrace.text import name_key
from solrace_server.logic.room import Room
from solrace_server.logic.visibility import Viewer, knowledge
from solrace_server.net.connection import Connection, broadcast

_MOST_HELD = 1000


class ChatRoom:
    __slots__ = ("_held", "_members", "_room", "_viewer", "_watchers")

    def __init__(
        self,
        room: Room,
        members: Mapping[str, Connection],
        watchers: Collection[Connection],
        viewer: Callable[[Connection], Viewer],
    ) -> None:
        self._room, self._members, self._watchers = room, members, watchers
        self._viewer = viewer
        self._held: deque[tuple[p.Chat, int, frozenset[str]]] | None = None
        """Each message, its team or 0, and those who have yet to get it."""

    def say(self, speaker: Connection, text: str, to_team: bool, now: int) -> None:
        room, watcher = self._room, speaker in self._watchers
        team = room.members[speaker.key].team if to_team and not watcher else 0
        p.require(bool(team) or not to_team, "You are not in a team")
        if not watcher:
            room.active = now
        message = p.Chat(speaker.player.name, text, to_team, watcher, speaker.player.bot)
        known, listeners = self._knowledge(speaker), self._listeners(team)
        kept = frozenset(each.key for each in listeners if known and self._knowledge(each) < known)
        broadcast((each for each in listeners if each.key not in kept), message)
        if kept:
            self._held = self._held or deque(maxlen=_MOST_HELD)
            if self._held and self._held[-1][2] == kept:
                kept = self._held[-1][2]  # One set serves a crowd's whole conversation.
            self._held.append((message, team, kept))

    def discard(self, key: str) -> None:
        """What this person said is not told to those who have yet to get it."""
        if self._held:
            kept = (held for held in self._held if name_key(held[0].name) != key)
            self._held = deque(kept, maxlen=_MOST_HELD)

    def release(self) -> None:
        for message, team, kept in self._held or ():
            broadcast((each for each in self._listeners(team) if each.key in kept), message)
        self._held = None

    def _knowledge(self, connection: Connection) -> int:
        return knowledge(self._room, self._viewer(connection))

    def _listeners(self, team: int) -> list[Connection]:
        if not team:
            return [*self._members.values(), *self._watchers]
        return [c for key, c in self._members.items() if self._room.members[key].team == team]
