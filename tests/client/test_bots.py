"""Bots in their own processes, on a real server."""

import asyncio
import re
import sys
from pathlib import Path

from solrace import protocol as p
from solrace_client.bots.crew import Crew
from tests.serving import reach, start


async def test_the_documented_bot_races(venue, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "bots.md").read_text(encoding="utf-8")
    (tmp_path / "greedy.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    (ann,) = await venue.lobby("ann", games=("golf",))
    target = f"127.0.0.1:{venue.port}/{ann.lobby.code}"
    bot = await asyncio.create_subprocess_exec(sys.executable, tmp_path / "greedy.py", target)
    await ann.until(lambda: len(ann.lobby.racers) == 2)
    await start(ann)
    greedy = ann.race.standings[1]
    await ann.until(lambda: greedy.outcome != "playing")
    assert greedy.label == "Greedy (bot)"
    assert greedy.moves > 16
    ann.send(p.Kick("greedy"))
    assert await bot.wait() == 0


async def test_a_crew_takes_free_names_plays_and_leaves(venue):
    (ann,) = await venue.lobby("ann", games=("clock",))
    await venue.connect("Expert")
    async with Crew(venue.url) as crew:
        await crew.send(ann.lobby.code, ["expert", "expert"])
        await ann.until(lambda: len(ann.lobby.racers) == 3)
        labels = sorted(racer.label for racer in ann.lobby.racers)
        assert labels == ["Expert 2 (bot)", "Expert 3 (bot)", "ann"]
        ann.send(p.Ready())
        await reach("running", ann)
        await ann.until(lambda: all(standing.moves for standing in ann.race.standings[1:]))
    await ann.until(lambda: len(ann.lobby.racers) == 1)
