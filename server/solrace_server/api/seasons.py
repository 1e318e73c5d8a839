"""Reading a season, and the right to count a room towards one."""

from msgspec.structs import replace

from solrace import protocol as p
from solrace.errors import quoted
from solrace.protocol import Rejected, require
from solrace.settings import Settings
from solrace.text import name_key
from solrace_server.logic.season import Season, Standings
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.store.seasons import Seasons

# These keep an answer well under `limits.queued_bytes`.
_MOST_ROWS, _NIGHTS_AT_ONCE = 1000, 50


class SeasonRequests:
    def __init__(self, seasons: Seasons, limits: RateLimits) -> None:
        self._seasons, self._limits = seasons, limits

    async def listing(self, connection: Connection) -> p.Seasons:
        token = _token(connection)
        return p.Seasons(
            [
                p.SeasonListing(each.name, each.best, each.closed, each.accepts(token))
                for each in await self._seasons.all()
            ]
        )

    async def table(self, connection: Connection, query: p.GetSeason, reader: str) -> p.SeasonTable:
        season = await find_season(self._seasons, query.name)
        found = await self._seasons.standings(season, reader, _token(connection) in season.hosts)
        whole = season_table(season, found)
        nights = whole.nights[query.after : query.after + _NIGHTS_AT_ONCE]
        return replace(whole, table=whole.table[:_MOST_ROWS], nights=nights)

    async def allowed(self, connection: Connection, settings: Settings) -> Settings:
        """The settings with their season's name as the operator spelled it, or `Rejected`."""
        self._limits.commands.spend(connection.address)
        if not settings.season_key:
            return replace(settings, season="")
        season = await find_season(self._seasons, settings.season or "")
        require(not season.closed, f"The season {season.name} is closed")
        text = f"Only its hosts can count a room towards {season.name}; ask the operator"
        require(season.accepts(_token(connection)), text)
        return replace(settings, season=season.name)


async def find_season(seasons: Seasons, name: str) -> Season:
    if not (season := await seasons.find(name_key(name))):
        text = f"This server has no season {quoted(name)}; 'solrace season' lists those that it has"
        raise Rejected("not_found", text)
    return season


def season_table(season: Season, standings: Standings) -> p.SeasonTable:
    table, nights = standings
    return p.SeasonTable(season.name, season.best, season.closed, len(nights), table, nights)


def _token(connection: Connection) -> bytes:
    """A bot's name is not its own."""
    return b"" if connection.player.bot else connection.token
