"""An honest race on a server with a memory cap and default limits, among clients that misbehave."""

import asyncio
import multiprocessing
import random
import resource
import socket
import sqlite3
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, closing, suppress

from msgspec import Raw, Struct, msgpack
from websockets.asyncio.client import connect
from websockets.frames import Opcode

from solrace import protocol as p
from solrace.text import new_code
from solrace_server.store.archive import RaceContext
from solrace_server.store.database import ARCHIVE_FILE
from tests.serving import Venue, reach, serving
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


class Frames(Struct):
    """Enough of a message to count the frames of a replay."""

    type: str
    frames: list[Raw] = []
    text: str = ""


def fetch_replays(port, ids, frames):
    """Each both whole and in parts, all at once. Gives the seconds until the last has come."""

    async def fetch(id, parts):
        options = {"max_size": None, "ping_interval": None, "proxy": None}
        async with connect(f"ws://127.0.0.1:{port}", subprotocols=[p.MSGPACK], **options) as line:
            for request in wire.hello(), p.GetReplay(id, parts):
                await line.send(p.SERVER_CODECS[p.MSGPACK].encode(request))
            count = 0
            async for data in line:
                message = msgpack.decode(data, type=Frames)
                assert message.type != "problem", message.text
                count += len(message.frames)
                if message.type == "replay":
                    break
            assert count == frames, f"{count} of {frames} frames came; closed: {line.close_code}"

    async def all_together():
        await asyncio.gather(*(fetch(id, parts) for id in ids for parts in (True, False)))

    began = time.monotonic()
    asyncio.run(all_together())
    return round(time.monotonic() - began, 1)


async def store_races(folder, rng, boards, moves):
    """The ids of an ordinary race, and of three copies of the largest."""
    async with serving(folder) as venue:
        for size in (4, min(moves, 1000), "freecell"), (boards, moves, "spider-gigantic"):
            race = tools.played_room(rng, *size).race
            race.finish(now=size[1], gone=set())
            await venue.server.archive.save(race, RaceContext("public"))
    with closing(sqlite3.connect(folder / ARCHIVE_FILE)) as db:
        db.executescript("CREATE TEMP TABLE copy AS SELECT * FROM races WHERE seq = 2")
        db.executescript("DELETE FROM races WHERE seq = 2")
        for n in 2, 3, 4:
            db.executescript(
                f"UPDATE copy SET seq = {n}, hash = {n}, code = 'LARGEST{n}', id = 'LARGEST{n}-1';"
                "INSERT INTO races SELECT * FROM copy"
            )
        return [id for (id,) in db.execute("SELECT id FROM races ORDER BY seq")]


async def trial(folder, seconds, clients, boards, moves):
    rng = random.Random(1)
    past, *largest = await store_races(folder, rng, boards, moves)
    async with AsyncExitStack() as stack:
        server = stack.enter_context(tools.serve(folder))
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP_MB << 20,) * 2)
        racers = await Venue(stack, server.port).race("ann", "bob", "cat", "dan")
        heard = []
        for racer in racers:
            racer.listeners.append(heard.append)

        until = time.monotonic() + seconds / 6
        calm = await tools.time_moves(racers, rng, lambda: time.monotonic() > until)
        # In processes of their own, or they would delay the racers' clients and not the server.
        pool = stack.enter_context(ProcessPoolExecutor(2, multiprocessing.get_context("spawn")))
        pests = pool.submit(misbehave, server.port, past, clients, seconds)
        replays = pool.submit(fetch_replays, server.port, largest, boards * moves)
        besieged = await tools.time_moves(racers, rng, lambda: pests.done() and replays.done())

        for racer in racers:
            racer.send(p.GiveUp())
        await reach("results", *racers)
        record = await tools.verified_record(racers[0], racers[0].race.info.id)
        assert sum(len(moves) for _, moves in record.boards) == len(calm) + len(besieged)
        assert None not in heard, "an honest line dropped"
        tools.check_log(server)
        return {
            "misbehaving connections": pests.result(),
            f"seconds for 6 replays of {boards * moves:,} moves": replays.result(),
            "acknowledgements before": tools.spread(calm),
            "acknowledgements during": tools.spread(besieged),
            f"peak MB, capped at {MEMORY_CAP_MB}": tools.megabytes(server, "VmHWM"),
        }


if __name__ == "__main__":
    tools.run(trial, seconds=30, clients=50, boards=64, moves=10_000)
