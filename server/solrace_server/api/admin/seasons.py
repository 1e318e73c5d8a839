"""Making and running seasons."""

import logging
from collections.abc import Callable
from functools import partial

from msgspec import Struct, convert
from msgspec.structs import replace

from solrace.errors import BadInput, quoted
from solrace.text import clean_code, clean_season, name_key
from solrace.words import counted
from solrace_server.api.admin.channel import Action, Order
from solrace_server.api.seasons import find_season
from solrace_server.config import NOT_A_WEBHOOK, is_webhook
from solrace_server.logic.season import MOST_HOSTS, Season, review_room
from solrace_server.rooms.announcer import OutboxChanged
from solrace_server.rooms.notices import Notice
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.runner import RoomRunner
from solrace_server.rooms.services import Services

log = logging.getLogger(__name__)

_MOST_BEST = 1000


class SeasonChanged(Notice):
    key: str
    closed: bool
    hosts: frozenset[bytes]


class _SeasonOptions(Struct):
    """None leaves a term as it is."""

    best: int | None = None
    hosts: list[str] | None = None
    webhook: str | None = None


class SeasonAdmin:
    def __init__(self, rooms: Registry, services: Services) -> None:
        self._notices = services.notices
        self._seasons, self._accounts = services.stores.seasons, services.stores.accounts
        self.actions: dict[str, Action] = {
            "season add": self._add,
            "season set": self._set,
            "season list": self._list,
            "season nights": self._nights,
            "season close": partial(self._close, True),
            "season reopen": partial(self._close, False),
            "season remove": self._remove,
            "season drop": partial(self._drop, True),
            "season restore": partial(self._drop, False),
        }
        rooms.on_notice(SeasonChanged, self._on_changed)

    async def _add(self, order: Order) -> str:
        name = clean_season(order.subject)
        # It must work as one part of a link, and as an argument.
        if not any(map(str.isalnum, name)) or "/" in name or name.startswith("-"):
            raise BadInput("A season's name needs a letter or a digit, and no '/' or leading '-'")
        season = (await self._change_for(order))(Season(name))
        if not await self._seasons.add(season):
            raise BadInput(f"There is a season {quoted(name)} already; 'season set' changes it")
        log.info("operator: added the season %r", name)
        return f"Added the season {name}: {await self._terms(season)}"

    async def _set(self, order: Order) -> str:
        if convert(order.options, _SeasonOptions) == _SeasonOptions():
            raise BadInput("Say what to change: --best, --host, --any-host or --webhook")
        season = await self._change(order.subject, await self._change_for(order))
        log.info("operator: changed the season %r", season.name)
        return f"Changed the season {season.name}: {await self._terms(season)}"

    async def _close(self, closed: bool, order: Order) -> str:
        season = await self._change(order.subject, lambda old: replace(old, closed=closed))
        log.info("operator: %s the season %r", "closed" if closed else "reopened", season.name)
        if closed:
            return f"Closed the season {season.name}; its table stays"
        return f"Reopened the season {season.name}; hosts must choose it again for their rooms"

    async def _remove(self, order: Order) -> str:
        season = await find_season(self._seasons, order.subject)
        if not season.closed and await self._nights(order):
            raise BadInput(f"{season.name} has nights, and its table would go; close it first")
        await self._seasons.remove(season.key)
        await self._notices.post(SeasonChanged(season.key, True, frozenset()))
        log.info("operator: removed the season %r", season.name)
        return f"Removed the season {season.name}; its races stay in the history"

    async def _drop(self, dropped: bool, order: Order) -> str:
        if not (season := await self._seasons.drop(id := clean_code(order.subject), dropped)):
            raise BadInput(f"No night has the id {quoted(id)}; 'season nights NAME' lists them")
        log.info("operator: %s a night of %r", "dropped" if dropped else "restored", season.name)
        return f"{id} {'no longer counts' if dropped else 'counts again'} towards {season.name}"

    async def _list(self, order: Order) -> object:
        return [
            {
                "season": season.name,
                "open": not season.closed,
                "nights": len((await self._seasons.standings(season, None, False)).nights),
                "best": season.best or None,
                "hosts": await self._hosts(season),
                "own_webhook": bool(season.webhook),
            }
            for season in await self._seasons.all()
        ]

    async def _nights(self, order: Order) -> list[dict[str, object]]:
        season = await find_season(self._seasons, order.subject)
        nights = (await self._seasons.standings(season, None, False)).nights
        rows = [(each.number, each.id, each.started, each.headline) for each in nights]
        dropped = await self._seasons.dropped(season)
        others = [(None, each.result.id, each.started, "dropped") for each in dropped]
        keys = "night", "id", "started", "verdict"
        return [dict(zip(keys, row, strict=True)) for row in (*rows, *others)]

    async def _change(self, name: str, change: Callable[[Season], Season]) -> Season:
        season = await find_season(self._seasons, name)
        season = await self._seasons.change(season.key, change) or replace(season, closed=True)
        await self._notices.post(SeasonChanged(season.key, season.closed, season.hosts))
        await self._notices.post(OutboxChanged())  # Posts may have been waiting for an address.
        return season

    async def _change_for(self, order: Order) -> Callable[[Season], Season]:
        options = convert(order.options, _SeasonOptions)
        changes: dict[str, object] = {}
        if options.best is not None:
            if not 0 <= options.best <= _MOST_BEST:
                raise BadInput(f"--best is from 1 to {_MOST_BEST:,} nights, or 0 for all")
            changes["best"] = options.best
        if options.hosts is not None:
            if len(options.hosts) > MOST_HOSTS:
                raise BadInput(f"A season has at most {MOST_HOSTS} hosts")
            changes["hosts"] = frozenset([await self._token(name) for name in options.hosts])
        if options.webhook is not None:
            url = options.webhook.strip()
            changes["webhook"] = url = "" if url.lower() == "none" else url
            if url and not is_webhook(url):
                raise BadInput(NOT_A_WEBHOOK)
        return lambda season: replace(season, **changes)

    async def _token(self, name: str) -> bytes:
        if not (token := await self._accounts.owner(name_key(name))):
            raise BadInput(f"Nobody owns the name {quoted(name)}; they must connect once first")
        return token

    async def _hosts(self, season: Season) -> list[str]:
        """A season whose hosts have all lost their names does not open to everybody."""
        if not season.hosts:
            return ["(anybody)"]
        return await self._seasons.names_of(season.hosts) or ["(nobody)"]

    async def _terms(self, season: Season) -> str:
        best = f"each player's best {counted(season.best, 'night')}"
        hosts = ", ".join(await self._hosts(season))
        return f"it counts {best if season.best else 'every night'}; hosts: {hosts}"

    def _on_changed(self, notice: SeasonChanged, runner: RoomRunner) -> None:
        if runner.room.settings.season_key == notice.key:
            season = Season(notice.key, closed=notice.closed, hosts=notice.hosts)
            runner.act(partial(review_room, runner.room, season))
