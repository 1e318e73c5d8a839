"""`kill -9` at random moments under racing load, with clients that resume by themselves."""

import asyncio
import random
import time
from collections import defaultdict
from contextlib import AsyncExitStack

from solrace import protocol as p
from tests.serving import Venue, reach
from tests.trials import tools

GAMES = ("klondike", "freecell", "spider", "klondike-draw3", "yukon", "forty-thieves")


class Racer:
    """Plays random moves, race after race, and keeps its own account of them."""

    def __init__(self, session, rng):
        self.session, self.rng = session, rng
        self.made = defaultdict(list)
        self.acknowledged = defaultdict(int)
        self.told = {}
        self.faults = []
        session.listeners.append(self._note)

    def _note(self, message):
        id = self.session.race and self.session.race.info.id
        match message:
            case p.Update(accepted) if accepted:
                self.acknowledged[id] = accepted
            case p.Seat(last=last) if last < self.acknowledged[id]:
                self.faults.append(f"{id} is back at {last}, not {self.acknowledged[id]}")
            case p.Results() if self.told.setdefault(id, message.standings) != message.standings:
                self.faults.append(f"the results of {id} changed")
            case p.Refused() | p.Left():
                self.faults.append(message)

    async def race(self, enough):
        """A command can die with the server, so each is repeated until it shows."""
        session = self.session
        while True:
            await asyncio.sleep(self.rng.uniform(0, 0.02))
            assert not (self.faults or session.ended), self.faults or session.ended
            if session.lobby.phase == "running":
                self._move(session.hand)
            elif self._can_start() and not enough.is_set():
                session.send(p.Start())

    def _can_start(self):
        session, lobby = self.session, self.session.lobby
        all_here = session.connected and all(each.connected for each in lobby.racers)
        return all_here and lobby.host == session.name

    def _move(self, hand):
        if hand.closed or hand.waiting:
            return
        made = self.made[self.session.race.info.id]
        if len(made) < 40 and hand.status == "playing":
            move = tools.any_move(hand.legal_moves(), hand.can_undo, self.rng)
            hand.play(move)
            made.append(str(move))
        elif hand.settled and self.session.connected:
            self.session.send(p.GiveUp())

    async def check(self):
        """Every move made is in its race's record, once and in order, and each race counts once."""
        session = self.session
        for id, made in self.made.items():
            record = await tools.verified_record(session, id)
            (own,) = [each for each in record.boards if each.standing.label == session.name]
            assert [timed.move for timed in own.moves] == made, id
            if id in self.told:
                told = [(each.place, each.ms) for each in self.told[id]]
                assert [(each.place, each.ms) for each, _ in record.boards] == told
        (form,) = (await session.ask(p.GetStats(session.name), p.Forms)).forms
        assert form.races == len(self.made)


async def trial(folder, kills, rooms, seed=1):
    rng, enough, servers = random.Random(seed), asyncio.Event(), []
    async with AsyncExitStack() as stack:
        port = stack.enter_context(tools.reserved_port())

        async def start():
            options = {"limits": tools.NO_RATE_LIMITS, "countdown": 0.05}
            servers.append(await asyncio.to_thread(tools.serve, folder, port, **options))
            stack.enter_context(servers[-1])

        await start()
        venue, racers = Venue(stack, port), []
        for n in range(rooms):
            names = [f"racer {n}{letter}" for letter in "abc"]
            sessions = await venue.lobby(*names, games=(GAMES[n % len(GAMES)],))
            racers += [Racer(session, rng) for session in sessions]
        began = time.monotonic()
        (witness,) = await venue.race("witness", limit=3 * 3600)  # Its clock spans every kill.
        racing = [asyncio.create_task(racer.race(enough)) for racer in racers]
        for task in racing:
            stack.callback(task.cancel)

        def all_back():
            for failed in filter(asyncio.Task.done, racing):
                failed.result()
            return all(racer.session.connected for racer in racers) and witness.connected

        dead = starting = 0
        for kill in range(kills):
            if kill % 5 < 4:  # The fifth falls while they are still coming back.
                await tools.eventually(all_back)
            await asyncio.sleep(rng.uniform(0.05, 0.4))
            servers[-1].kill()
            killed = time.monotonic()
            await asyncio.sleep(0.1)
            dead += (restarted := time.monotonic()) - killed
            await start()
            starting += time.monotonic() - restarted

        await tools.eventually(all_back)
        witness.send(p.GiveUp())
        await reach("results", witness)
        wall, clock = time.monotonic() - began, witness.race.standings[0].ms / 1000
        assert clock <= wall - dead
        enough.set()
        for racer in racers:  # A last start may have been on its way.
            await racer.session.ask(p.GetRaces(), p.Races)
        await tools.eventually(
            lambda: all_back() and all(racer.session.lobby.phase == "results" for racer in racers)
        )
        for racer in racers:
            await racer.check()
        for server in servers:
            tools.check_log(server)
    return {
        "kills": kills,
        "races, all verified": len({id for racer in racers for id in racer.made}),
        "moves, none lost or doubled": sum(len(m) for r in racers for m in r.made.values()),
        "seconds in all": round(wall, 1),
        "seconds with a server up": round(wall - dead - starting, 1),
        "seconds on the clock of a race that spanned them": round(clock, 1),
    }


if __name__ == "__main__":
    tools.run(trial, kills=100, rooms=8, seed=1)
