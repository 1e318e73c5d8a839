"""One client: each of its messages goes to its handler, in the order in which they came."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from msgspec.structs import replace
from websockets.frames import CloseCode

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.protocol import Rejected
from solrace.text import clean_code, printable
from solrace_server.api.challenges import MOST_RECORD_CHARACTERS
from solrace_server.api.context import SessionContext
from solrace_server.api.handshake import Handshake
from solrace_server.net.connection import Connection
from solrace_server.net.fair_reads import SMALL_READ
from solrace_server.rooms.directory import place_tag
from solrace_server.store.database import StoreError

log = logging.getLogger(__name__)

Job = Coroutine[Any, Any, None]
_MOST_EARLY = 500


class Session(Handshake):
    __slots__ = ("_early", "_last_task", "_upload")

    def __init__(self, context: SessionContext) -> None:
        super().__init__(context)
        self._upload = ""
        self._last_task: asyncio.Task[None] | None = None
        self._early: asyncio.Queue[bytes] | None = None
        """Messages that wait for the answer to an earlier one, or go to another server."""

    def data_received(self, data: bytes) -> None:
        if len(data) > SMALL_READ:
            return self._context.reads.add(self, data)
        return Connection.data_received(self, data)

    def on_message(self, payload: bytes) -> None:
        if self.closing:
            return None
        if self._early is not None:
            if self._early.qsize() >= _MOST_EARLY:
                self.close(CloseCode.POLICY_VIOLATION, "Too many messages ahead of their answers")
            return self._early.put_nowait(payload)
        try:
            message = self._decode(payload)
        except p.UNREADABLE as error:
            return self._unreadable(error)
        context = self._context
        runner = context.rooms.holding(self)
        try:
            if isinstance(message, p.Step):
                if not (runner and (feed := runner.audience.feed)):
                    raise Rejected("not_allowed", "No race is under way")
                if feed.step(self, message, context.clock.now()):
                    runner.settle()
            else:
                self._handle(message)
        except (BadInput, StoreError) as error:
            self._refuse(error, "step" if isinstance(message, p.Step) else message.tag())
        except Exception:
            if runner:
                return runner.fail()
            log.exception("a connection from %s is closed after an error", self.address)
            self.dismiss(CloseCode.INTERNAL_ERROR, "The server hit an error")

    def _handle(self, message: p.Message) -> None:
        context = self._context
        if not self.key:
            self._greet(message)
        elif isinstance(message, p.Hello):
            raise Rejected("bad_request", "You have said hello already")
        elif isinstance(message, p.Ping):
            self.send(p.Pong())
        elif isinstance(message, p.Leave):
            context.rooms.leave(self, for_good=True)
            self.send(p.Left("You left the room"))
        elif isinstance(message, p.Entry):
            self._run_first(message, self._enter(message))
        elif isinstance(message, p.Challenge):
            self._challenge(message)
        elif isinstance(message, p.Configure) and self._names_a_new_season(message):
            self._run_first(message, self._configure_season(message))
        elif isinstance(message, p.GetRaces):
            context.limits.queries.spend(self.address)
            self._run_first(message, context.look_ups.list_public_rooms(self))
        elif isinstance(message, p.OwnDataRequest):
            self._run(message, context.own_data.answer(self, message))
        elif isinstance(message, p.DeviceRequest):
            self._run(message, context.devices.answer(self, message))
        elif isinstance(message, p.Query):
            self._run(message, context.look_ups.answer(self, message))
        elif not (runner := context.rooms.holding(self)):
            raise Rejected("not_allowed", "You are not in a room")
        elif isinstance(message, p.Say):
            context.requests.say(self, runner, message)
        elif isinstance(message, p.Command):
            context.requests.command(self, runner, message)

    def _names_a_new_season(self, message: p.Configure) -> bool:
        """A room keeps its season through other changes, whichever of its hosts makes them."""
        runner, season = self._context.rooms.holding(self), message.settings.season
        return runner is not None and season not in (None, "", runner.room.settings.season)

    async def _configure_season(self, message: p.Configure) -> None:
        settings = await self._context.seasons.allowed(self, message.settings)
        if not (runner := self._context.rooms.holding(self)):
            raise Rejected("not_allowed", "You are not in a room")
        self._context.requests.command(self, runner, p.Configure(settings))

    def _greet(self, message: p.Message) -> None:
        if not isinstance(message, p.Hello):
            raise Rejected("bad_request", "Say hello first")
        self._run_first(message, self._welcome(message))

    async def _welcome(self, hello: p.Hello) -> None:
        context = self._context
        await context.names.identify(self, hello)
        self.thin = hello.thin
        elsewhere = await context.rooms.elsewhere(place_tag(self.key, self.token))
        here = [runner.room.code for runner in context.rooms.places_of(self)]
        codes = sorted({*here, *(room.code for room in elsewhere)})
        if self._route:
            self._route.hello, self._route.seats = hello, codes
        opens_rooms = context.names.owner in (b"", self.token)
        welcome = p.Welcome(self.player.name, codes, context.config.ssh_command, opens_rooms)
        welcome.device = self.device if self.token else ""
        welcome.members_only = context.names.members_only
        welcome.public_url = context.config.public_url
        welcome.announcement = context.announcements.latest()
        self.send(welcome)
        context.keepalive.start(self)

    async def _enter(self, entry: p.Entry) -> None:
        context = self._context
        if self._route and not context.rooms.holding(self):
            assert self._early
            if await self._route.send_on(entry, self._early):
                return
        if isinstance(entry, p.Daily):
            self._run(entry, context.daily.enter(self, entry.game))
        elif isinstance(entry, p.Practice):
            self._run(entry, context.practice.enter(self, entry))
        elif isinstance(entry, p.Join) and not context.rooms.with_code(clean_code(entry.code)):
            self._run(entry, context.challenges.enter(self, entry.code))
        elif isinstance(entry, p.Open) and entry.settings.season:
            settings = await context.seasons.allowed(self, entry.settings)
            if self.open and not self.closing:
                await context.requests.enter(self, replace(entry, settings=settings))
        else:
            await context.requests.enter(self, entry)

    def _challenge(self, message: p.Challenge) -> None:
        record = (self._upload + message.record)[: MOST_RECORD_CHARACTERS + 1]
        self._upload = record if message.more and self.token else ""
        if message.more:
            return
        if len(record) > MOST_RECORD_CHARACTERS:
            raise Rejected(
                "limit", f"A record sent in is at most {MOST_RECORD_CHARACTERS:,} characters"
            )
        self._run(message, self._context.challenges.create(self, message.id, record))

    def _run(self, message: p.Message, job: Job) -> None:
        """Do something that takes a while, after whatever this client asked for before."""
        try:
            self._context.limits.queries.spend(self.address)
        except Rejected:
            job.close()
            raise
        self._last_task = self._context.tasks.spawn(self._in_turn(self._last_task, message, job))

    def _run_first(self, message: p.Message, job: Job) -> None:
        """Do something that takes a moment, before anything that this client asks for next."""

        async def then_the_rest() -> None:
            await self._in_turn(None, message, job)
            self._early = None
            while self.open and not early.empty():
                self.on_message(early.get_nowait())

        self._early = early = asyncio.Queue[bytes]()
        self._context.tasks.spawn(then_the_rest())

    async def _in_turn(
        self, earlier: asyncio.Task[None] | None, message: p.Message, job: Job
    ) -> None:
        try:
            if earlier:
                await earlier
            if self.open:
                await job
        except (BadInput, StoreError) as error:
            self._refuse(error, message.tag())
        except Exception:
            log.exception("could not answer %s", message.tag())
            self._refuse(Rejected("unavailable", "The server hit an error"), message.tag())
        finally:
            job.close()

    def _refuse(self, error: Exception, about: str) -> None:
        if isinstance(error, StoreError):
            log.error("the store failed on %s (%s)", about, error)
            error = Rejected("unavailable", "The server cannot use its storage; try again later")
        refusal = error if isinstance(error, Rejected) else Rejected("bad_request", str(error))
        self.send(p.Problem(refusal.code, str(error), about, refusal.retry))
        if not self.key:
            final = refusal.code not in ("limit", "unavailable")
            self.dismiss(p.FINAL_CLOSE if final else CloseCode.TRY_AGAIN_LATER, str(error))

    def _unreadable(self, error: Exception) -> None:
        why = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        hint = "" if self.key else f"; this server speaks protocol {p.VERSION}"
        self._refuse(BadInput(f"Unreadable message: {printable(why)}{hint}"), "")

    # The connection.

    @property
    def is_relayed(self) -> bool:
        return bool(self._route and self._route.relay)

    def on_ping(self, ms: int) -> None:
        # Jitter is not news.
        if abs(ms - self.ping) > max(15, self.ping // 3) or not self.ping:
            self.ping = max(ms, 1)
            runner = self._context.rooms.holding(self)
            if runner and self not in runner.audience.watchers:
                runner.audience.lobby_changed()

    def on_echo(self, tag: bytes) -> None:
        if self._route and self._route.relay:
            self._route.relay.on_echo(tag)
        elif (runner := self._context.rooms.holding(self)) and runner.audience.feed:
            runner.audience.feed.on_echo(self, tag, self._context.clock.now())

    def on_gone(self) -> None:
        self._context.rooms.leave(self, for_good=False)
        if self._route and self._route.relay:
            self._route.relay.close()
