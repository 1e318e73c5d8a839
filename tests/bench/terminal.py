"""How quick the terminal client is, measured on real processes on a pty.

python -m tests.bench.terminal [--keys 1000] [--moves 5000] [--practice GAME ...] [--only-practice]
"""

import argparse
import asyncio
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench.lines import DEALS
from tests.proxy import bad_line
from tests.serving import SOLRACE, ServerProcess
from tests.terminal import BACKSPACE, CTRL_N, CTRL_R, CTRL_T, Process, keys_for

STARTS = 7
IDLE_SECONDS = 10
BETWEEN_KEYS = 0.02
DEPTH = 60
"""Moves made before they are all undone: more tables than the client keeps drawn."""
GAMES = 7
BETWEEN_GAMES = 0.5
FIRST_MOVES = {
    "klondike": " ",
    "freecell": keys_for("freecell", "ms-1", ["t1-c"])[0],
    "spider-1suit": " ",
    "golf": " ",
    "pyramid": " ",
}
"""Keys that make a move on any deal."""
HINTED = re.compile("Hint: |No move looks useful")


class Timed(Process):
    """Notes when each piece of output arrives."""

    def __init__(self, *args, **options):
        self.began, self.arrivals = time.perf_counter(), []
        super().__init__(*args, **options)

    async def __aexit__(self, *error):
        """It is killed, and the next client must not stop to ask about its game."""
        await super().__aexit__(*error)
        shutil.rmtree(Path(os.environ["XDG_DATA_HOME"], "solrace", "solo"), ignore_errors=True)

    def receive(self, data):
        super().receive(data)
        self.arrivals.append((time.perf_counter(), len(self.output)))

    async def time_to(self, text):
        await self.until(lambda: text.encode() in self.output, text)
        end = self.output.index(text.encode())
        return next(at for at, size in self.arrivals if size > end) - self.began

    async def latency(self, key):
        """From a key to the last byte that changes anything under the header, whose clock ticks."""
        self.catch_up()
        self.arrivals.clear()
        pressed, last = time.perf_counter(), None
        self.press(key)
        while last is None:
            await self.until(lambda: self.arrivals, "the screen to change")
            await asyncio.sleep(BETWEEN_KEYS)  # The emulator is slow, so it waits for the rest.
            arrivals, self.arrivals = self.arrivals, []
            for at, size in arrivals:
                self.screen.dirty.clear()
                self.catch_up(size)
                if self.screen.dirty - {0}:
                    last = at
        return last - pressed

    @property
    def cpu_seconds(self):
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def there_and_back():
    line = DEALS[0]["solution"].split()[:DEPTH]
    keys, game = keys_for("freecell", "ms-1", line)
    assert game.moves == DEPTH
    return keys + BACKSPACE * DEPTH


async def report_latency(label, client, count):
    lap = there_and_back()
    before = client.cpu_seconds
    times = sorted([await client.latency(key) for key in lap * max(1, round(count / len(lap)))])
    figures = (times[len(times) // 2], times[int(0.99 * len(times))], times[-1])
    print(
        f"{label:46}",
        "p50 {:5.1f}  p99 {:5.1f}  max {:5.1f} ms".format(*(1000 * t for t in figures)),
        f" CPU {1000 * (client.cpu_seconds - before) / len(times):4.1f} ms a key",
    )


async def race(server, size, round_trip, args):
    name = f"{size[0]}×{size[1]}, {1000 * round_trip:.0f} ms round trip"
    async with bad_line(server.port, round_trip) as line:
        options = (
            "--seed",
            "ms-1",
            "--any-deal",
            "--limit",
            "1h",
            "--name",
            f"r{size[0]}-{round_trip}",
        )
        async with Timed("host", "freecell", "--server", line.url, *options, size=size) as client:
            await client.code()
            client.press("s")
            await client.sees("0 moves")
            await report_latency(f"key to screen, {name}", client, args.keys)
            if round_trip:
                return
            made = int((await client.finds(r"(\d+) moves"))[1])
            for lap in range(1, 1 + args.moves // (2 * DEPTH)):
                client.press(there_and_back())
                await client.sees(f" {made + 2 * DEPTH * lap} moves")
            await report_latency(f"  after {args.moves} more moves", client, args.keys)
            before = client.cpu_seconds
            await asyncio.sleep(IDLE_SECONDS)
            share = (client.cpu_seconds - before) / IDLE_SECONDS
            print(f"{'  idle, with the clock running':46} {share:.2%} of a core")


async def practice(game):
    """On this computer's own server. Each figure ends when the screen shows its result."""

    async def timed(keys, done):
        await asyncio.sleep(BETWEEN_GAMES)
        client.catch_up()
        client.arrivals.clear()
        pressed = time.perf_counter()
        client.press(keys)
        while True:
            await client.until(lambda: client.arrivals, "the screen to change")
            await asyncio.sleep(BETWEEN_KEYS)
            arrivals, client.arrivals = client.arrivals, []
            for at, size in arrivals:
                client.catch_up(size)
                if done("\n".join(client.screen.display)):
                    return at - pressed

    def moved(text):
        return " 1 move " in text and "helped" not in text

    times = {"a fresh deal": [], "a hint": [], "restart to first move": []}
    async with Timed("practice", *game.split(), "--name", "practice") as client:
        await client.sees(" 0 moves")
        for _ in range(GAMES):
            times["a hint"].append(await timed(CTRL_T, HINTED.search))
            times["restart to first move"].append(await timed(CTRL_R + FIRST_MOVES[game], moved))
            times["a fresh deal"].append(await timed(CTRL_N, lambda text: " 0 moves" in text))
        client.process.terminate()
        await client.status()
    for label, seconds in times.items():
        report_spread(f"{game}, {label}", seconds)


def report_spread(label, seconds):
    median, most = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"{label:46} median {median:.0f}  max {most:.0f} ms")


async def starts():
    async def to_help():
        began = time.perf_counter()
        subprocess.run([*SOLRACE, "--help"], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - began

    async def to_text(text, *args):
        async with Timed(*args) as client:
            seconds = await client.time_to(text)
            client.process.terminate()
            await client.status()
            return seconds

    for label, start in {
        "solrace --help": to_help,
        "solrace, to its menu": lambda: to_text("Race bots now"),
        "solrace play, to its countdown": lambda: to_text("Get ready", "play"),
    }.items():
        await start()  # This one compiles the bytecode, as an installation does.
        report_spread(label, [await start() for _ in range(STARTS)])


async def main(args, folder):
    os.environ.update(XDG_CONFIG_HOME=f"{folder}/config", XDG_DATA_HOME=f"{folder}/data")
    os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=f"{folder}/bytecode")
    for game in args.practice:
        await practice(game)
    if args.only_practice:
        return
    await starts()
    limits = {
        "SOLRACE_LIMITS_MESSAGES_PER_SECOND": "100000",
        "SOLRACE_LIMITS_MOVES_PER_GAME": "100000",
    }
    with ServerProcess(f"{folder}/server", env=os.environ | limits) as server:
        for size in (80, 24), (200, 50):
            for round_trip in (0, 0.2):
                await race(server, size, round_trip, args)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=1000, help="keys timed for each figure")
    parser.add_argument("--moves", type=int, default=5000, help="moves made between two timings")
    parser.add_argument("--practice", nargs="*", choices=FIRST_MOVES, default=[*FIRST_MOVES])
    parser.add_argument("--only-practice", action="store_true")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), scratch))
