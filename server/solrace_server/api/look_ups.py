"""Answers about races past and present. None of them holds up a race."""

from datetime import date
from heapq import nsmallest

from solrace import protocol as p
from solrace.errors import quoted
from solrace.games import rules_for
from solrace.protocol import Rejected
from solrace.text import clean_code, name_key
from solrace.words import game_title
from solrace_server.api.downloads import Downloads
from solrace_server.api.names import Names
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services
from solrace_server.store.archive import Stored

_MOST_LISTED = 200


class LookUps:
    def __init__(
        self, rooms: Registry, names: Names, limits: RateLimits, services: Services
    ) -> None:
        self._rooms, self._names, self._limits = rooms, names, limits
        self._archive, self._clock = services.archive, services.clock
        self._downloads = Downloads(services.workers.replays)

    def public_rooms(self) -> p.Races:
        """Open lobbies first, and then the most watched."""
        public = (runner for runner in self._rooms if runner.room.settings.public)
        best = nsmallest(
            _MOST_LISTED, public, key=lambda r: (r.room.phase != "lobby", -len(r.audience.watchers))
        )
        return p.Races([runner.audience.listing() for runner in best])

    async def answer(self, connection: Connection, query: p.Query) -> None:
        archive, send = self._archive, connection.send
        match query:
            case p.GetHistory():
                count = max(1, min(query.count, _MOST_LISTED))
                send(p.History(await archive.history(self._reader(connection), count)))
            case p.GetRecord():
                await self._downloads.send_record(
                    connection, await self._record(connection, query.id)
                )
            case p.GetReplay():
                stored = await self._record(connection, query.id)
                await self._downloads.send_replay(connection, stored, query.parts)
            case p.GetMatch():
                if not (match := (await self._record(connection, query.id)).match):
                    raise Rejected("not_found", "That race was not a round of a match")
                send(match)
            case p.GetTop():
                game = rules_for(query.game).spec
                send(p.Forms(await archive.top(game, query.by, query.difficulty)))
            case p.GetStats():
                send(p.Forms(await archive.stats(name_key(query.name))))
            case p.GetDaily():
                rules, day = rules_for(query.game), _day(query.day.strip() or self._clock.today())
                count, standings, records = await archive.daily_table(day, rules.spec)
                shown = [] if self._embargoed(day, rules.spec) else records
                score, title = rules.scores[0], game_title(rules)
                send(p.DailyTable(rules.spec, day, score, count, standings, shown, title))

    def _reader(self, connection: Connection) -> str | None:
        """Whose private races a connection may list; None for everybody's."""
        if owner := self._names.owner:  # Names prove nothing on a player's own server.
            return None if connection.token == owner else ""
        return connection.key if connection.token and not connection.player.bot else ""

    async def _record(self, connection: Connection, id: str) -> Stored:
        id, reader = clean_code(id), self._reader(connection)
        runner = self._rooms.holding(connection)
        if runner and id.startswith(runner.room.code) and runner.audience.is_seated(connection):
            reader = connection.key
        # Paid for in advance, or a burst of guesses would all be looked up before the first failed.
        self._limits.wrong_codes.spend(connection.address)
        stored = await self._archive.record(id, reader)
        if stored is None:
            text = "No finished race has that id; 'solrace history' lists them"
            raise Rejected("not_found", text)
        self._limits.wrong_codes.refund(connection.address)
        closed = stored.day and self._embargoed(stored.day, stored.game)
        p.require(not closed, "A daily deal stays closed until its day and last attempt end")
        return stored

    def _embargoed(self, day: str, game: str) -> bool:
        """Whether anybody is playing this daily deal, or still could."""
        playing = (r.room.policy.attempt for r in self._rooms if r.room.phase != "results")
        return day >= self._clock.today() or any(
            attempt and (attempt.day, attempt.deal.game) == (day, game) for attempt in playing
        )


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise Rejected("bad_request", f"{quoted(text)} is not a day such as 2027-01-31") from None
