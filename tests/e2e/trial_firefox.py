"""The main flows in Firefox, behind Caddy with TLS.

Too slow for the suite: run `pytest tests/e2e/trial_firefox.py`. It needs `firefox-esr`.
"""

import asyncio
import itertools
import json
import os
import subprocess

import pytest
from websockets.asyncio.client import connect

from solrace import Game
from solrace import protocol as p
from solrace.assist import finishing_line
from tests.e2e.outside import program
from tests.e2e.test_browser_moves import keys_for
from tests.e2e.test_deploy import caddy  # noqa: F401
from tests.e2e.touch import POINT_OF, pointing
from tests.lines import winning_line

ENTER = "\ue007"
OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
MIDDLE_OF = """([selector, text]) => {
    const found = [...document.querySelectorAll(selector)]
        .findLast((each) => each.checkVisibility() && each.textContent.includes(text));
    found?.scrollIntoView({ block: "nearest" });
    const box = found?.getBoundingClientRect();
    return box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}"""


class Firefox:
    """Just enough WebDriver BiDi. Playwright needs commands that Debian's Firefox lacks."""

    def __init__(self, connection):
        self._connection, self._ids, self.errors = connection, itertools.count(), []

    async def call(self, method, **params):
        await self._connection.send(
            json.dumps({"id": next(self._ids), "method": method, "params": params})
        )
        while (message := json.loads(await self._connection.recv()))["type"] == "event":
            self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    async def start(self):
        await self.call("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self.tab = (await self.call("browsingContext.create", type="tab"))["context"]
        await self.call("session.subscribe", events=["log.entryAdded"], contexts=[self.tab])

    async def go(self, url):
        await self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    async def until(self, function, argument=None):
        """The function's first true result. It fails for a moment while a page loads."""
        expression = f"JSON.stringify(({function})({json.dumps(argument)}) ?? null)"
        target = {"context": self.tab}
        async with asyncio.timeout(15):
            while True:
                answer = await self.call(
                    "script.evaluate", expression=expression, target=target, awaitPromise=False
                )
                if "result" in answer and (value := json.loads(answer["result"]["value"])):
                    return value
                await asyncio.sleep(0.03)

    async def sees(self, selector, text=""):
        return await self.until(MIDDLE_OF, [selector, text])

    async def click(self, selector, text=""):
        await self.stroke(await self.sees(selector, text))

    async def stroke(self, *points):
        first, *rest = (
            {"type": "pointerMove", "x": round(at["x"]), "y": round(at["y"])} for at in points
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        await self._perform("pointer", [first, down, *rest, up])

    async def type(self, keys):
        presses = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        await self._perform("key", presses)

    async def _perform(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        await self.call("input.performActions", context=self.tab, actions=[source])


@pytest.fixture
async def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in OFFLINE.items())
    )
    process = await asyncio.create_subprocess_exec(
        *(program("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port=0"),
        env=os.environ | {"HOME": str(tmp_path)},
        stderr=subprocess.PIPE,
    )
    try:
        await process.stderr.readuntil(b"BiDi listening on ")
        url = (await process.stderr.readline()).decode().strip()
        async with connect(f"{url}/session", proxy=None) as connection:
            browser = Firefox(connection)
            await browser.start()
            yield browser
    finally:
        process.terminate()
        await process.wait()


async def test_hosting_racing_a_reload_a_replay_and_a_rematch(caddy, firefox):  # noqa: F811
    await firefox.go(f"https://127.0.0.1:{caddy.port}/")
    await firefox.sees("button", "Host a race")
    await firefox.until("() => document.querySelector('.hero select').value = 'freecell'")
    await firefox.click("button", "Host a race")
    await firefox.click("dialog input")
    await firefox.type(f"Pat{ENTER}")
    await firefox.until("() => document.querySelector('.qr').naturalWidth")
    address, ann = await firefox.until("() => location.href"), await caddy.connect("ann")
    await ann.enter(p.Join(address.rpartition("/")[2]))
    await firefox.click("button", "Options")
    await firefox.click("[name=seed]")
    await firefox.type(f"ms-1{ENTER}")
    await firefox.sees(".lobby", "chosen deal")
    await firefox.until("() => !document.querySelector('dialog')")
    await firefox.click("button", "Start")

    game = Game.deal("freecell", "ms-1")
    for count, text in enumerate(winning_line()):
        move = game.rules.check(game.now, game.rules.notation.parse(text))
        if count == 10:
            await firefox.go(address)
        if count <= 10:
            await firefox.sees(".standing:has(.detail)", f"{count} move")
            await firefox.sees(".felt .card")
            await firefox.until("() => !document.getAnimations().length")
            spots = pointing(game.rules, game.now, move)
            await firefox.stroke(*[await firefox.until(POINT_OF, spot) for spot in spots])
        else:
            await firefox.type(keys_for(game.rules, game.now, move))
        game.play(text)
        if finishing_line(game.rules, game.now, False):
            break
    await ann.until(lambda: ann.race.standings[0].outcome == "won")
    ann.send(p.GiveUp())
    await firefox.sees(".results h2", "Pat wins")
    await firefox.type(f"/well played{ENTER}")
    await ann.until(lambda: ann.chat)
    await firefox.click("a", "Replay")
    await firefox.sees(".timeline")

    await firefox.go(address)
    await firefox.click("button", "Rematch")
    ann.send(p.Ready())
    await firefox.sees(".felt .card")
    assert firefox.errors == []
