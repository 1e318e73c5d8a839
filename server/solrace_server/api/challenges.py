"""Challenges: a deal that somebody has played, for others to try once whenever they like."""

import zlib
from functools import partial
from typing import NamedTuple

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.positions import write_position
from solrace.protocol import Rejected, require
from solrace.record import read_record
from solrace.scoring import Merit, Player, Standing, merit
from solrace.settings import Settings
from solrace.text import clean_code, name_key, new_code
from solrace.verify import final_standings, replayed_runs, verify
from solrace.words import game_title
from solrace_server.api.attempts import Attempts, RaceChallenged
from solrace_server.api.records import Records
from solrace_server.logic.deal import Deal
from solrace_server.logic.policies import Challenge
from solrace_server.logic.policies.attempt import Attempt
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import RateLimits
from solrace_server.rooms.services import Services
from solrace_server.store.attempts import StoredChallenge
from solrace_server.workers.pool import WorkerError

MOST_RECORD_CHARACTERS = 200_000


class _Source(NamedTuple):
    """What a challenge takes from a record."""

    origin: str
    deal: Deal
    settings: Settings
    run: tuple[Merit, Standing]
    racers: list[str]


class ChallengeRequests:
    def __init__(
        self,
        attempts: Attempts,
        records: Records,
        limits: RateLimits,
        services: Services,
        lasting: bool,
    ) -> None:
        """`lasting` is false on a player's own server, which ends when they quit."""
        self._attempts, self._records, self._limits = attempts, records, limits
        self._archive, self._pool = services.archive, services.workers.replays
        self._notices, self._lasting = services.notices, lasting

    async def create(self, connection: Connection, id: str, record: str) -> None:
        """From a race that is stored here, or else from the text of a record."""
        require(self._lasting, "A challenge needs a server that stays up; name one with --server")
        require(bool(connection.token) and not connection.player.bot, "Only a racer can challenge")
        if record:
            race, packed = "", zlib.compress(record.encode(), 1)
        else:
            stored = await self._records.find(connection, id)
            if stored.challenge:
                return connection.send(p.Challenged(stored.challenge))
            race, packed = stored.id, stored.packed
        longest = 60 * connection.limits.race_minutes
        job = partial(_read_source, packed, connection.player, not race, longest)
        try:
            source = await self._pool.run(job, connection.address)
        except WorkerError:
            raise Rejected(
                "unavailable", "The server could not read that race; try again"
            ) from None
        if isinstance(source, str):
            raise BadInput(source)
        new = StoredChallenge(new_code(), connection.player.name, source.settings, source.origin)
        code = await self._archive.add_challenge(new, source.deal, source.run, race, source.racers)
        await self._notices.post(RaceChallenged(race))
        return connection.send(p.Challenged(code))

    async def enter(self, connection: Connection, code: str) -> None:
        archive, key = self._archive, connection.key
        code, sender, settings, _ = await self._find(connection, code)
        (game,) = settings.games
        deal = await archive.stored_deal(code, game)
        assert deal
        if self._attempts.resume(connection, partial(_is_challenge_on, deal)):
            return
        table = await archive.attempt_table(code, game)
        await archive.carry_over_attempt(code, key)
        first = await archive.begin_attempt(code, game, key)
        require(first, f"You have played the deal of {sender}'s challenge already")
        self._attempts.start(connection, Challenge(code, key, deal, table.standings), settings)

    async def table(self, connection: Connection, code: str) -> p.ChallengeTable:
        archive, key = self._archive, connection.key
        if await self._attempts.is_room(connection, code):  # Clients ask before they join.
            raise Rejected("not_found", "That is the code of a room, not of a challenge")
        code, sender, settings, _ = await self._find(connection, code)
        rules = settings.rules(1)
        count, standings, records = await archive.attempt_table(code, rules.spec)
        if connection.token:
            await archive.carry_over_attempt(code, key)
        played = bool(connection.token) and await archive.has_played(code, rules.spec, key)
        if played and key == name_key(sender):
            await archive.mark_answers_seen(code, rules.spec)
        about = code, rules.spec, game_title(rules), settings.score_for(rules), sender, count
        playing = await self._attempts.is_playing(connection, code)
        return p.ChallengeTable(
            *about, played, standings if played else [], records if played else [], playing
        )

    async def _find(self, connection: Connection, code: str) -> StoredChallenge:
        self._limits.wrong_codes.spend(connection.address)
        if not (challenge := await self._archive.challenge(clean_code(code))):
            raise Rejected("not_found", "No room has that code; check it, or it may have closed")
        self._limits.wrong_codes.refund(connection.address)
        return challenge


def _is_challenge_on(deal: Deal, attempt: Attempt) -> bool:
    return isinstance(attempt, Challenge) and attempt.deal.cards == deal.cards


def _read_source(packed: bytes, sender: Player, sent_in: bool, longest: int) -> _Source | str:
    """A worker's job. Gives the reason if the record will not do."""
    try:
        record = read_record(zlib.decompress(packed).decode())
        if sent_in:
            verify(record)
    except BadInput as error:
        return f"That record does not hold: {error}"
    runs, key = replayed_runs(record), name_key(sender.name)
    standings = final_standings(record, runs)
    people = [n for n, each in enumerate(standings) if not any(p.bot for p in each.players)]
    own = [n for n in people if key in (name_key(p.name) for p in standings[n].players)]
    if sent_in and len(people) == 1:
        own = people  # They may have another name on their own computer.
    if not own or len(standings[own[0]].players) > 1:
        return "You can challenge only with a game that you played on a board of your own"
    standing = standings[own[0]]
    standing.players, standing.team, standing.self_timed = [sender], 0, sent_in
    board = "" if record.seed else write_position(record.rules, record.deal)
    proof = "proven" if record.solution else Deal.proof_before_search(record.rules, wanted=False)
    deal = Deal(record.rules.spec, record.seed, proof, record.solution, board=board, polished=True)
    limit = min(record.limit or longest, longest or record.limit)
    settings = Settings(
        (deal.game,), score=record.score, limit=limit, undo=record.undo, watch="off"
    )
    # Anybody can write a record, so one that was sent in has no say over other people or races.
    racers = [] if sent_in else [name_key(p.name) for each in standings for p in each.players]
    origin = f"sent {record.hash}" if sent_in else record.hash
    run = merit(runs[own[0]], record.score, rated=False), standing
    return _Source(origin, deal, settings, run, racers)
