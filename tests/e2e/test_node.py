"""The protocol from outside Python: its page, and Node's `ws` as a second opinion."""

import asyncio
import json
import os
import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path
from typing import get_args

import pytest
from msgspec import inspect, to_builtins

from solrace import protocol as p
from tests.serving import reach, serving, start

ROOT = Path(__file__).parents[2]
SCRIPTS = ROOT / "tests" / "node"


@asynccontextmanager
async def node(script, *arguments):
    if not (shutil.which("node") and (SCRIPTS / "node_modules" / "ws").is_dir()):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs node, and then: npm install --prefix tests/node")
    process = await asyncio.create_subprocess_exec(
        "node", SCRIPTS / script, *arguments, stdout=asyncio.subprocess.PIPE
    )
    try:
        async with asyncio.timeout(60):
            yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def output(process):
    printed, _ = await process.communicate()
    assert process.returncode == 0
    return printed.decode().strip()


async def test_a_node_script_joins_and_wins(venue):
    (ann,) = await venue.lobby("ann", games=("clock",), any_deal=False)
    async with node("racer.js", venue.url, ann.lobby.code) as racer:
        await ann.until(lambda: len(ann.lobby.racers) == 2)
        await start(ann)
        await ann.until(lambda: ann.race.standings[1].outcome != "playing")
        ann.send(p.GiveUp())
        assert await output(racer) == "won in 52 moves, place 1"
    await reach("results", ann)
    assert ann.lobby.champions == ["Node (bot)"]


async def test_our_websocket_layer_agrees_with_ws(tmp_path):
    async with (
        serving(tmp_path, {"ping_seconds": 2}) as venue,
        node("framing.js", venue.url) as trials,
    ):
        seen = json.loads(await output(trials))
    assert seen == {
        "fragments": ["Zoë ♠", "races"],
        "pong": "are you there",
        "answering_pings": True,
        "ignoring_pings": [1006, ""],
        "we_close": [1001, "bedtime"],
        "server_closes": [4000, "The server speaks protocol 1 and you speak 0; upgrade Solrace"],
        "largest": "welcome",
        "oversized": 1009,
        "oversized_in_fragments": 1009,
    }


def reachable(kind, found):
    """Gathers every map, array and set of words that a message of this type can hold."""
    if isinstance(kind, inspect.StructType | inspect.NamedTupleType):
        name = getattr(kind, "tag", None) or kind.cls.__name__
        if name in found:
            return found
        found[name] = kind
        parts = [field.type for field in kind.fields]
    elif isinstance(kind, inspect.LiteralType):
        found[kind.values], parts = kind, []
    else:
        parts = [getattr(kind, "item_type", None), getattr(kind, "type", None)]
        parts += [*getattr(kind, "types", ()), *getattr(kind, "item_types", ())]
    for part in filter(None, parts):
        reachable(part, found)
    return found


def test_the_protocol_page_has_every_message_field_default_and_word():
    page = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \|([^|]*)\|.*\|$", page))
    assert f"Version {p.VERSION}." in page
    assert all(f"`{name}`" in page for name in p.SERVER_CODECS)

    found = {}
    for message in get_args(p.ClientMessage):
        reachable(inspect.type_info(message), found)
    sent = set(found)
    for message in get_args(p.ServerMessage):
        reachable(inspect.type_info(message), found)

    for name, kind in found.items():
        if isinstance(kind, inspect.LiteralType):
            assert [word for word in name if f"`{word}`" not in page] == []
            continue
        listed = dict(re.findall(r"`(\w+)=?([^`]*)`", rows.pop(name)))
        assert list(listed) == [field.name for field in kind.fields], name
        if name in sent or isinstance(kind, inspect.NamedTupleType):
            for field in kind.fields:
                if not field.required and field.name != "settings":
                    default = json.dumps(to_builtins(field.default))
                    assert listed[field.name] == default, (name, field.name)
    assert not rows, "the page lists messages that do not exist"
