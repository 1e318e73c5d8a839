"""One race after another, each with new names and connections: memory and start-up stay flat."""

import asyncio
import random
from contextlib import AsyncExitStack

from solrace import protocol as p
from tests.serving import Venue, reach
from tests.trials import tools

_AT_ONCE = 8
_SAMPLES = 10


async def race(port, n, rng):
    async with AsyncExitStack() as stack:
        game = rng.choice(("klondike", "freecell", "spider"))
        racers = await Venue(stack, port).race(f"a{n}", f"b{n}", games=(game,), rated=n % 2 == 0)
        for racer in racers:
            for _ in range(3):
                hand = await racer.turn()
                hand.play(tools.any_move(hand.legal_moves(), hand.can_undo, rng))
            racer.send(p.GiveUp())
        await reach("results", *racers)
        await asyncio.gather(*(racer.leave() for racer in racers))


async def trial(folder, races, starts=3):
    rng, memory = random.Random(1), []
    at_first = tools.start_up_ms(folder, starts)
    with tools.serve(folder, limits=tools.NO_RATE_LIMITS) as server:

        async def lane(numbers):
            for n in numbers:
                await race(server.port, n, rng)

        for sample in range(_SAMPLES):
            numbers = iter(range(sample, races, _SAMPLES))
            await asyncio.gather(*(lane(numbers) for _ in range(_AT_ONCE)))
            memory.append(tools.megabytes(server))
    tools.check_log(server)
    for event in "finished a race", "closed: Everybody has left":
        assert sum(event in line for line in server.log) == races
    assert memory[-1] - memory[_SAMPLES // 2 - 1] < 3, memory
    return {
        "races": races,
        "resident MB after each tenth": memory,
        "start-up ms, before and after": (at_first, tools.start_up_ms(folder, starts)),
    }


if __name__ == "__main__":
    tools.run(trial, races=10_000)
