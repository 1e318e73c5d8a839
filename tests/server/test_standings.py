"""Everybody hears of every change, on the next tick."""

import asyncio
import random

from solrace import Game
from tests.lines import winning_line
from tests.raw import Raw, only
from tests.serving import play, serving
from tests.trials.tools import NO_RATE_LIMITS


def progress_heard(raw, boards):
    rows = [row for update in only(raw.stream, "update") for row in (update[1:2] or [[]])[0]]
    latest = {board: progress for board, _, progress, *_ in rows}
    return [latest.get(board, 0) for board in boards]


async def test_racers_know_after_each_tick_what_a_watcher_is_told_plainly(tmp_path):
    async with serving(tmp_path, NO_RATE_LIMITS) as venue:
        server, rng = venue.server, random.Random(1)
        server.clock.stopped = 0
        *racers, watcher = [await Raw.connect(venue, name) for name in ("a", "b", "c", "eve")]
        settings = {"games": ["freecell"], "seed": "ms-1", "any_deal": True, "watch": "sealed"}
        code = (await racers[0].say("open", settings=settings))[0]["code"]
        for raw in *racers[1:], watcher:
            await raw.say("watch" if raw is watcher else "join", code=code)
        await racers[0].say("start")
        games = [Game.deal("freecell", "ms-1") for _ in racers]
        while max(game.moves for game in games) < len(winning_line()) - 3:
            for _ in range(3):
                n = rng.randrange(3)
                games[n].play(move := winning_line()[games[n].moves])
                server.clock.stopped += rng.choice([1, 20])
                await racers[n].step(games[n].moves, move)
            server.clock.stopped += 100
            server.commits.deliver()
            await watcher.sync()
            assert progress_heard(watcher, range(3)) == [game.progress for game in games]
            for n, racer in enumerate(racers):
                await racer.sync()
                rivals = sorted({0, 1, 2} - {n})
                assert progress_heard(racer, rivals) == progress_heard(watcher, rivals)


async def test_every_watcher_of_a_crowd_is_served_without_further_news(tmp_path):
    async with serving(tmp_path, {"connections_per_address": 300}) as venue:
        (ann,) = await venue.race("ann", watch="live")
        watchers = [await venue.watcher(ann) for _ in range(210)]
        await ann.until(lambda: ann.lobby.watching == len(watchers))
        await play(ann, ["t1-c"])
        async with asyncio.timeout(20):
            for watcher in watchers:
                await watcher.until(lambda w=watcher: w.race.standings[0].moves == 1)
