"""The webhook, against a stand-in for Discord and Slack that refuses, stalls and rate-limits."""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from solrace import BadInput
from solrace import protocol as p
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace_server.api.webhook import sender
from solrace_server.api.webhook.forms import payload
from solrace_server.clock import Clock
from solrace_server.logic.posts import VerdictReport, verdict_post
from solrace_server.rooms.announcer import OutboxChanged
from solrace_server.store.outbox import CLAIM, Outbox
from tests.club import GOLF, chat_service, operator, play_night, play_round, stored
from tests.serving import serving

SITE = "https://race.example.com"


@pytest.fixture
async def chat(monkeypatch):
    monkeypatch.setattr(sender, "GAP", 0.005)
    async with chat_service() as service:
        yield service


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves the wall clock, and wakes a server as its own timers would within a minute."""
    ahead = timedelta()
    monkeypatch.setattr(Clock, "utc", lambda _: datetime.now(UTC) + ahead)

    async def skip(venue, span):
        nonlocal ahead
        ahead += span
        if venue:
            await venue.server._notices.post(OutboxChanged())

    return skip


async def drained(venue):
    await stored(venue)
    while not await venue.server.stores.outbox.is_empty():
        await asyncio.sleep(0.002)


@pytest.mark.both_databases
async def test_a_fixture_is_posted_from_its_making_to_its_end(tmp_path, chat, skip_ahead):
    async with serving(tmp_path, public_url=SITE) as venue:
        await operator(venue, "season add", "Cup 2", webhook=chat.discord)
        first = (datetime.now(UTC) + timedelta(days=1)).replace(second=0, microsecond=0)
        later = first + timedelta(hours=1)
        dates = [Schedule(f"{each:%Y-%m-%dT%H:%M}", every=7) for each in (first, later)]
        ann = await venue.connect("ann")
        code = (await ann.enter(p.Open(Settings(**GOLF, season="cup 2"), dates[0]))).code
        seconds = int(first.timestamp())
        assert (await chat.post(1)).text == (
            f"New fixture · Cup 2: Golf\n<t:{seconds}:F> (<t:{seconds}:R>), and every week after "
            f"that\nJoin: <{SITE}/{code}>"
        )
        ann.send(p.Reschedule(dates[1]))
        assert f"moved · Cup 2: Golf\n<t:{seconds + 3600}:F>" in (await chat.post(2)).text
        while await venue.server.stores.outbox.run(_waiting) > 1:
            await asyncio.sleep(0.002)
    async with serving(tmp_path, public_url=SITE) as venue:
        await skip_ahead(venue, later - datetime.now(UTC) - timedelta(minutes=14))
        assert f"Starting soon · Cup 2: Golf\n<t:{seconds + 3600}:F>" in (await chat.post(3)).text
        ann, bob = [await venue.connect(name) for name in ("ann", "bob")]
        for session in ann, bob:
            await session.enter(p.Join(code))
        await play_round(venue, bob, ann)
        assert (await chat.post(4)).text == (
            "Cup 2, night 1: bob wins at 2 of 35\n1. bob · 2. ann\n"
            f"The season so far: 1. bob (1) · 2. ann (0)\n<{SITE}/season/Cup%202>"
        )
        await skip_ahead(venue, timedelta(hours=1))
        for session in ann, bob:
            await session.leave()
        assert (await chat.post(5)).text.startswith("Next fixture")
        await operator(venue, "end", code)
        assert (await chat.post(6)).text == "Cancelled · Cup 2: Golf\nAll of its dates, every week"
        await drained(venue)
    assert len(chat.tries) == 6


def _waiting(db):
    return db.one("SELECT count(*) FROM outbox WHERE waiting = 1")[0]


@pytest.mark.both_databases
async def test_posts_keep_their_order_and_the_pace_through_every_failure(
    tmp_path, chat, monkeypatch, caplog
):
    caplog.set_level("DEBUG", "solrace_server")
    monkeypatch.setattr(sender, "TIMEOUT", 0.2)
    used_up = "200 X-RateLimit-Remaining: 0; X-RateLimit-Reset-After: 0.15"
    chat.script = ["stall", "hang up", "503", "429 Retry-After: 0.25", used_up, "400"]
    async with serving(tmp_path, webhook=chat.slack) as venue:
        await play_night(venue, "secret", "bob")
        for winner in "ann", "refused", "cat":
            await play_night(venue, winner, "bob", public=True)
        await chat.post(2)
        await drained(venue)
    winners = [each.text.split()[0] for each in chat.tries]
    assert winners == ["ann", "ann", "ann", "ann", "ann", "refused", "cat"]
    waits = [after.at - before.at for before, after in pairwise(chat.tries)]
    assert all(
        wait > least - 0.002
        for wait, least in zip(waits, [0, 0.02, 0.04, 0.25, 0.15, 0], strict=True)
    )
    assert caplog.text.count("the webhook of this server") == 5 and "SECRET" not in caplog.text


async def test_a_stalled_post_holds_up_nothing_and_survives_a_restart(tmp_path, chat, skip_ahead):
    chat.script = ["stall"]
    async with serving(tmp_path, webhook=chat.discord) as venue:
        await operator(venue, "season add", "cup", webhook=chat.slack)
        await play_night(venue, "ann", "bob", public=True)
        await chat.until(lambda: chat.tries)
        await play_night(venue, "cat", "bob", season="cup")
        assert (await chat.post(1)).path.startswith("/services/")
        while await venue.server.stores.outbox.run(_waiting) > 1:
            await asyncio.sleep(0.002)
        await operator(venue, "ban", "ann")
    await skip_ahead(None, CLAIM)
    async with serving(tmp_path, webhook=chat.discord) as venue:
        assert (await chat.post(2)).text == "The winner is not shown"
        await drained(venue)
    assert len(chat.tries) == 3


async def test_a_revoked_address_is_left_alone_until_the_operator_gives_another(venue, chat):
    chat.script = ["404", "404"]
    await operator(venue, "season add", "cup", webhook=chat.discord)
    with pytest.raises(BadInput, match=r"wrong or was revoked \(HTTP 404\)$"):
        await operator(venue, "webhook", "cup")
    for winner in "ann", "cat":
        await play_night(venue, winner, "bob", season="cup")
    await chat.until(lambda: len(chat.tries) == 2)
    await operator(venue, "season set", "cup", webhook=chat.slack)
    await drained(venue)
    assert [each.path[:4] for each in chat.tries] == ["/api", "/api", "/ser", "/ser"]
    assert "SECRET" not in repr([await operator(venue, each) for each in ("season list", "audit")])


async def test_several_servers_post_once_and_all_hear_the_operator(
    tmp_path, chat, postgres, monkeypatch
):
    monkeypatch.setattr("tests.serving.postgres", postgres)
    async with (
        serving(tmp_path, webhook=chat.slack) as one,
        serving(tmp_path, webhook=chat.slack) as other,
    ):
        for venue, winner in (one, "ann"), (other, "cat"):
            await play_night(venue, winner, "bob", public=True)
        await drained(one)
        assert [each.text.split()[0] for each in chat.tries] == ["ann", "cat"]
        [host] = await one.lobby("ann")
        relayed, idle = (
            await other.connect("bob", headers={"Via": "a gateway"}),
            await other.connect(),
        )
        await relayed.enter(p.Join(host.lobby.code))
        await operator(one, "say", "hello")
        for session in host, relayed, idle:
            await session.until(lambda session=session: session.chat)
            await session.ask(p.Ping(), p.Pong)
            assert [chat.text for chat in session.chat] == ["hello"]


async def test_a_server_with_no_webhook_leaves_the_outbox_alone(tmp_path, monkeypatch):
    for method in "claim", "add_verdict", "cancel_fixture":
        monkeypatch.setattr(Outbox, method, lambda *_: pytest.fail("it used the outbox"))
    async with serving(tmp_path) as venue:
        await play_night(venue, "ann", "bob", public=True)
        assert await venue.server.stores.outbox.run(_waiting) == 0


NAMES = "@everyone", "<@123> <!channel>", "**a**_b_`c`||d||", "[x](http://a.io)", ":x: #all\\"


def test_names_never_become_mentions_links_or_markup():
    results = [p.NightResult(name, 1, 0, True) for name in NAMES]
    post = verdict_post("ID", VerdictReport("# a wins", results), "", "")

    discord = payload("https://discord.com/api/webhooks/1/a?thread_id=2", post)
    assert discord["allowed_mentions"] == {"parse": []}
    assert not re.search(r"[!-/:-@\[-`{-~]", re.sub(r"\\\W|\\_", "", discord["content"]))
    shown = re.sub(r"\\(.)", r"\1", discord["content"])

    slack = payload("https://hooks.slack.com/services/T/B/a", post)
    elements = slack["blocks"][0]["elements"][0]["elements"]
    assert "".join(each["text"] for each in elements if each["type"] == "text") == shown
    assert slack["mrkdwn"] is False and not re.search("[<>]", slack["text"])

    assert all(name in shown.replace("\u200b", "") for name in NAMES)
    assert not re.search(r"[@#]\w|://|\w\.[a-z]|:\w+:", shown + slack["text"])


def test_the_longest_post_fits_each_service():
    name = "@" * 20
    results, table = [p.NightResult(name, 1, 0, True)] * 64, [p.SeasonRow(1, name, 9.5, 1, 1)] * 99
    post = verdict_post("ID", VerdictReport(name * 64, results, 1, table), "😀" * 40, SITE)
    content = payload("https://discord.com/api/webhooks/1/a", post)["content"]
    assert "and 56 more" in content and len(content.encode("utf-16-le")) <= 2 * 2000
    assert len(payload("https://hooks.slack.com/a", post)["text"]) < 4000
