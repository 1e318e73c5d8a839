"""One websocket: websockets' sans-I/O protocol under an asyncio protocol of our own.

That leaves to us what its own server would do: fragments, keepalive, timeouts, backpressure and
the closing handshake.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Any, cast

from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from solrace_server.config import Limits

_HANDSHAKE_BYTES = 16 << 10
_SLICE = 2048
"""Input is parsed this much at a time, so a flood is stopped before all of it is parsed."""
_CLOSE_SECONDS = 2
_BURST_SECONDS = 4
"""How many seconds' worth of messages may come at once."""

_quiet = logging.getLogger(__name__)
_quiet.setLevel(logging.WARNING)  # Lower levels log every connection, and then every secret.


def framer(encode: Callable[[Any], bytes], text: bool) -> Callable[[Any], bytes]:
    """Makes whole frames of messages. A server's frames are unmasked, so one serves everybody."""
    first = 0x80 | (Opcode.TEXT if text else Opcode.BINARY)
    short = [bytes([first, size]) for size in range(126)]

    def pack(message: Any) -> bytes:
        payload = encode(message)
        if len(payload) < 126:
            return short[len(payload)] + payload
        return Frame(Opcode(first & 15), payload).serialize(mask=False)

    return pack


class WebSocket(asyncio.Protocol):
    """A subclass supplies `respond`, `on_message` and `on_gone`."""

    __slots__ = (
        *("_allowance", "_backlogged", "_budget", "_counted", "_fragments", "_largest", "_pinged"),
        *("_timer", "limits", "open", "ping", "protocol", "transport"),
    )

    def __init__(self, limits: Limits, subprotocols: list[Any]) -> None:
        self.limits = limits
        self.protocol = ServerProtocol(
            subprotocols=subprotocols, max_size=limits.message_bytes, logger=_quiet
        )
        self.open = False
        """Whether messages are being taken."""
        self.ping = 0
        """The last round trip, in milliseconds."""
        self._budget = _HANDSHAKE_BYTES
        """How many more bytes we put up with while not open."""
        self._fragments = b""
        self._allowance = _BURST_SECONDS * limits.messages_per_second
        self._counted = time.monotonic()
        self._pinged = 0.0
        self._backlogged, self._largest = False, 0
        self._timer = asyncio.get_running_loop().call_later(limits.hello_seconds, self._too_late)

    def respond(self, request: Request) -> Response:
        raise NotImplementedError

    def on_message(self, payload: bytes) -> None:
        raise NotImplementedError

    def on_gone(self) -> None:
        """Called once, when no more messages will be taken or can be sent."""
        raise NotImplementedError

    # Reading.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        for at in range(0, len(data), _SLICE):
            if not self.open:
                self._budget -= min(_SLICE, len(data) - at)
                if self._budget < 0:
                    return self.transport.abort()
            self.protocol.receive_data(data[at : at + _SLICE])
            for event in self.protocol.events_received():
                if isinstance(event, Request):
                    self._shake_hands(event)
                elif self.open and isinstance(event, Frame):
                    self._take(event)
            self._write_control()
        return None

    def turn_away(self, response: Response) -> None:
        """Answer without waiting for the request."""
        self.protocol.send_response(response)
        self._write_control()
        self._shut()

    def _shake_hands(self, request: Request) -> None:
        response = self.respond(request)
        self.protocol.send_response(response)
        self.open = response.status_code == 101
        self._budget = 4 * _HANDSHAKE_BYTES
        request.headers.clear()  # The parser holds on to the request for as long as it runs.

    def _take(self, frame: Frame) -> None:
        self._allowance -= 1
        if self._allowance < 0 and not self._top_up():
            return
        if frame.opcode is Opcode.PONG:
            if self._pinged:
                self.on_ping(round(1000 * (time.monotonic() - self._pinged)))
                self._pinged = 0
        elif frame.opcode not in (Opcode.PING, Opcode.CLOSE):
            self._fragments += frame.data
            if frame.fin:
                payload, self._fragments = self._fragments, b""
                self.on_message(payload)

    def _top_up(self) -> bool:
        """The clock is read only when the allowance runs out, which honest clients rarely see."""
        now, rate = time.monotonic(), self.limits.messages_per_second
        earned = int(min(now - self._counted, _BURST_SECONDS) * rate)
        if earned:
            self._allowance, self._counted = earned - 1, now
        else:
            why = f"More than {rate} messages a second (limits.messages_per_second)"
            self.close(CloseCode.POLICY_VIOLATION, why)
        return earned > 0

    def on_ping(self, ms: int) -> None:
        self.ping = ms

    # Writing.

    def write(self, data: bytes) -> None:
        if self._backlogged:
            # One message may outgrow the limit; a reader is slow if others pile up behind it.
            queued = self.transport.get_write_buffer_size()
            if queued + len(data) > self.limits.queued_bytes + max(self._largest, len(data)):
                self._shut()
                return self.transport.abort()
            self._largest = max(self._largest, len(data))
        return self.transport.write(data)

    def pause_writing(self) -> None:
        self._backlogged, self._largest = True, self.transport.get_write_buffer_size()

    def resume_writing(self) -> None:
        self._backlogged = False

    def _write_control(self) -> None:
        for data in self.protocol.data_to_send():
            if self.transport.is_closing():
                break
            if data:
                self.write(data)
            elif self.transport.can_write_eof():
                self.transport.write_eof()
            else:
                self.transport.close()
        if self.open and self.protocol.state is not State.OPEN:
            self._shut()

    # Keepalive and closing.

    def keep_alive(self) -> None:
        """Ping now and from now on. The first call lifts the time limit on saying hello."""
        if self._pinged:
            return self.transport.abort()
        self._pinged = time.monotonic()
        self.protocol.send_ping(b"")
        self._write_control()
        return self._set_timer(self.limits.ping_seconds, self.keep_alive) if self.open else None

    def _too_late(self) -> None:
        if self.open:
            self.close(CloseCode.POLICY_VIOLATION, "No hello in time (limits.hello_seconds)")
        else:
            self.transport.abort()

    def close(self, code: int, reason: str) -> None:
        if self.protocol.state is State.OPEN:
            self.protocol.send_close(code, reason.encode()[:120].decode(errors="ignore"))
            self._write_control()

    def _shut(self) -> None:
        self._set_timer(_CLOSE_SECONDS, self.transport.abort)
        if self.open:
            self.open = False
            self.on_gone()

    def _set_timer(self, seconds: float, then: Callable[[], None]) -> None:
        self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, then)

    def connection_lost(self, exc: Exception | None) -> None:
        self._shut()
        self._timer.cancel()
        self.protocol.parser.close()  # Breaks a cycle, so the memory is freed at once.
