"""Tables, stats and history from a large archive, asked for without pause beside a race."""

import asyncio
import random
import sqlite3
import time
from collections import defaultdict
from contextlib import AsyncExitStack, closing

from solrace import protocol as p
from solrace_server.clock import Clock
from solrace_server.store.archive import Archive, RaceContext
from solrace_server.store.archive_schema import MIGRATIONS
from solrace_server.store.attempts import TABLE_LENGTH
from solrace_server.store.database import ARCHIVE_FILE
from solrace_server.store.sqlite import SqliteFile
from tests.serving import Venue
from tests.trials import tools

# Copies of one real race. `racer 0` is in all of them, and nearly all are private.
_FILL = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000; BEGIN;
    CREATE TEMP TABLE numbers AS WITH RECURSIVE up(n) AS
        (SELECT 2 UNION ALL SELECT n + 1 FROM up WHERE n < {races}) SELECT n FROM up;
    CREATE TEMP TABLE model AS SELECT * FROM races;
    INSERT INTO races (seq, hash, code, id, started, game, score, racers, verdict, access, day,
        ratings, record)
    SELECT n, printf('%064d', n), printf('%08d', n), printf('%08d-1', n), started,
        game, score, racers, verdict, iif(n % 100, 'code', 'public'), day, ratings, record
        FROM numbers, model;
    INSERT INTO entries SELECT 'racer 0', n FROM numbers;
    INSERT INTO entries SELECT 'p' || (n % {players}), n FROM numbers;
    INSERT INTO results SELECT 'p2', n, 'klondike', 'normal', 'won', n * 7919 % 500000, 120, 52,
        0, 1, n * 7919 % 500000, 1, 0 FROM numbers WHERE n <= 10001;
    INSERT INTO careers SELECT 'p' || n, column1, n % 2, n * 7919 % 2000, n % 10, 10,
        json_object('name', 'p' || n, 'game', column1, 'races', 10)
        FROM numbers, (VALUES ('klondike'), ('freecell'), ('golf')) WHERE n <= {players};
    INSERT INTO bests SELECT player, game, 'normal', rating * 251, 80 + rating % 97, NULL
        FROM careers WHERE player LIKE 'p%';
    INSERT INTO attempts SELECT '{day}', 'klondike', 'p' || n, n % 2, n * 7919 % 500000, n,
        CAST('{{"players": [{{"name": "p"}}]}}' AS BLOB), printf('%08d-1', n), 0
        FROM numbers WHERE n <= {players};
    COMMIT
"""


async def fill(folder, races, rng):
    race = tools.played_room(rng, racers=2, moves=10).race
    race.finish(now=1000, gone=set())
    with closing(Archive(SqliteFile(folder / ARCHIVE_FILE, MIGRATIONS))) as archive:
        await archive.save(race, RaceContext("code"))
    with closing(sqlite3.connect(folder / ARCHIVE_FILE)) as db:
        db.executescript(_FILL.format(races=races, players=races // 10, day=Clock().today()))


def questions(races, rng):
    """For each: the query, its kind of answer, the list in that, and how long it should be."""
    someone = rng.randint(2, races // 10)
    for by in "rating", "time", "moves":
        yield "top", p.GetTop("klondike", by), p.Forms, "forms", TABLE_LENGTH
    yield "top", p.GetTop("klondike", "points"), p.Forms, "forms", 0
    yield "stats", p.GetStats(f"p{someone}"), p.Forms, "forms", 3
    yield "trends", p.GetTrends("p2"), p.Trends, "trends", 1
    yield "history", p.GetHistory(200), p.History, "races", 200
    yield "daily table", p.GetDaily("klondike"), p.DailyTable, "standings", TABLE_LENGTH
    yield "record", p.GetRecord(f"{someone:08}-1"), p.RecordText, "id", 10


async def trial(folder, races, rounds, starts=3):
    rng, waits = random.Random(1), defaultdict(list)
    empty = tools.start_up_ms(folder, starts)
    await fill(folder, races, rng)
    async with AsyncExitStack() as stack:
        server = stack.enter_context(tools.serve(folder, limits=tools.NO_RATE_LIMITS))
        venue = Venue(stack, server.port)
        racers, reader = (
            await venue.race("ann", "bob", "cat", "dan"),
            await venue.connect("racer 0"),
        )

        async def read():
            for _ in range(rounds):
                for name, query, kind, field, length in questions(races, rng):
                    began = time.perf_counter()
                    answer = await reader.ask(query, kind)
                    waits[name].append(time.perf_counter() - began)
                    assert len(getattr(answer, field)) == length, name

        reading = asyncio.create_task(read())
        waits["acknowledgements meanwhile"] = await tools.time_moves(racers, rng, reading.done)
        await reading
    tools.check_log(server)
    return {
        "stored": f"{races:,} races of two; {races // 10:,} players, all in today's daily deal",
        **{name: tools.spread(each) for name, each in waits.items()},
        "start-up ms, empty and full": (empty, tools.start_up_ms(folder, starts)),
    }


if __name__ == "__main__":
    tools.run(trial, races=1_000_000, rounds=500)
