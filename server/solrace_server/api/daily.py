"""The daily deal: making it, playing it, and its table."""

import asyncio
from contextlib import suppress
from datetime import date, timedelta
from itertools import product

from solrace import protocol as p
from solrace.errors import quoted
from solrace.games import FAMILIES, rules_for
from solrace.words import game_title
from solrace_server.api.attempts import Attempts, in_time
from solrace_server.logic.deal import Deal, DealKind
from solrace_server.logic.policies import Daily
from solrace_server.net.connection import Connection
from solrace_server.rooms.services import Services
from solrace_server.store.database import StoreError

_GHOSTS = 12
_SETTLING_SECONDS = 60
"""After a start, the rooms that are waiting for deals go first."""


class DailyRequests:
    def __init__(self, attempts: Attempts, services: Services, clock_skew: int) -> None:
        self._attempts, self._skew = attempts, timedelta(seconds=clock_skew)
        self._clock, self._archive, self._dealer = services.clock, services.archive, services.dealer

    async def enter(self, connection: Connection, game: str) -> None:
        archive, key = self._archive, connection.key
        rules, day = rules_for(game), self._clock.today()
        spec = rules.spec
        if self._attempts.resume(
            connection, lambda a: isinstance(a, Daily) and a.deal.game == spec
        ):
            return None
        deal = await in_time(self._deal(day, spec, connection.address))
        ghosts = (await archive.attempt_table(day, spec)).standings[:_GHOSTS]
        first = await archive.begin_attempt(day, spec, key)
        p.require(first, f"You have had today's {game_title(rules)}; a new deal comes at 00:00 UTC")
        if day != self._clock.today():  # Midnight came, and that day's records may be open.
            await archive.cancel_attempt(day, spec, key)
            return await self.enter(connection, game)
        return self._attempts.start(
            connection, Daily(day, key, deal, ghosts), Daily.settings(rules)
        )

    async def table(self, query: p.GetDaily) -> p.DailyTable:
        rules, day = rules_for(query.game), _day(query.day.strip() or self._clock.today())
        count, standings, records = await self._archive.attempt_table(day, rules.spec)
        shown = [] if await self.is_embargoed(day, rules.spec) else records
        score, title = rules.scores[0], game_title(rules)
        return p.DailyTable(rules.spec, day, score, count, standings, shown, title)

    async def is_embargoed(self, day: str, game: str) -> bool:
        """Whether anybody is playing this daily deal, or still could."""
        # Another server may not have reached midnight yet.
        is_open = day >= self._clock.today() or day == str((self._clock.utc() - self._skew).date())
        return is_open or await self._attempts.in_play(day, game)

    async def deal_ahead(self) -> None:
        """Keep today's and tomorrow's deals ready, for every game and each variant in use."""
        await asyncio.sleep(_SETTLING_SECONDS)
        while True:
            today = date.fromisoformat(self._clock.today())
            with suppress(StoreError):  # The health check reports it.
                week = [str(today - timedelta(days)) for days in range(8)]
                in_use = await self._archive.games_tried(week)
                games = dict.fromkeys([*in_use, *(family.name for family in FAMILIES)])
                for day, game in product((today, today + timedelta(1)), games):
                    await self._deal(str(day), game, address="")
            await asyncio.sleep(3600)

    async def _deal(self, day: str, game: str, address: str) -> Deal:
        """With no address nobody is waiting, so there is time to find par too."""
        if stored := await self._archive.stored_deal(day, game):
            return stored
        dealer, kind = self._dealer, DealKind(game, "normal")
        deal = await (dealer.find(kind, address) if address else dealer.find_ahead(kind))
        return await self._archive.offer_deal(day, deal)


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise p.Rejected("bad_request", f"{quoted(text)} is not a day such as 2027-01-31") from None
