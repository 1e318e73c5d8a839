"""Three servers on PostgreSQL under racing load, and faults at random in all of them.

A pause is the time from a fault until a race that it stopped takes a move again. Clients reach the
servers through a balancer, and each server reaches the database through a line that can fail.
"""

import asyncio
import random
import signal
import statistics
import time
from collections import defaultdict
from contextlib import AsyncExitStack

from solrace import protocol as p
from solrace_server.config import Config
from tests.balancer import balancing
from tests.postgres import PostgresProcess
from tests.proxy import bad_line
from tests.serving import Venue
from tests.trials import kills, tools

# Notes every change of owner that the old owner's lease did not allow, and every write by another.
_WATCH_OWNERS = """
    CREATE TABLE breaches (code TEXT);
    CREATE FUNCTION note_breach() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF NEW.node != OLD.node AND EXISTS (SELECT FROM nodes WHERE id = OLD.node AND NOT fenced)
            OR NEW.node = OLD.node AND NEW.log != OLD.node
        THEN INSERT INTO breaches VALUES (NEW.code); END IF;
        RETURN NEW;
    END $$;
    CREATE TRIGGER owners BEFORE UPDATE ON rooms FOR EACH ROW EXECUTE FUNCTION note_breach()
"""


class Racer(kills.Racer):
    def __init__(self, session, rng):
        super().__init__(session, rng)
        self.answered, self.longest_gap, self.ratings = time.monotonic(), 0, {}

    def _note(self, message):
        super()._note(message)
        now = time.monotonic()
        if isinstance(message, p.Update) and message.accepted:
            self.longest_gap, self.answered = max(self.longest_gap, now - self.answered), now
        elif isinstance(message, p.Results):
            self.ratings[message.id] = message.ratings

    async def check_rating(self):
        """Each race began from the rating that the one before it left."""
        session, rating = self.session, None
        for id in sorted(self.made, key=lambda id: int(id.partition("-")[2])):
            if id not in self.ratings:
                self.ratings[id] = (await session.ask(p.GetReplay(id), p.Replay)).results.ratings
            for change in self.ratings[id]:
                if change.name == session.name:
                    assert rating in (None, change.before), id
                    rating = change.after
        (form,) = (await session.ask(p.GetStats(session.name), p.Forms)).forms
        assert rating is not None and form.rating == rating


class Node:
    def __init__(self, stack, folder, url, line, settings):
        self.stack, self.folder, self.line = stack, folder, line
        self.port, self.settings = stack.enter_context(tools.reserved_port()), settings
        self.settings |= {"database": url, "limits": tools.NO_RATE_LIMITS}
        self.logs = []

    async def start(self):
        self.server = await asyncio.to_thread(tools.serve, self.folder, self.port, **self.settings)
        self.stack.enter_context(self.server)
        self.logs.append(self.server.log)

    @property
    def is_up(self):
        return self.server.process.poll() is None


class Faults:
    """Each returns once its cause has gone. Those of one server last until the races are back."""

    def __init__(self, postgres, lease, rng, all_moving):
        self.postgres, self.lease, self.rng, self.all_moving = postgres, lease, rng, all_moving

    async def kill(self, node):
        node.server.kill()
        await self.all_moving()
        await node.start()

    async def stop(self, node):
        node.server.process.terminate()
        await self.all_moving()
        assert await asyncio.to_thread(node.server.wait) == 0
        await node.start()

    async def pause(self, node):
        node.server.process.send_signal(signal.SIGSTOP)
        try:
            await asyncio.sleep(self.lease * 1.2)
            if self.rng.random() < 0.5:  # Or else it wakes while the others are taking over.
                await self.all_moving()
        finally:
            node.server.process.send_signal(signal.SIGCONT)

    async def cut_line(self, node):
        node.line.down = True
        node.line.cut()
        await asyncio.sleep(self.lease * self.rng.uniform(0, 1.5))
        node.line.down = False

    async def silent_line(self, node):
        node.line.flowing.clear()
        await asyncio.sleep(self.lease * self.rng.uniform(0.3, 1.5))
        node.line.flowing.set()

    async def slow_line(self, node):
        node.line.delay = self.lease * self.rng.uniform(0.02, 0.3)
        await asyncio.sleep(self.lease / 2)
        node.line.delay = 0

    async def database_restart(self, node):
        await asyncio.to_thread(self.postgres.crash)
        await asyncio.sleep(self.lease * self.rng.uniform(0, 1.2))
        await asyncio.to_thread(self.postgres.start)


KINDS = (
    *(Faults.kill, Faults.stop, Faults.pause, Faults.cut_line, Faults.silent_line),
    *(Faults.slow_line, Faults.database_restart),
)


async def trial(folder, faults, rooms, lease_ms, seed=1, kinds=KINDS):
    rng, enough, lease = random.Random(seed), asyncio.Event(), lease_ms / 1000
    async with AsyncExitStack() as stack:
        postgres, nodes = stack.enter_context(PostgresProcess()), []
        for _ in range(3):
            line = await stack.enter_async_context(bad_line(postgres.port, round_trip=0))
            settings = {"lease_seconds": lease, "countdown": 0.05}
            nodes.append(Node(stack, folder, postgres.url(folder, line.own_port), line, settings))
        await asyncio.gather(*(node.start() for node in nodes))
        postgres.sql(_WATCH_OWNERS, name=folder)
        front = await stack.enter_async_context(balancing(*(node.port for node in nodes)))

        racers = []
        for n in range(rooms):
            names, game = [f"racer {n}{c}" for c in "abc"], kills.GAMES[n % len(kills.GAMES)]
            sessions = await Venue(stack, front.own_port).lobby(*names, games=(game,), rated=True)
            racers += [Racer(session, rng) for session in sessions]
        racing = [asyncio.create_task(racer.race(enough)) for racer in racers]
        for task in racing:
            stack.callback(task.cancel)

        async def all_moving():
            def moved():
                for failed in filter(asyncio.Task.done, racing):
                    failed.result()
                return all(racer.answered > since for racer in racers)

            since = time.monotonic() + 0.1  # Answers may have been on their way.
            await tools.eventually(moved, seconds=60)

        def owners():
            sql = "SELECT url FROM rooms JOIN nodes ON id = node"
            urls = {url for (url,) in postgres.sql(sql, name=folder)}
            return [node for node in nodes if f"ws://127.0.0.1:{node.port}" in urls]

        harm, pauses = Faults(postgres, lease, rng, all_moving), defaultdict(list)
        await all_moving()
        for n in range(faults):
            kind = kinds[n] if n < len(kinds) else rng.choice(kinds)
            await asyncio.sleep(rng.uniform(0, lease / 2))
            for racer in racers:
                racer.longest_gap = 0
            await kind(harm, rng.choice(await asyncio.to_thread(owners)))
            await all_moving()
            pauses[kind.__name__].append(max(racer.longest_gap for racer in racers))

        enough.set()
        for racer in racers:  # A last start may have been on its way.
            await racer.session.ask(p.GetRaces(), p.Races)
        sessions = [racer.session for racer in racers]
        await tools.eventually(
            lambda: all(s.connected and s.lobby.phase == "results" for s in sessions)
        )
        for racer in racers:
            await racer.check()
            await racer.check_rating()
        assert postgres.sql("SELECT * FROM breaches", name=folder) == []
        for node in nodes:
            log = "".join(line for each in node.logs for line in each)
            assert node.is_up and "Traceback" not in log and "a-password" not in log, log[-5000:]
    pauses["any fault"] = [pause for each in pauses.values() for pause in each]
    return {
        "races, all verified and rated once": len({id for racer in racers for id in racer.made}),
        "moves, none lost or doubled": sum(len(m) for r in racers for m in r.made.values()),
        **{
            f"pause after {kind} ({len(each)})": (
                f"median {statistics.median(each):.1f} s, worst {max(each):.1f} s"
            )
            for kind, each in pauses.items()
        },
    }


if __name__ == "__main__":
    tools.run(trial, faults=100, rooms=6, lease_ms=int(1000 * Config().lease_seconds), seed=1)
