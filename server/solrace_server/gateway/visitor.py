"""One client, from its first byte to its last: the handshake, then each message to its place."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from solrace import protocol as p
from solrace.errors import BadInput
from solrace.protocol import Rejected
from solrace.text import clean_text, printable
from solrace_server import queries, reception, web
from solrace_server.gateway.doorman import household
from solrace_server.gateway.http import response
from solrace_server.gateway.link import PACKERS, Link
from solrace_server.gateway.turnstile import SMALL_READ
from solrace_server.hub import CANNOT_WRITE, Hub
from solrace_server.store.database import StoreError

log = logging.getLogger(__name__)


class Visitor(Link):
    __slots__ = ("_decode", "_errand", "_hub")

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub.config.limits, hub.courier)
        self._hub = hub
        self._errand: asyncio.Task[None] | None = None

    # Getting in.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        hub, most = self._hub, self.limits.connections
        try:
            if len(hub.links) >= most:
                raise Rejected("limit", f"The server is full at {most} (limits.connections)")
            hub.links.add(self)
            # Behind a proxy, we learn whom to count only from the request.
            if not hub.doorman.trusts(self._peer()):
                self._let_in(self._peer())
        except Rejected as refusal:
            self.turn_away(_refusal(refusal))

    def _peer(self) -> str:
        peer = self.transport.get_extra_info("peername")
        return str(peer[0]) if peer else "0.0.0.0"

    def _let_in(self, address: str) -> None:
        self._hub.doorman.let_in(household(address))
        self.address = household(address)

    def respond(self, request: Request, parser: ServerProtocol) -> Response:
        hub, headers = self._hub, request.headers
        try:
            if not self.address:
                self._let_in(hub.doorman.origin(self._peer(), headers.get_all("X-Forwarded-For")))
        except Rejected as refusal:
            return _refusal(refusal)
        if hub.courier.failed:
            return response(503, CANNOT_WRITE)
        if request.path == "/healthz":
            return response(200, "ok", headers={"X-Client-Address": self.address})
        if "Upgrade" not in headers:
            return web.page(request)
        for origin in headers.get_all("Origin"):
            own = [origin.partition("://")[2]] == headers.get_all("Host")
            if not (own or origin in hub.config.origins):
                return response(403, "Pages from other sites cannot connect here (origins)")
        accepted = parser.accept(request)
        if name := parser.subprotocol:
            self.pack, self._decode = PACKERS[name], p.SERVER_CODECS[name].decode
        return accepted

    # Messages.

    def data_received(self, data: bytes) -> None:
        if len(data) > SMALL_READ:
            return self._hub.turnstile.add(self, data)
        return Link.data_received(self, data)

    def on_message(self, payload: bytes) -> None:
        if self.farewell:
            return None
        try:
            message = self._decode(payload)
        except p.UNREADABLE as error:
            return self._unreadable(error)
        channel = self.channel
        try:
            if isinstance(message, p.Step):
                if not (channel and channel.feed):
                    raise Rejected("not_allowed", "No race is under way")
                if channel.feed.step(self, message, self._hub.clock.now()):
                    self._hub.settle(channel)
            else:
                self._handle(message)
        except (BadInput, StoreError) as error:
            self._refuse(error, "step" if isinstance(message, p.Step) else message.tag())
        except Exception:
            if channel:
                return self._hub.fail(channel)
            log.exception("a connection from %s is closed after an error", self.address)
            self.dismiss(CloseCode.INTERNAL_ERROR, "The server hit an error")

    def _handle(self, message: p.Message) -> None:
        hub = self._hub
        if not self.key:
            if not isinstance(message, p.Hello):
                raise Rejected("bad_request", "Say hello first")
            self.send(reception.greet(hub, self, message))
            self.keep_alive()
        elif isinstance(message, p.Hello):
            raise Rejected("bad_request", "You have said hello already")
        elif isinstance(message, p.Leave):
            reception.leave(hub, self, for_good=True)
            self.send(p.Left("You left the race"))
        elif isinstance(message, p.Daily):
            self._run(message, reception.enter_daily(hub, self, message.game))
        elif isinstance(message, p.Open | p.Join | p.Watch | p.Quick):
            reception.enter(hub, self, message)
        elif isinstance(message, p.GetRaces):
            hub.doorman.queries.spend(self.address)
            self.send(queries.public_races(hub))
        elif isinstance(message, p.Query):
            self._run(message, self._look_up(message))
        elif not self.channel:
            raise Rejected("not_allowed", "You are not in a race")
        elif isinstance(message, p.Say):
            most = self.limits.chat_length
            if text := clean_text(message.text, "A line of chat (limits.chat_length)", most):
                hub.doorman.chat.spend(self.key if self.token else self.address)
                self.channel.say(self, text, message.team)
        elif isinstance(message, p.Command):
            reception.command(hub, self, self.channel, message)

    async def _look_up(self, query: p.Query) -> None:
        self.post(await queries.answer(self._hub, self, query))

    def _run(self, message: p.Message, job: Coroutine[Any, Any, None]) -> None:
        """Do something that takes a while, after whatever this client asked for before."""

        async def errand(earlier: asyncio.Task[None] | None) -> None:
            try:
                if earlier:
                    await earlier
                if self.open:
                    await job
            except (BadInput, StoreError) as error:
                self._refuse(error, message.tag())
            except Exception:
                log.exception("could not answer %s", message.tag())
                self.send(p.Problem("unavailable", "The server hit an error", message.tag()))
            finally:
                job.close()

        try:
            self._hub.doorman.queries.spend(self.address)
        except Rejected:
            job.close()
            raise
        self._errand = self._hub.spawn(errand(self._errand))

    def _refuse(self, error: Exception, about: str) -> None:
        if isinstance(error, StoreError):
            log.error("the store failed on %s (%s)", about, error)
            error = Rejected("unavailable", "The server cannot use its disk; try again later")
        code: p.ProblemCode = error.code if isinstance(error, Rejected) else "bad_request"
        self.send(p.Problem(code, str(error), about))
        if not self.key:
            final = code not in ("limit", "unavailable")
            self.dismiss(p.FINAL_CLOSE if final else CloseCode.TRY_AGAIN_LATER, str(error))

    def _unreadable(self, error: Exception) -> None:
        why = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        hint = "" if self.key else f"; this server speaks protocol {p.VERSION}"
        self._refuse(BadInput(f"Unreadable message: {printable(why)}{hint}"), "")

    # The line.

    def on_ping(self, ms: int) -> None:
        # Jitter is not news.
        if abs(ms - self.ping) > max(15, self.ping // 3) or not self.ping:
            self.ping = max(ms, 1)
            if self.channel and self.channel.members.get(self.key) is self:
                self.channel.touch()

    def on_gone(self) -> None:
        reception.leave(self._hub, self, for_good=False)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._hub.links.discard(self)
        if self.address:
            self._hub.doorman.let_out(self.address)


def _refusal(refusal: Rejected) -> Response:
    return response(403 if refusal.code == "banned" else 429, str(refusal))
