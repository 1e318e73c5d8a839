"""Who is on this server now."""

from collections.abc import Callable

from solrace.protocol import FINAL_CLOSE
from solrace_server.net.connection import Connection
from solrace_server.rooms.registry import Registry


class Presence:
    def __init__(self, connections: set[Connection], rooms: Registry) -> None:
        self.connections, self._rooms = connections, rooms

    def names(self) -> set[str]:
        """Of all who are connected or hold a place in a room."""
        members = (member for runner in self._rooms for member in runner.room.members.values())
        return {each.player.name for each in members} | {
            each.player.name for each in self.connections if each.token
        }

    def disconnect(self, which: Callable[[Connection], bool], why: str) -> None:
        """For good: they give up their places, and their clients do not come back."""
        for connection in list(filter(which, self.connections)):
            self._rooms.leave(connection, for_good=True)
            connection.dismiss(FINAL_CLOSE, why)
