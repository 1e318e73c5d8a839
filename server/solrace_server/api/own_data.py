"""A player's rights over their own data: to download it, and to have it erased."""

from solrace import protocol as p
from solrace.protocol import require
from solrace.scoring import Player
from solrace.text import name_key
from solrace_server.api.corrections import Corrector
from solrace_server.api.daily import DailyRequests
from solrace_server.net.connection import Connection
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services


class OwnDataRequests:
    def __init__(
        self, services: Services, rooms: Registry, daily: DailyRequests, corrector: Corrector
    ) -> None:
        self._services, self._stores = services, services.stores
        self._rooms, self._daily, self._corrector = rooms, daily, corrector

    async def answer(self, connection: Connection, request: p.OwnDataRequest) -> None:
        owned = bool(connection.token and connection.device) and not connection.player.bot
        require(owned, "That is only for a name that you own on a lasting server")
        if isinstance(request, p.GetOwnData):
            connection.send(await self._page(connection, request.after))
        else:
            require(name_key(request.name) == connection.key, "To erase yourself, give your name")
            await self._erase(connection)

    async def _page(self, connection: Connection, after: int) -> p.OwnData:
        stores, key = self._stores, connection.key
        rows = await stores.archive.own_races(key, after)
        for row in rows:
            if row.day and await self._daily.is_embargoed(row.day, row.race.past.game):
                row.race.record = ""
        races, next = [row.race for row in rows], rows[-1].seq if rows else 0
        page = p.OwnData(connection.player.name, races, next)
        if not after:
            page.forms = await stores.players.stats(key, key)
            page.challenges = await stores.archive.sent_challenges(key)
            devices = await stores.devices.of(connection.token)
            page.devices = [p.Device(*each, each.id == connection.device) for each in devices]
        return page

    async def _erase(self, connection: Connection) -> None:
        """This connection stays until the end, with no identity, to hear that all is done."""
        device, connection.device = connection.device, ""
        try:
            change = await self._corrector.erase(connection.key)
        except Exception:
            connection.device = device
            raise
        self._rooms.leave(connection, for_good=True)
        connection.player, connection.key = Player(change.new), change.new_key
        connection.token, connection.caster = b"", False
        await self._stores.audit.add(
            self._services.clock.timestamp(), "player", "erase", change.new
        )
        await self._corrector.finish_names()
        connection.send(p.Erased(change.new))
        connection.dismiss(p.FINAL_CLOSE, "Your name and your data have been erased")
