"""What `solrace admin export` reads: as a player's look-ups, but with private nights too."""

import asyncio
import zlib

from solrace import protocol as p
from solrace.errors import BadInput, quoted
from solrace.text import clean_code, name_key
from solrace_server.api.admin.channel import Action, Order
from solrace_server.api.seasons import season_table
from solrace_server.store.archive import Stored
from solrace_server.store.stores import Stores


class ExportAdmin:
    def __init__(self, stores: Stores) -> None:
        self._seasons, self._archive = stores.seasons, stores.archive
        self.actions: dict[str, Action] = {
            "export season": self._season,
            "export match": self._match,
            "export record": self._record,
        }

    async def _season(self, order: Order) -> p.SeasonTable | None:
        if not (season := await self._seasons.find(name_key(order.subject))):
            return None
        return season_table(season, await self._seasons.standings(season, None, False))

    async def _match(self, order: Order) -> p.MatchResult | None:
        stored = await self._find(order)
        return stored.match if stored else None

    async def _record(self, order: Order) -> p.RecordText | None:
        if not (stored := await self._find(order)):
            return None
        text = await asyncio.to_thread(zlib.decompress, stored.packed)
        return p.RecordText(stored.id, text.decode())

    async def _find(self, order: Order) -> Stored | None:
        stored = await self._archive.record(clean_code(order.subject), None)
        if stored and stored.day:  # Others may still be playing it.
            raise BadInput(f"{quoted(stored.id)} is a daily deal; 'solrace history' saves those")
        return stored
