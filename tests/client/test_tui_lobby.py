"""What a host does before a race."""

import asyncio

import pytest

from solrace import protocol as p
from solrace_client.session import Session
from tests.client.tui_tools import MS_1, choose_row
from tests.terminal import (
    ENTER,
    RIGHT,
    TAB,
)


async def test_a_host_picks_teams_chats_kicks_and_changes_the_options(venue, client):
    ann = await client("ann", "host", *MS_1, "--teams", "2")
    code = await ann.code()
    bob, eve = await client("bob", "join", code), await client("eve", "join", code)
    await ann.sees("3 racers")
    await bob.sees("3 racers")
    await eve.sees("3 racers")
    mate, rival = (bob, eve) if "bob  T1" in bob.text else (eve, bob)
    ann.press("/", TAB, "Our Plan", ENTER, "/", TAB, "good luck", ENTER)
    await mate.sees("ann (team): Our Plan", "ann: good luck")
    await rival.sees("ann: good luck")
    assert "Our Plan" not in rival.text
    ann.press("t")
    await bob.finds(r"ann +T2")
    ann.press("o")
    await choose_row(ann, "Undo")
    ann.press(RIGHT, ENTER)
    await bob.sees("No undo")
    ann.press("k")
    await ann.sees("x remove")
    ann.click("eve")
    ann.press("x")
    with pytest.raises(ConnectionError, match="removed"):
        await eve.task
    assert eve.restored


async def test_a_kicked_bots_level_can_be_added_again(client):
    ann = await client("ann", "host", *MS_1, "--bots", "1", "--level", "rookie")
    await ann.sees("Rookie (bot)")
    ann.press("k", "x", "q")
    await ann.sees("1 racer,")
    ann.press("b", ENTER)
    await ann.sees("Rookie (bot)")


async def test_a_bot_that_has_lost_its_connection_is_not_seated(venue, client):
    ann = await client("ann", "host", *MS_1)
    async with Session(venue.url, "Rookie", "x" * 16, bot=True) as bot:
        await bot.enter(p.Join(await ann.code()))
    await ann.sees("away")
    ann.press("s")
    await ann.sees("0 moves")
    assert "Rookie" not in ann.text


async def test_the_host_may_take_an_unproven_deal_when_none_comes(venue, client, monkeypatch):
    monkeypatch.setattr("solrace_server.logic.room.PROOF_WAIT", 0)
    monkeypatch.setattr(venue.server.dealer, "take", lambda kind: None)
    monkeypatch.setattr(venue.server.dealer, "find", lambda *_: asyncio.Future())
    ann = await client("ann", "host", "golf")
    await ann.sees("No deal is proven yet", "u start unproven")
    ann.press("s")
    await ann.sees("u takes an unproven one")
    ann.press("u")
    await ann.sees("0 moves")
    bob = await client("bob", "quick", "golf")
    await (await venue.connect("eve")).enter(p.Quick("golf"))
    await bob.sees("Still proving a deal")
    assert "unproven" not in bob.text
