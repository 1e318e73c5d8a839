"""An honest race on a server with a memory cap and default limits, among clients that misbehave."""

import asyncio
import multiprocessing
import random
import resource
import socket
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, closing, suppress

from websockets.frames import Opcode

from solrace import protocol as p
from solrace.text import new_code
from solrace_server.store.archive import Archive, RaceContext
from solrace_server.store.database import ARCHIVE_FILE
from tests.serving import Venue, reach
from tests.trials import tools, wire

MEMORY_CAP_MB = 256
_GUEST = wire.handshake() + wire.frames(wire.hello())


def misdeeds(past):
    """For each kind of client, what it writes on each connection."""
    busy = [p.Open(), *[p.Ready(True), p.Ready(False)] * 1000]
    return {
        "oversized": _GUEST + wire.frame(bytes(1 << 20)),
        "endless fragments": _GUEST
        + wire.frame(b"", fin=False)
        + wire.frame(bytes(10), Opcode.CONT, fin=False) * 5000,
        "nested": wire.handshake(p.JSON)
        + wire.frame(p.SERVER_CODECS[p.JSON].encode(wire.hello()), Opcode.TEXT)
        + wire.frame(b'{"a":' + b"[" * 8000, Opcode.TEXT) * 100,
        "silent": wire.handshake()[:40],
        "never reads": _GUEST + wire.frames(*[p.GetReplay(past)] * 100),
        "flood of moves": _GUEST + wire.frames(p.Step(1, "d")) * 5000,
        "flood of commands": wire.handshake() + wire.frames(wire.hello("pest"), *busy),
        "flood of pings": _GUEST + wire.frame(b"", Opcode.PING) * 5000,
        "guessing": _GUEST + wire.frames(*(p.Watch(new_code()) for _ in range(300))),
    }


def misbehave(port, past, clients, seconds):
    """Each kind has an address, and its clients come back as soon as they are thrown out."""
    tally = Counter()

    async def client(kind, script, address):
        while True:
            with suppress(OSError):
                async with wire.line(port, address) as (reader, writer):
                    tally[kind] += 1
                    writer.write(script)
                    if kind == "never reads":
                        writer.get_extra_info("socket").setsockopt(
                            socket.SOL_SOCKET, socket.SO_RCVBUF, 4096
                        )
                        writer.transport.pause_reading()
                        await asyncio.sleep(10)
                    while await reader.read(1 << 16):
                        pass
            await asyncio.sleep(0.25)

    async def all_together():
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), asyncio.TaskGroup() as group:
                for n, (kind, script) in enumerate(misdeeds(past).items(), 1):
                    for _ in range(clients):
                        group.create_task(client(kind, script, f"127.0.2.{n}"))

    asyncio.run(all_together())
    return dict(tally)


async def trial(folder, seconds, clients):
    rng = random.Random(1)
    past = tools.played_room(rng, racers=4, moves=1000).race
    past.finish(now=1000, gone=set())
    with closing(Archive(folder / ARCHIVE_FILE)) as archive:
        await archive.save(past, RaceContext("public"))

    async with AsyncExitStack() as stack:
        server = stack.enter_context(tools.serve(folder))
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP_MB << 20,) * 2)
        racers = await Venue(stack, server.port).race("ann", "bob", "cat", "dan")
        heard = []
        for racer in racers:
            racer.listeners.append(heard.append)

        until = time.monotonic() + seconds / 6
        calm = await tools.time_moves(racers, rng, lambda: time.monotonic() > until)
        # In a process of their own, or they would delay the racers' clients and not the server.
        pool = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
        pests = pool.submit(misbehave, server.port, past.id, clients, seconds)
        besieged = await tools.time_moves(racers, rng, pests.done)

        for racer in racers:
            racer.send(p.GiveUp())
        await reach("results", *racers)
        record = await tools.verified_record(racers[0], racers[0].race.info.id)
        assert sum(len(moves) for _, moves in record.boards) == len(calm) + len(besieged)
        assert None not in heard, "an honest line dropped"
        tools.check_log(server)
        return {
            "misbehaving connections": pests.result(),
            "acknowledgements before": tools.spread(calm),
            "acknowledgements during": tools.spread(besieged),
            f"peak MB, capped at {MEMORY_CAP_MB}": tools.megabytes(server, "VmHWM"),
        }


if __name__ == "__main__":
    tools.run(trial, seconds=30, clients=50)
