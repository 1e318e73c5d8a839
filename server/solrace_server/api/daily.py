"""Starting an attempt at the daily deal."""

import asyncio

from solrace.games import rules_for
from solrace.protocol import require
from solrace_server.api.rooms import RoomRequests
from solrace_server.deals.dealer import Order, fresh_seed
from solrace_server.logic.deal import Deal
from solrace_server.logic.policies import Daily
from solrace_server.net.connection import Connection
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services

_GHOSTS = 12
_PROOF_SECONDS = 20


class DailyRequests:
    def __init__(self, rooms: Registry, requests: RoomRequests, services: Services) -> None:
        self._rooms, self._requests = rooms, requests
        self._clock, self._archive, self._dealer = services.clock, services.archive, services.dealer

    async def enter(self, connection: Connection, game: str) -> None:
        requests, archive, key = self._requests, self._archive, connection.key
        requests.check_free(connection, racing=True)
        rules, day = rules_for(game), self._clock.today()
        for runner in self._rooms.places_of(connection):
            room = runner.room
            if room.policy.attempt and room.rules is rules and room.phase != "results":
                return requests.join(connection, runner)
        require(not connection.player.bot, "The daily deal is for people")
        requests.check_may_open(connection)
        spec = rules.spec
        deal = await archive.daily_deal(day, spec) or await archive.daily_deal(
            day, spec, await self._new_deal(spec, connection.address)
        )
        assert deal
        _, ghosts, _ = await archive.daily_table(day, spec)
        first = await archive.begin_attempt(day, spec, key)
        require(first, f"You have had today's {spec}; a new deal comes at 00:00 UTC")
        if day != self._clock.today():  # Midnight came, and that day's records may be open.
            await archive.cancel_attempt(day, spec, key)
            return await self.enter(connection, game)
        policy = Daily(day, key, deal, ghosts[:_GHOSTS])
        runner = self._rooms.open(policy, Daily.settings(rules), connection.address)
        if connection.open and not self._rooms.holding(connection):
            return requests.join(connection, runner)
        return runner.act()  # Closing the empty room gives the attempt back.

    async def _new_deal(self, game: str, address: str) -> Deal:
        if not rules_for(game).needs_proof:
            return Deal(game, fresh_seed(), "needless")
        if deal := self._dealer.take(game):
            return deal
        found: asyncio.Future[Deal] = asyncio.Future()
        order = Order(game, "", address, found.set_result)
        self._dealer.order(order)
        try:
            await asyncio.wait([found], timeout=_PROOF_SECONDS)
        finally:
            self._dealer.cancel(order)
        return found.result() if found.done() else Deal(game, fresh_seed())
