"""A connection until it is a websocket: its address, the health check and the web page."""

import asyncio
from typing import TYPE_CHECKING

from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from solrace import protocol as p
from solrace.protocol import Rejected
from solrace_server.api import web
from solrace_server.api.context import SessionContext
from solrace_server.net.connection import PACKERS, Connection
from solrace_server.net.http import response, wants_websocket
from solrace_server.net.rate_limits import address_group

if TYPE_CHECKING:  # A lone server never loads this.
    from solrace_server.api.routing import Route


class Handshake(Connection):
    __slots__ = ("_context", "_decode", "_route")

    def __init__(self, context: SessionContext) -> None:
        super().__init__(context.config.limits, context.commits)
        self._context = context
        self._route: Route | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        context, most = self._context, self.limits.connections
        try:
            if len(context.connections) >= most:
                raise Rejected("limit", f"The server is full at {most} (limits.connections)")
            context.connections.add(self)
            # Behind a proxy, we learn whom to count only from the request.
            if not context.limits.trusts(self._peer()):
                self._count_address(self._peer())
        except Rejected as refusal:
            self.turn_away(_refusal(refusal))

    def _peer(self) -> str:
        peer = self.transport.get_extra_info("peername")
        return str(peer[0]) if peer else "0.0.0.0"

    def _count_address(self, address: str) -> None:
        group = address_group(address)
        self._context.limits.connect(group)
        self.address = group

    def _uncount_address(self) -> None:
        if self.address:
            self._context.limits.disconnect(self.address)
            self._context.limits.connects.refund(self.address)
            self.address = ""

    def respond(self, request: Request, parser: ServerProtocol) -> Response:
        context, headers = self._context, request.headers
        try:
            if context.router and (address := context.router.relayed_address(request)):
                self._uncount_address()
                self._count_address(address.removesuffix("/64"))
            elif not self.address:
                self._count_address(
                    context.limits.client_address(self._peer(), headers.get_all("X-Forwarded-For"))
                )
        except Rejected as refusal:
            return _refusal(refusal)
        if request.path.partition("?")[0] == "/healthz":
            status, text = (503, trouble) if (trouble := context.trouble()) else (200, "ok")
            return response(status, text, headers={"X-Client-Address": self.address})
        if context.commits.failed:
            return response(503, context.commits.failure)
        if not wants_websocket(request):
            return web.page(request, context.config.public_url)
        for origin in headers.get_all("Origin"):
            own = [origin.partition("://")[2]] == headers.get_all("Host")
            if not (own or origin in context.config.other_origins):
                return response(403, "Pages from other sites cannot connect here (origins)")
        accepted = parser.accept(request)
        accepted.headers[p.SERVER_ID_HEADER] = context.names.server_id
        if name := parser.subprotocol:
            self.pack, self._decode = PACKERS[name], p.SERVER_CODECS[name].decode
            self._route = context.router.route_for(self, name) if context.router else None
        return accepted

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._context.connections.discard(self)
        if self.address:
            self._context.limits.disconnect(self.address)


def _refusal(refusal: Rejected) -> Response:
    return response(403 if refusal.code == "banned" else 429, str(refusal))
