"""Making the daily deals, and starting an attempt at one."""

import asyncio
from contextlib import suppress
from datetime import date, timedelta
from itertools import product

from solrace.games import FAMILIES, rules_for
from solrace.protocol import Rejected, require
from solrace_server.api.rooms import RoomRequests
from solrace_server.deals.proofs import fresh_seed
from solrace_server.logic.deal import Deal, DealKind
from solrace_server.logic.policies import Daily
from solrace_server.net.connection import Connection
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services
from solrace_server.store.database import StoreError

_GHOSTS = 12
_PROOF_SECONDS = 60
_SETTLING_SECONDS = 60
"""After a start, the rooms that are waiting for deals go first."""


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
        try:
            async with asyncio.timeout(_PROOF_SECONDS):
                deal = await self._deal(day, spec, connection.address)
        except TimeoutError:
            text = f"Today's {spec} is not proven winnable yet; try again in a minute"
            raise Rejected("unavailable", text) from None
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

    async def deal_ahead(self) -> None:
        """Keep today's and tomorrow's deals ready, for every game and each variant in use."""
        await asyncio.sleep(_SETTLING_SECONDS)
        while True:
            today = date.fromisoformat(self._clock.today())
            with suppress(StoreError):  # Whatever stores a result next will report it.
                in_use = await self._archive.daily_games(str(today - timedelta(7)))
                games = dict.fromkeys([*in_use, *(family.name for family in FAMILIES)])
                for day, game in product((today, today + timedelta(1)), games):
                    await self._deal(str(day), game, address="")
            await asyncio.sleep(3600)

    async def _deal(self, day: str, game: str, address: str) -> Deal:
        """With no address nobody is waiting, so there is time to find par too."""
        if stored := await self._archive.daily_deal(day, game):
            return stored
        deal = Deal(game, fresh_seed(), "needless")
        if rules_for(game).needs_proof:
            deal = await self._dealer.find(DealKind(game, "normal"), address)
            if not address:
                deal = await self._dealer.polish(deal, address)
        return await self._archive.daily_deal(day, game, deal) or deal
