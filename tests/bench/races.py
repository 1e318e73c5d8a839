"""Whole races on a server with default settings, from opening a room to its rated results.

Each has a proven deal and four racers, who move twice a second. They play the server's own line,
read from its journal, for up to 125 moves. Needs Linux; everything stays on loopback.
"""

import argparse
import asyncio
import gc
import json
import os
import random
import resource
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median
from time import perf_counter as now

import msgpack
import uvloop

from solrace.protocol import MSGPACK, VERSION
from tests.bench.load import TICK, free_port, percentile_ms, wait_until_listening
from tests.bench.wire import HOST, FrameReader, frame, handshake
from tests.serving import SOLRACE

RACERS, PERIOD, MOST_MOVES = 4, 0.5, 125
IDLE_NICENESS = b"19"


class Racer(asyncio.Protocol, FrameReader):
    def __init__(self, run):
        self.run, self.partial, self.sent_at, self.greeted = run, b"", [], False
        self.awaited = {}

    def connection_made(self, transport):
        self.transport, self.write = transport, transport.write

    def data_received(self, data):
        if not self.greeted:
            self.greeted, data = True, data.partition(b"\r\n\r\n")[2]
            self.event("handshake").set_result(None)
        for message in self.feed(data):
            if message[0] & 0xF0 == 0x90:
                if message[1]:
                    self.run.acknowledgements.append(now() - self.sent_at.pop(0))
                continue
            message = msgpack.unpackb(message)
            if message["type"] in ("problem", "refused"):
                raise SystemExit(f"the server said {message}")
            for name in message["type"], message.get("phase"):
                if not self.event(name).done():
                    self.event(name).set_result(message)

    def event(self, name):
        """The first message of this type, or lobby in this phase."""
        return self.awaited.setdefault(name, asyncio.Future())

    def say(self, kind, **fields):
        self.send(msgpack.packb({"type": kind, **fields}))

    async def play(self, line, pace):
        await asyncio.sleep(random.uniform(0, pace))
        for number, move in enumerate(line[:MOST_MOVES], 1):
            await asyncio.sleep(pace)
            self.sent_at.append(now())
            self.write(frame(msgpack.packb([number, move])))
        if len(line) > MOST_MOVES:
            self.say("give_up")
        results = await self.event("results")
        self.say("leave")
        self.transport.close()
        return results


class Run:
    def __init__(self, port, folder, game):
        self.port, self.folder, self.game = port, folder, game
        self.acknowledgements, self.waits, self.pars = [], [], []

    async def connect(self, race, seat):
        # An address for each race, as the default limits expect of separate people.
        address = f"127.1.{race // 250}.{race % 250 + 1}", 0
        loop, name = asyncio.get_running_loop(), f"racer {race}.{seat}"
        _, racer = await loop.create_connection(
            lambda: Racer(self), HOST, self.port, local_addr=address
        )
        racer.write(handshake(self.port, "/", MSGPACK))
        await racer.event("handshake")
        racer.say("hello", version=VERSION, name=name, secret=name.ljust(16))
        return racer

    async def start(self, race):
        """The wait is from opening the room to the start of its countdown."""
        host, *others = racers = [await self.connect(race, seat) for seat in range(RACERS)]
        opened = now()
        host.say("open", settings={"games": [self.game], "rated": True})
        code = (await host.event("lobby"))["code"]
        for racer in others:
            racer.say("join", code=code)
        await asyncio.gather(*(racer.event("lobby") for racer in others))
        host.say("start")
        assert (await host.event("countdown"))["proof"] == "proven"
        self.waits.append(now() - opened)
        return code, racers

    async def race(self, race, delay):
        await asyncio.sleep(delay)
        code, racers = await self.start(race)
        await racers[0].event("running")
        line = await self.solution(code)
        results, *_ = await asyncio.gather(*(racer.play(line, PERIOD) for racer in racers))
        assert len(results["ratings"]) == RACERS
        self.pars.append(len(results["opened"]["solution"]))

    async def solution(self, code):
        uri = f"file:{self.folder}/journal.db?mode=ro"
        while True:
            with closing(sqlite3.connect(uri, uri=True)) as db:
                row = db.execute("SELECT state FROM rooms WHERE code = ?", (code,)).fetchone()
            if row and (race := msgpack.unpackb(row[0], strict_map_key=False)["race"]):
                return (race if isinstance(race, dict) else race[1])["deal"]["solution"]
            await asyncio.sleep(0.2)


def cpu_seconds(pid):
    """Of the server, of its workers that a race waits for, and of those that use idle time.

    Idle time goes to par, and once a day to the next daily deals.
    """

    def read(pid):
        stat = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
        # A worker's last argument, because its real niceness includes this benchmark's own.
        niceness = Path(f"/proc/{pid}/cmdline").read_bytes().rstrip(b"\0").rpartition(b"\0")[2]
        return (int(stat[11]) + int(stat[12])) / TICK, niceness

    children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
    workers = [read(child) for child in children.split()]
    idle = sum(seconds for seconds, niceness in workers if niceness == IDLE_NICENESS)
    return read(pid)[0], sum(seconds for seconds, _ in workers) - idle, idle


async def measure(run, pid, args):
    if args.burst:
        await asyncio.gather(*map(run.start, range(args.burst)))
        return {"rooms": args.burst, "last_started_s": round(max(run.waits), 2)}
    count, before = round(args.rate * args.seconds), cpu_seconds(pid)
    await asyncio.gather(*(run.race(n, n / args.rate) for n in range(count)))
    server, proofs, idle = (
        1000 * (b - a) / count for a, b in zip(before, cpu_seconds(pid), strict=True)
    )
    return {
        "races": count,
        "moves_per_race": round(len(run.acknowledgements) / count),
        "cpu_ms_per_race": round(server + proofs, 1),
        "of_which_proofs": round(proofs, 1),
        "idle_ms_per_race": round(idle),
        "races_per_minute_per_core": round(60_000 / (server + proofs)),
        "wait_p99_ms": percentile_ms(run.waits, 99),
        "ack_p50_ms": percentile_ms(run.acknowledgements, 50),
        "ack_p99_ms": percentile_ms(run.acknowledgements, 99),
        "median_par": median(run.pars),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="klondike")
    parser.add_argument("--rate", type=float, default=10, help="races a second (default: 10)")
    parser.add_argument("--seconds", type=float, default=120, help="of opening (default: 120)")
    parser.add_argument("--burst", type=int, metavar="N", help="only open N rooms at once")
    parser.add_argument("--tree", type=Path, help="another checkout, whose server to measure")
    args = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    gc.disable()  # A pause here would count as the server's.
    port, environment = free_port(), dict(os.environ)
    if args.tree:
        packages = (str(args.tree / name) for name in ("shared", "server", "client"))
        environment["PYTHONPATH"] = os.pathsep.join(packages)
    with tempfile.TemporaryDirectory() as folder:
        command = [*SOLRACE, "serve", "--port", str(port), "--data", folder]
        with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
            try:
                wait_until_listening(server, port)
                figures = uvloop.run(measure(Run(port, folder, args.game), server.pid, args))
            finally:
                server.terminate()
    print(json.dumps({"game": args.game} | figures))


if __name__ == "__main__":
    main()
