"""Sending a client on to the server that has its room."""

import asyncio
from collections.abc import Awaitable, Callable

from websockets.frames import CloseCode
from websockets.http11 import Request

from solrace import protocol as p
from solrace.games import rules_for
from solrace.text import clean_code
from solrace_server.api.relay import Relay, relayed_address
from solrace_server.backends.cluster import Cluster
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.directory import attempt_tag, place_tag, queue_tag
from solrace_server.rooms.registry import Registry
from solrace_server.store.database import StoreError

_LONGEST_WAIT = 20
"""Seconds, for a room whose server has gone. By default it has a new one long before."""


class _NoAnswer(p.Rejected):
    pass


class Router:
    def __init__(self, cluster: Cluster, rooms: Registry, limits: RateLimits) -> None:
        self._cluster, self._rooms, self._limits = cluster, rooms, limits

    def relayed_address(self, request: Request) -> str:
        """The client's, if this request is from another server on its behalf."""
        return relayed_address(request, self._cluster.relay_key)

    def route_for(self, connection: Connection, encoding: str) -> "Route":
        return Route(self, connection, encoding, self._cluster)

    async def route(
        self, connection: Connection, entry: p.Entry, send_on: Callable[[str], Awaitable[bool]]
    ) -> bool:
        """False if the entry is for this server. `send_on` says whether it reached a URL."""
        cluster = self._cluster
        try:
            async with asyncio.timeout(_LONGEST_WAIT):
                while connection.open and (id := await self._owner(connection, entry)):
                    node = cluster.nodes.get(id)
                    if (
                        node
                        and id != cluster.node
                        and cluster.is_up(id)
                        and await send_on(node.url)
                    ):
                        return True
                    await cluster.wait_for(id, lambda: self._is_here(entry))
        except TimeoutError:
            raise _NoAnswer("unavailable", "That room's server does not answer") from None
        return not connection.open

    def _is_here(self, entry: p.Entry) -> bool:
        code = clean_code(entry.code) if isinstance(entry, p.Join | p.Watch) else ""
        return self._rooms.with_code(code) is not None

    async def _owner(self, connection: Connection, entry: p.Entry) -> int | None:
        """None if this server can answer. Its own id, if it is still taking the room over."""
        if self._is_here(entry):
            return None
        match entry:
            case p.Join() | p.Watch():
                return await self._owner_of_code(connection, entry, clean_code(entry.code))
            case p.Daily():
                return await self._other(attempt_tag(connection.key, rules_for(entry.game).spec))
            case p.Quick():
                return await self._keeper(rules_for(entry.game).spec)
        return None

    async def _owner_of_code(self, connection: Connection, entry: p.Entry, code: str) -> int | None:
        for room in await self._cluster.store.with_code(code):
            if place_tag(connection.key, connection.token) not in room.tags:
                self._limits.wrong_codes.check(connection.address)
            return room.node
        # It may be a challenge's, whose attempt has a room with a code of its own.
        is_join = isinstance(entry, p.Join)
        return await self._other(attempt_tag(connection.key, code)) if is_join else None

    async def _other(self, tag: str) -> int | None:
        nodes = [room.node for room in await self._cluster.store.with_tag(tag, None)]
        return nodes[0] if nodes and self._cluster.node not in nodes else None

    async def _keeper(self, game: str) -> int | None:
        """Of the game's queue: wherever somebody is waiting, or else whoever was asked first."""
        cluster = self._cluster
        nodes = [room.node for room in await cluster.store.with_tag(queue_tag(game), None)]
        id = min(nodes) if nodes else await cluster.store.queue_keeper(game, cluster.node)
        return None if id == cluster.node else id


class Route:
    """One connection's way to the other servers."""

    __slots__ = ("_cluster", "_connection", "_encoding", "_router", "hello", "relay", "seats")
    hello: p.Hello
    seats: list[str]
    """The rooms in which it held a place when it said hello."""

    def __init__(
        self, router: Router, connection: Connection, encoding: str, cluster: Cluster
    ) -> None:
        self._router, self._connection, self._encoding = router, connection, encoding
        self._cluster = cluster
        self.relay: Relay | None = None

    async def send_on(self, entry: p.Entry, requests: asyncio.Queue[bytes]) -> bool:
        """False if the entry is for this server. With a relay, it returns when that ends."""

        async def reach(url: str) -> bool:
            if self.hello.follows and self.hello.avoid != url:
                self._connection.send(p.Elsewhere(url, entry))
                return True
            await self._cluster.commits.durable()  # What we have said so far goes out first.
            self.relay = Relay(self._connection, self._encoding, self.hello, self._cluster)
            if not await self.relay.connect(url, entry):
                self.relay = None
            return self.relay is not None

        try:
            sent = await self._router.route(self._connection, entry, reach)
            if self.relay:
                await self.relay.run(requests)
        except (StoreError, _NoAnswer):
            if not (isinstance(entry, p.Join) and clean_code(entry.code) in self.seats):
                raise
            # A client that is refused forgets its seat. One that is cut off keeps trying.
            self._connection.dismiss(CloseCode.TRY_AGAIN_LATER, "The room is out of reach")
            return True
        finally:
            if self.relay:
                self.relay.close()
            self.relay = None
        return sent
