"""Ways to find an open room."""

from collections import Counter
from collections.abc import Set
from typing import Generic, TypeVar

from solrace_server.net.connection import Connection

_Room = TypeVar("_Room")


class RoomIndex(Generic[_Room]):
    def __init__(self) -> None:
        self.by_code: dict[str, _Room] = {}
        self.by_connection: dict[Connection, _Room] = {}
        self.by_member: dict[str, list[_Room]] = {}
        self.opened = Counter[str]()
        """How many open rooms each address opened."""

    def add(self, code: str, address: str, room: _Room) -> None:
        self.by_code[code] = room
        self.opened[address] += 1

    def remove(self, code: str, address: str) -> None:
        del self.by_code[code]
        self.opened[address] -= 1
        if not self.opened[address]:
            del self.opened[address]

    def change_members(self, room: _Room, old: Set[str], new: Set[str]) -> None:
        for key in new - old:
            self.by_member.setdefault(key, []).append(room)
        for key in old - new:
            self.by_member[key].remove(room)
            if not self.by_member[key]:
                del self.by_member[key]
