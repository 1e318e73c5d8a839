"""Answers about races past and present. None of them holds up a race."""

from heapq import nsmallest

from solrace import protocol as p
from solrace.games import rules_for
from solrace.protocol import Rejected
from solrace.text import name_key
from solrace_server.api.challenges import ChallengeRequests
from solrace_server.api.daily import DailyRequests
from solrace_server.api.downloads import Downloads
from solrace_server.api.records import Records
from solrace_server.api.seasons import SeasonRequests
from solrace_server.net.connection import Connection
from solrace_server.rooms.directory import PUBLIC, PUBLIC_LOBBY
from solrace_server.rooms.registry import Registry
from solrace_server.rooms.services import Services

_MOST_LISTED = 200


class LookUps:
    def __init__(
        self,
        rooms: Registry,
        records: Records,
        daily: DailyRequests,
        challenges: ChallengeRequests,
        seasons: SeasonRequests,
        services: Services,
    ) -> None:
        self._rooms, self._records = rooms, records
        self._daily, self._challenges = daily, challenges
        self._players = services.stores.players
        self._archive, self._downloads = services.archive, Downloads(services.workers.replays)
        self._seasons = seasons

    async def list_public_rooms(self, connection: Connection) -> None:
        """Lobbies with somebody in them first, and then the most watched."""
        listings = [
            each.listing
            for tag in (PUBLIC_LOBBY, PUBLIC)
            for each in await self._rooms.elsewhere(tag, _MOST_LISTED)
        ]
        public = (runner for runner in self._rooms if runner.room.settings.public)
        best = nsmallest(
            _MOST_LISTED,
            public,
            key=lambda r: (
                r.room.phase != "lobby" or not r.room.members,
                -len(r.audience.watchers),
            ),
        )
        listings += [runner.audience.listing() for runner in best]
        listings.sort(key=lambda each: (each.phase != "lobby" or not each.racers, -each.watching))
        connection.send(p.Races(listings[:_MOST_LISTED]))

    async def answer(self, connection: Connection, query: p.Query) -> None:
        archive, records, send = self._archive, self._records, connection.send
        players, viewer = self._players, records.reader_of_figures(connection)
        match query:
            case p.GetHistory():
                count, reader = max(1, min(query.count, _MOST_LISTED)), records.reader(connection)
                own = connection.key if reader is None else reader
                send(p.History(await archive.history(reader, count, own)))
            case p.GetFixtures():
                send(p.Fixtures(await self._rooms.fixtures_of(connection.token)))
            case p.GetRecord():
                stored = await records.find(connection, query.id)
                await self._downloads.send_record(connection, stored)
            case p.GetReplay():
                stored = await records.find(connection, query.id)
                await self._downloads.send_replay(connection, stored, query)
            case p.GetMatch():
                if not (match := (await records.find(connection, query.id)).match):
                    raise Rejected("not_found", "That race was not a round of a match")
                send(match)
            case p.GetTop():
                game = rules_for(query.game).spec
                send(p.Forms(await players.top(game, query.by, query.difficulty, viewer)))
            case p.GetStats():
                send(p.Forms(await players.stats(name_key(query.name), viewer)))
            case p.GetTrends():
                send(p.Trends(await players.trends(name_key(query.name), viewer)))
            case p.GetDaily():
                send(await self._daily.table(query))
            case p.GetSeasons():
                send(await self._seasons.listing(connection))
            case p.GetSeason():
                send(await self._seasons.table(connection, query, records.reader(connection) or ""))
            case p.GetChallenge():
                send(await self._challenges.table(connection, query.code))
            case p.GetChallenges():
                send(p.Challenges(await archive.sent_challenges(records.reader(connection) or "")))
