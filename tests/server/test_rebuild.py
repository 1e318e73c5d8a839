"""Whatever happens during a rebuild, it ends as if the void races had never been played."""

import asyncio
import random
from contextlib import suppress

import pytest

from solrace.scoring import Player
from solrace_server.logic.deal import Deal
from solrace_server.logic.race import Race, RaceState, Seat, Terms
from solrace_server.logic.race_clock import RaceClock
from solrace_server.store import jobs, rebuild
from solrace_server.store.archive import RaceContext
from solrace_server.store.figures import decode_career, game_lock
from tests.lines import winning_line
from tests.serving import serving

GAME, NAMES = "wish", [f"p{n}" for n in range(7)]
JOB = game_lock(GAME)


class Crash(Exception):
    pass


def any_race(rng, number):
    """Seven people meet often enough to be ranked."""
    seed, names = rng.choice(["1", "5"]), rng.sample(NAMES, rng.choice([1, 2, 2, 3, 4]))
    rated = len(names) > 1 and rng.random() < 0.9
    started = f"2030-01-01T00:{number // 60:02}:{number % 60:02}Z"
    terms = Terms(f"ROOM{number}-1", "time", 0, 0, False, rated, False, started)
    seats = [Seat(Player(name), 0, board) for board, name in enumerate(names)]
    race = Race(terms, RaceState(Deal(GAME, seed, salt=str(number)), seats, RaceClock(0)))
    line = winning_line(GAME, seed)
    for seat in range(len(names)):
        pace = rng.randint(400, 4000)
        for n, move in enumerate(line[: rng.choice([0, 3, 10, 99, 99, 99])], 1):
            race.make(seat, race.rules.notation.parse(move), n * pace)
    race.finish(100_000, gone={name for name in names if rng.random() < 0.1})
    return race, RaceContext(rng.choice(["public", "code"]))


async def figures(stores, ids):
    """All that anybody can be told."""
    found = {}
    for reader in None, "":
        for by in "rating", "time":
            table = await stores.players.top(GAME, by, "normal", reader)
            found[reader, by] = {form.name: form for form in table}
        for name in NAMES:
            found[reader, name] = await stores.players.trends(name, reader)
    for id in ids:
        found[id] = (await stores.archive.record(id, None)).ratings

    for stored in await stores.archive.run(lambda db: db.column("SELECT career FROM careers")):
        if skill := (career := decode_career(stored)).skill:
            found[career.name] = skill.mu, skill.sigma, [*skill.taken.values()]
    return found


async def best_runs(stores):
    sql = "SELECT key, player, race FROM attempts WHERE void = 0"
    rows = await stores.archive.run(lambda db: db.execute(sql).fetchall())
    return {(key, player): race for key, player, race in rows}


class History:
    def __init__(self, stores, rng):
        self.stores, self.rng, self.races, self.void = stores, rng, [], set()
        self.oldest = 0

    async def add_race(self):
        self.races.append(race := any_race(self.rng, len(self.races)))
        await self.stores.archive.save(*race)

    async def correct(self):
        ids = [race.id for race, _ in self.races[self.oldest :]]
        undone = sorted(self.void.intersection(ids))
        id = self.rng.choice(undone if undone and self.rng.random() < 0.3 else ids)
        self.void ^= {id}
        (race,) = await self.stores.corrections.find(id)
        await self.stores.corrections.set_void(race, "" if id in self.void else None)

    async def expire(self, count):
        before = self.races[count][0].terms.started
        old = await self.stores.corrections.expired(before, ("", 0))
        assert await self.stores.corrections.expire([seq for _, seq in old], before) == count
        self.oldest = count


@pytest.mark.parametrize("seed", [0])
@pytest.mark.both_databases
async def test_a_rebuild_equals_a_history_without_the_void_races(tmp_path, monkeypatch, seed):
    rng, loop, step = random.Random(seed), asyncio.get_running_loop(), jobs.Turn.step
    mishaps = []

    def interrupted_step(turn, *locks):
        mishap = mishaps.pop() if mishaps else None
        if mishap is Crash:
            raise Crash
        if mishap:
            asyncio.run_coroutine_threadsafe(mishap(), loop).result()
        return step(turn, *locks)

    monkeypatch.setattr(jobs.Turn, "step", interrupted_step)
    monkeypatch.setattr(jobs, "_REST_SECONDS", 0)
    monkeypatch.setattr(rebuild, "_RACES_A_STEP", 7)
    monkeypatch.setattr(rebuild, "_CAREERS_A_STEP", 2)
    async with serving(tmp_path / "corrected") as one, serving(tmp_path / "fresh") as other:
        stores, history = one.server.stores, History(one.server.stores, rng)
        for _ in range(25):
            await history.add_race()
        for round in range(3):
            if round == 2:
                await history.expire(10)
            await history.correct()
            odds = [None, history.add_race, history.correct, Crash], [8, 10, 1, 1]
            mishaps[:] = rng.choices(*odds, k=20)
            while turn := await stores.corrections.take_turn(JOB):
                work = stores.archive.database, JOB, turn, rebuild.rebuild
                with suppress(Crash):
                    assert not await asyncio.to_thread(jobs.carry_out, *work)
        for race, context in history.races:
            if race.id not in history.void:
                await other.server.archive.save(race, context)
        ids = [race.id for race, _ in history.races[10:] if race.id not in history.void]
        ours, theirs = await figures(stores, ids), await figures(other.server.stores, ids)
        assert ours == theirs and any(form.rank for form in ours[None, "rating"].values())
        ours, theirs = await best_runs(stores), await best_runs(other.server.stores)
        assert ours.keys() <= theirs.keys()
        # An expired run cannot come back in place of a void one.
        assert all(ours[deal] == race for deal, race in theirs.items() if race in ids)
