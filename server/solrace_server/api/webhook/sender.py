"""Sends what is in the outbox, at the pace that each service allows. No room waits for it."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from msgspec import json

from solrace.errors import BadInput
from solrace_server.api.admin.channel import Action, Order
from solrace_server.api.seasons import find_season
from solrace_server.api.webhook.forms import payload
from solrace_server.config import Config
from solrace_server.logic.posts import FixtureEvent, Post, fixture_post, verdict_post
from solrace_server.net.http_client import NoReply, Reply, post_json
from solrace_server.rooms.announcer import OutboxChanged
from solrace_server.rooms.services import Services
from solrace_server.store.database import StoreError
from solrace_server.store.outbox import Claim

log = logging.getLogger(__name__)

# In seconds.
TIMEOUT = 10.0
GAP = 1.0
"""Between posts to one webhook, which is Slack's limit. Each failure doubles it."""
_LONGEST_RETRY = 600
_LONGEST_WAIT = 3600
"""Also the wait for an address that is wrong: Discord blocks those who keep trying one."""
_LONGEST_SLEEP = 60
"""While a post waits, since the wall clock can jump."""


class _Outcome(NamedTuple):
    done: bool
    wait: float
    trouble: str = ""


_NOTHING_TO_SEND = _Outcome(done=True, wait=0)


class WebhookSender:
    def __init__(self, config: Config, services: Services) -> None:
        self._config, self._services, self._outbox = config, services, services.stores.outbox
        self._woken = asyncio.Event()
        self.actions: dict[str, Action] = {"webhook": self._test}
        services.notices.on(OutboxChanged, lambda notice: self._woken.set())

    async def run(self) -> None:
        while True:
            self._woken.clear()
            try:
                seconds = await self._start_due_posts()
            except StoreError as error:
                log.error("cannot read the webhook's outbox (%s); retrying", error)
                seconds = 5
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._woken.wait()

    async def _start_due_posts(self) -> float | None:
        """Gives the time until the next one. With none, only a notice wakes the sender."""
        if await self._outbox.is_empty():
            return None
        utc, url = self._services.clock.utc, self._config.webhook
        while isinstance(found := await self._outbox.claim(url, utc()), Claim):
            self._services.tasks.spawn(self._deliver(found))
        return min((found - utc()).total_seconds(), _LONGEST_SLEEP) if found else None

    async def _deliver(self, claim: Claim) -> None:
        """If the store fails, the claim runs out and the post is tried again."""
        try:
            post = await self._write(claim)
            outcome = await _send(claim.url, post, claim.tries) if post else _NOTHING_TO_SEND
            done, wait, trouble = outcome
            if trouble:
                which = repr(claim.season.name) if claim.season else "this server"
                then = "the post is dropped" if done else f"trying again in {wait:.0f} s"
                log.warning("the webhook of %s: %s; %s", which, trouble, then)
            until = self._services.clock.utc() + timedelta(seconds=wait)
            await self._outbox.release(claim, done, until)
        except StoreError as error:
            log.error("cannot use the webhook's outbox (%s)", error)
        self._woken.set()

    async def _write(self, claim: Claim) -> Post | None:
        season, url = claim.season.name if claim.season else "", self._config.public_url
        if isinstance(claim.event, FixtureEvent):
            return fixture_post(claim.event, season, url)
        report = await self._outbox.report(claim.event.id, claim.season)
        return verdict_post(claim.event.id, report, season, url) if report else None

    async def _test(self, order: Order) -> str:
        url = self._config.webhook
        if order.subject:
            url = (await find_season(self._services.stores.seasons, order.subject)).webhook or url
        if not url:
            raise BadInput("No webhook is set; use the setting 'webhook', or a season's --webhook")
        outcome = await _send(url, [["Solrace will post fixtures and verdicts here."]], tries=0)
        if outcome.trouble:
            raise BadInput(f"The webhook did not take the post: {outcome.trouble}")
        return "The webhook took a test post"


async def _send(url: str, post: Post, tries: int) -> _Outcome:
    retry = min(GAP * 2 ** min(tries + 1, 20), _LONGEST_RETRY)
    try:
        reply = await post_json(url, json.encode(payload(url, post)), TIMEOUT)
    except NoReply as error:
        return _Outcome(False, retry, str(error))
    status = reply.status
    if 200 <= status < 300:
        used_up = reply.headers.get("X-RateLimit-Remaining") == "0"
        return _Outcome(True, _seconds(reply, "X-RateLimit-Reset-After", GAP) if used_up else GAP)
    if status in (408, 429) or status >= 500:
        trouble = "it asks us to slow down" if status == 429 else "it is failing"
        return _Outcome(False, _seconds(reply, "Retry-After", retry), f"{trouble} (HTTP {status})")
    if status in (400, 413, 422):
        return _Outcome(True, GAP, f"it refused what we sent (HTTP {status})")
    return _Outcome(False, _LONGEST_WAIT, f"its address is wrong or was revoked (HTTP {status})")


def _seconds(reply: Reply, header: str, otherwise: float) -> float:
    try:
        return min(max(GAP, float(reply.headers.get(header, ""))), _LONGEST_WAIT)
    except (TypeError, ValueError):
        return otherwise
