"""A large archive beside a race: look-ups without pause, and then corrections to the record."""

import asyncio
import random
import sqlite3
import time
from collections import defaultdict
from contextlib import AsyncExitStack, closing
from functools import partial

from msgspec import json, msgpack

from solrace import protocol as p
from solrace_server.api import admin
from solrace_server.clock import Clock
from solrace_server.logic.careers import Career, Reach, Result, add_result
from solrace_server.logic.ratings import Entrant, Skill, rate
from solrace_server.store import figures
from solrace_server.store.archive import Archive, RaceContext
from solrace_server.store.archive_schema import MIGRATIONS
from solrace_server.store.attempts import TABLE_LENGTH
from solrace_server.store.database import ARCHIVE_FILE
from solrace_server.store.sqlite import SqliteConnection, SqliteFile
from tests.serving import Venue, reach, start
from tests.trials import tools

# The records are copies of one real race between `racer 0` and `racer 1`. The first is listed in
# all of them, and the second in one of each 200. One race in 100 is public.
_FILL = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; BEGIN;
    CREATE TEMP TABLE numbers AS WITH RECURSIVE up(n) AS
        (SELECT 2 UNION ALL SELECT n + 1 FROM up WHERE n < {races}) SELECT n FROM up;
    CREATE TEMP TABLE model AS SELECT * FROM races;
    INSERT INTO races (
        seq, hash, code, id, started, game, score, racers, verdict, access, day, record)
    SELECT n, printf('%064d', n), printf('%08d', n), printf('%08d-1', n), started,
        game, score, racers, verdict, iif(n % 100, 'code', 'public'), day, record
        FROM numbers, model;
    INSERT INTO entries SELECT 'racer 0', n, n % 100 > 0 FROM numbers;
    INSERT INTO entries SELECT 'racer 1', n, 0 FROM numbers WHERE n % 200 = 0;
    INSERT INTO careers (id, player, game) SELECT n + 1, 'p' || (n + 1), 'freecell'
        FROM numbers WHERE n <= {players} + 1;
    INSERT INTO attempts SELECT '{day}', 'klondike', 'p' || n, n % 2, n * 7919 % 500000, n,
        CAST('{{"players": [{{"name": "p"}}]}}' AS BLOB), printf('%08d-1', n), 0, 0
        FROM numbers WHERE n <= {players}
"""
REGULAR = "p3"
"""Plays in every public race."""


async def fill(folder, races, rng):
    race = tools.played_room(rng, racers=2, moves=10).race
    race.finish(now=1000, gone=set())
    with closing(Archive(SqliteFile(folder / ARCHIVE_FILE, MIGRATIONS))) as archive:
        await archive.save(race, RaceContext("code"))
    with closing(sqlite3.connect(folder / ARCHIVE_FILE, isolation_level=None)) as db:
        db.executescript(_FILL.format(races=races, players=races // 10, day=Clock().today()))
        add_duels(SqliteConnection(db), races, rng)
        db.execute("COMMIT")


def add_duels(db, races, rng):
    """Every race is rated, between any two players, so a void spreads as far as it ever could."""
    careers = [Career(id, f"p{id}", "freecell") for id in range(3, races // 10 + 3)]
    skills, regular, others = defaultdict(Skill), careers[0], careers[1:]
    for seq in range(2, races + 1):
        public = seq % 100 == 0
        pair = [regular, rng.choice(others)] if public else rng.sample(others, 2)
        entrants, ms = [], rng.randint(40_000, 400_000)
        for place, career in enumerate(pair, 1):
            moves, reach = rng.randint(80, 200), Reach.ANYBODY if public else Reach.TABLES
            played = "normal", "won", ms * place, moves, 52, 0, place, False
            result = Result(*played, ms * place, place == 1, True, reach)
            add_result(career.totals, result)
            career.skill = skills[str(career.id)]
            entrants.append(Entrant(str(career.id), place, "won", 52, moves, False, True, True))
            db.execute(figures.WRITE_RESULT, (career.id, seq, None, *result))
            db.execute("INSERT INTO entries VALUES (?, ?, ?)", (career.name, seq, not public))
        rate(entrants, skills)
        row = seq, json.encode([career.name for career in pair]), msgpack.encode(entrants)
        db.execute("INSERT INTO rated VALUES (?, 'freecell', ?, ?)", row)
    for career in careers:
        figures.write_career(db, career)
        figures.write_bests(db, career)


def questions(races, rng):
    """For each: the query, its kind of answer, the list in that, and how long it should be."""
    for by in "rating", "time", "moves":
        yield "top", p.GetTop("freecell", by), p.Forms, "forms", TABLE_LENGTH
    yield "top", p.GetTop("freecell", "points"), p.Forms, "forms", 0
    yield "stats", p.GetStats(REGULAR), p.Forms, "forms", 1
    yield "trends", p.GetTrends(REGULAR), p.Trends, "trends", 1
    yield "history", p.GetHistory(200), p.History, "races", 200
    yield "daily table", p.GetDaily("klondike"), p.DailyTable, "standings", TABLE_LENGTH
    yield "record", p.GetRecord(f"{rng.randint(2, races):08}-1"), p.RecordText, "id", 10


async def look_up(reader, races, rounds, rng, waits):
    for _ in range(rounds):
        for name, query, kind, field, length in questions(races, rng):
            began = time.perf_counter()
            answer = await reader.ask(query, kind)
            waits[name].append(time.perf_counter() - began)
            assert len(getattr(answer, field)) == length, name


async def correct(folder, reader, races, seconds):
    async def ratings():
        forms = (await reader.ask(p.GetTop("freecell"), p.Forms)).forms
        return sorted(form.rating for form in forms)

    async def timed(name, *words):
        began = time.perf_counter()
        await asyncio.to_thread(admin.request, folder, *words)
        seconds[name] = f"{time.perf_counter() - began:.2f} s"

    before, ages = await ratings(), (1, races // 100, races - 2)
    for age in ages:
        await timed(f"void, number {age:,} from the end", "void", id := f"{races - age + 1:08}-1")
        await timed(f"unvoid, number {age:,} from the end", "unvoid", id)
    assert await ratings() == before
    await timed(f"erase, with {races // 200:,} races", "erase", "racer 1")


async def time_results(racers, over):
    """Two players in the archive start rated races and give up. Gives the waits for results."""
    waits = []
    while not over():
        await start(*racers)
        began = time.perf_counter()
        for racer in racers:
            racer.send(p.GiveUp())
        await reach("results", *racers)
        waits.append(time.perf_counter() - began)
        await asyncio.sleep(0.1)
    return waits


async def trial(folder, races, rounds, starts=3):
    rng, waits, seconds = random.Random(1), defaultdict(list), {}
    empty = tools.start_up_ms(folder, starts)
    await fill(folder, races, rng)
    full = tools.start_up_ms(folder, starts)
    async with AsyncExitStack() as stack:
        limits = tools.NO_RATE_LIMITS | {"moves_per_game": 10**6}
        server = stack.enter_context(tools.serve(folder, limits=limits))
        venue = Venue(stack, server.port)
        # Nobody can win this deal, so the race lasts.
        racers = await venue.race("ann", "bob", "cat", "dan", seed="ms-11982", limit=10_000)
        reader, pair = await venue.connect("racer 0"), await venue.lobby("p4", "p5", rated=True)
        time_moves = partial(tools.time_moves, racers, rng)

        reading = asyncio.create_task(look_up(reader, races, rounds, rng, waits))
        waits["acknowledgements during look-ups"] = await time_moves(reading.done)
        await reading

        correcting = asyncio.create_task(correct(folder, reader, races, seconds))
        moves, results = await asyncio.gather(
            time_moves(correcting.done), time_results(pair, correcting.done)
        )
        await correcting
        waits["acknowledgements during corrections"] = moves
        waits["results during corrections"] = results
    tools.check_log(server)
    return {
        "stored": f"{races:,} rated races of two; {races // 10:,} players, all in the daily deal",
        **{name: tools.spread(each) for name, each in waits.items()},
        **seconds,
        "start-up ms, empty and full": (empty, full),
        "start-up ms, after the erasure": tools.start_up_ms(folder, 1),
        "archive MB": (folder / ARCHIVE_FILE).stat().st_size >> 20,
    }


if __name__ == "__main__":
    tools.run(trial, races=1_000_000, rounds=500)
