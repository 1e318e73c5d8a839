"""A mind in a seat: a bot is a client like any other."""

import asyncio
import random
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress

from solrace.bots import mind_for
from solrace.errors import IllegalMove
from solrace.protocol import GiveUp, Join, Rejected
from solrace_client.session import Hand, Session

_NAMES_TO_TRY = 64


async def race_as_bot(
    url: str, code: str, level: str, headers: Mapping[str, str], stop: asyncio.Event
) -> None:
    """Take a place under the first free name, and play every round until told to stop."""
    for number in range(1, _NAMES_TO_TRY + 1):
        name = level.capitalize() if number == 1 else f"{level.capitalize()} {number}"
        try:
            async with Session(
                url, name, secrets.token_hex(), bot=True, headers=headers
            ) as session:
                await session.enter(Join(code))
                tasks = [asyncio.create_task(job) for job in (_play(session, level), stop.wait())]
                done, waiting = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                for task in waiting:
                    task.cancel()
                await session.leave()
                done.pop().result()
                return
        except Rejected as error:
            if error.code not in ("name", "not_allowed"):  # A kick bars the name, not the level.
                raise


async def _play(session: Session, level: str) -> None:
    while hand := await session.turn():
        await _play_game(session, hand, level)


async def _play_game(session: Session, hand: Hand, level: str) -> None:
    mind = mind_for(hand.rules, level, random.Random())
    while await session.turn() is hand:
        began, position = time.monotonic(), hand.position
        move = await asyncio.to_thread(mind.choose, position)
        if hand.position != position:
            continue  # A teammate moved.
        if move is None:
            session.send(GiveUp())
            await session.until(lambda: session.hand is not hand)
            return
        await asyncio.sleep(mind.pause(move) - (time.monotonic() - began))
        if await session.turn() is hand and hand.position == position:
            with suppress(IllegalMove):
                hand.play(move)
