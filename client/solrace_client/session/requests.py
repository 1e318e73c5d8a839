"""Requests that take more than one message, or more than one kind of answer."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import msgspec

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.record import Record, read_record, write_record
from solrace.scoring import Standing
from solrace.text import name_key
from solrace_client.session.connection import Unreachable
from solrace_client.session.session import Session

_PIECE = 6_000
"""Characters. Only a name and a seed can be other than ASCII, so this fits in 8,192 bytes."""
_BOTS_SECONDS = 20


def board_of(name: str, standings: list[Standing]) -> int | None:
    for board, standing in enumerate(standings):
        if any(name_key(each.name) == name_key(name) for each in standing.players if not each.bot):
            return board
    return None


async def finish_race(session: Session) -> None:
    """Give up any game under way, and wait until the race is stored with the bots' real results."""
    race, hand = session.race, session.hand
    if race and hand and race.standings[hand.board].outcome == "playing":
        session.send(p.GiveUp())
    with suppress(TimeoutError, Unreachable):
        async with asyncio.timeout(_BOTS_SECONDS):
            await session.until(lambda: not session.race or session.race.results)


async def fetch_record(session: Session, id: str) -> Record:
    return read_record((await session.ask(p.GetRecord(id), p.RecordText)).text)


async def challenge_from_record(session: Session, record: Record) -> str:
    """Send our own board of a race that was run elsewhere. Gives the challenge's code."""
    standings = [board.standing for board in record.boards]
    people = [n for n, each in enumerate(standings) if not any(who.bot for who in each.players)]
    own = people[0] if len(people) == 1 else board_of(session.name, standings)
    if own is None:
        raise BadInput(f"{session.name} did not play in that race")
    board = record.boards[own]._replace(standing=msgspec.structs.replace(standings[own], place=1))
    text = write_record(replace(record, boards=[board]))
    *pieces, last = (text[at : at + _PIECE] for at in range(0, len(text), _PIECE))
    for piece in pieces:
        session.send(p.Challenge(record=piece, more=True))
    return (await session.ask(p.Challenge(record=last), p.Challenged)).code


async def find_challenge(session: Session, code: str) -> p.ChallengeTable | None:
    """None if the code is not a challenge's, or the server is too old to have any."""
    try:
        return await session.ask(p.GetChallenge(code), p.ChallengeTable)
    except p.Rejected as error:
        if error.code not in ("not_found", "bad_request"):
            raise
        return None


async def fetch_trends(session: Session, name: str) -> list[p.Trend]:
    """None from a server that is too old to keep them."""
    try:
        return (await session.ask(p.GetTrends(name), p.Trends)).trends
    except p.Rejected as error:
        if error.code != "bad_request":
            raise
        return []


async def recent_pace(session: Session, game: str) -> int:
    """Our milliseconds a move in this game, or else in the last one played; 0 if there is none."""
    trends = sorted(await fetch_trends(session, session.name), key=lambda each: each.game != game)
    return min(60_000, next((each.pace for each in trends if each.pace), 0))
