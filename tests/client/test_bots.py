"""A bot in its own process, on a real server."""

import asyncio
import re
import sys
from pathlib import Path

from solrace import protocol as p
from tests.serving import start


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
