"""Racers at 0, 150 and 300 ms of round trip, with jitter, play one Klondike line at one pace."""

import asyncio
import time
from contextlib import AsyncExitStack

from solrace import protocol as p
from solrace.settings import Settings
from tests.lines import winning_line
from tests.proxy import bad_line
from tests.serving import Venue, reach, start
from tests.trials import tools

ROUND_TRIPS = 0, 150, 300


async def race(session, pace, types_ahead):
    """Somebody who types ahead keeps their rhythm; the others wait to see each card."""
    await session.turn()
    due = time.monotonic()
    for move in winning_line("klondike"):
        if not types_ahead and session.hand.waiting:
            await session.turn()
            due = time.monotonic()
        due += pace / 1000
        await asyncio.sleep(due - time.monotonic())
        (await session.turn()).play(move)


async def one_room(venue, pace, types_ahead, jitter):
    sessions = []
    for ms in ROUND_TRIPS:
        slow = bad_line(venue.port, ms / 1000, jitter / 1000 if ms else 0)
        proxy = await venue.stack.enter_async_context(slow)
        sessions.append(await venue.connect(f"{ms} {pace} {types_ahead}", proxy.url))
    host, *others = sessions
    code = (await host.enter(p.Open(Settings(seed="ms-1", any_deal=True)))).code
    for session in others:
        await session.enter(p.Join(code))
    await asyncio.gather(start(*sessions), *(race(each, pace, types_ahead) for each in sessions))
    await reach("results", host)
    standings = [b.standing for b in (await tools.verified_record(host, host.race.info.id)).boards]
    times = [standing.ms for standing in standings]
    return f"spread {max(times) - min(times)} ms: {times}, less {[s.allowance for s in standings]}"


async def trial(folder, jitter):
    winning_line("klondike")
    ways = [(pace, ahead) for pace in (150, 250, 400, 700) for ahead in (False, True)]
    async with AsyncExitStack() as stack:
        venue = Venue(stack, stack.enter_context(tools.serve(folder)).port)
        figures = await asyncio.gather(*(one_room(venue, *way, jitter) for way in ways))
    names = (
        f"a move every {pace} ms, {'typing ahead' if ahead else 'reacting'}" for pace, ahead in ways
    )
    return dict(zip(names, figures, strict=True))


if __name__ == "__main__":
    tools.run(trial, jitter=20)
