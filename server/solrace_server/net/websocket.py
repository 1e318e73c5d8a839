"""One websocket: websockets' sans-I/O protocol under an asyncio protocol of our own.

That leaves to us what its own server would do: fragments, keepalive, timeouts, backpressure and
the closing handshake.

The library's parser exists only while something other than a short frame is being read.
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
from solrace_server.net.short_frames import PONG, size_on_wire, unframe

_HANDSHAKE_BYTES, _GOODBYE_BYTES = 16 << 10, 64 << 10
_SLICE = 2048
"""Input is parsed this much at a time, so a flood is stopped before all of it is parsed."""
_CLOSE_SECONDS = 2
_BURST_SECONDS = 4
"""How many seconds' worth of messages may come at once."""
_HEAD = b"HEAD "
_PING = Frame(Opcode.PING, b"").serialize(mask=False)

log = logging.getLogger(__name__)
_quiet = log.getChild("parser")
_quiet.setLevel(logging.WARNING)  # Lower levels log every connection, and then every secret.


class _Parser(ServerProtocol):
    start = b""
    """The first bytes of the request: enough to tell whether its method is HEAD."""
    refusal: Response | None = None
    """If set, this is the answer, and the rest of the request is not read."""

    def receive_data(self, data: bytes | bytearray) -> None:
        if self.state is State.CONNECTING and len(self.start) < len(_HEAD):
            self.start += data[: len(_HEAD) - len(self.start)]
            if self.refusal and len(self.start) == len(_HEAD):
                self.send_response(self.refusal)
        super().receive_data(data)

    def send_response(self, response: Response) -> None:
        if self.start == _HEAD:
            response.body = b""
        super().send_response(response)

    def fail(self, code: CloseCode | int, reason: str = "") -> None:
        if self.eof_sent:  # It reads ahead of us, and may have met a later fault already.
            return
        if code == CloseCode.MESSAGE_TOO_BIG:
            reason = f"A message is at most {self.max_message_size} bytes (limits.message_bytes)"
        super().fail(code, reason)


class WebSocket(asyncio.Protocol):
    """A subclass supplies `respond`, `on_message`, `on_ping`, `on_echo` and `on_gone`."""

    __slots__ = (
        *("_allowance", "_backlog", "_budget", "_counted", "_fragments", "_parser", "_pinged"),
        *("_text", "_timer", "_unparsed", "limits", "open", "transport"),
    )

    def __init__(self, limits: Limits, subprotocols: list[Any]) -> None:
        self.limits = limits
        self.open = False
        """Whether messages are being taken."""
        self._parser: _Parser | None = _Parser(
            subprotocols=subprotocols, max_size=limits.message_bytes, logger=_quiet
        )
        self._unparsed: int | None = None
        """How many of the parser's bytes are not yet part of a whole frame; None if unknown."""
        self._budget = _HANDSHAKE_BYTES
        """How many more bytes we put up with while not open."""
        self._fragments, self._text = b"", False
        self._allowance = _BURST_SECONDS * limits.messages_per_second
        self._counted = time.monotonic()
        self._pinged = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._backlog = 0
        """While the peer is behind: the most that was written at once."""

    def respond(self, request: Request, parser: ServerProtocol) -> Response:
        raise NotImplementedError

    def on_message(self, payload: bytes) -> None:
        raise NotImplementedError

    def on_ping(self, ms: int) -> None:
        raise NotImplementedError

    def on_echo(self, tag: bytes) -> None:
        """Called with the pong for a ping that had a tag."""
        raise NotImplementedError

    def on_gone(self) -> None:
        """Called once, when no more messages will be taken or can be sent."""
        raise NotImplementedError

    # Reading.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        # No sooner: after a failed TLS handshake there is no transport, and no call to say so.
        self._set_timer(self.limits.hello_seconds, self._too_late)

    def data_received(self, data: bytes) -> None:
        if not self._parser and (payload := unframe(data)) is not None:
            self._allowance -= 1
            if self._allowance >= 0 or self._top_up():
                if data[0] == PONG:
                    self._on_pong(payload)
                else:
                    self.on_message(payload)
            return
        for at in range(0, len(data), _SLICE):
            if not self.open:
                self._budget -= min(_SLICE, len(data) - at)
                if self._budget < 0:
                    self.transport.abort()
                    return
            self._parse(data[at : at + _SLICE])

    def _protocol(self) -> _Parser:
        if not self._parser:
            most = self.limits.message_bytes
            self._parser = _Parser(state=State.OPEN, max_size=most, logger=_quiet)
        return self._parser

    def _parse(self, data: bytes) -> None:
        parser = self._protocol()
        parser.receive_data(data)
        framed = 0
        events = parser.events_received()
        for event in events:
            # The parser is ahead of us: what follows in this slice may have ended the stream.
            if isinstance(event, Request) and not parser.eof_sent:
                self._answer(self.respond(event, parser))
            elif self.open and isinstance(event, Frame):
                framed += size_on_wire(event)
                self._take(event)
        self._write_control(parser)
        if self._unparsed is not None:
            self._unparsed += len(data) - framed
        elif len(events) == 1 and isinstance(events[0], Request) and data.endswith(b"\r\n\r\n"):
            self._unparsed = 0  # If frames came with the request, we keep the parser for good.
        if self.open and self._unparsed == 0 and parser.current_size is None:
            parser.parser.close()  # Breaks a cycle, so the memory is freed at once.
            self._parser = None

    def turn_away(self, response: Response) -> None:
        """Answer as soon as the request begins, and wait only a moment for that."""
        self._protocol().refusal = response
        self._shut()

    def _answer(self, response: Response) -> None:
        self._protocol().send_response(response)
        self.open = response.status_code == 101
        self._budget = _GOODBYE_BYTES

    def _take(self, frame: Frame) -> None:
        self._allowance -= 1
        if self._allowance < 0 and not self._top_up():
            return
        if frame.opcode is Opcode.PONG:
            self._on_pong(bytes(frame.data))
        elif frame.opcode not in (Opcode.PING, Opcode.CLOSE):
            if frame.opcode is not Opcode.CONT:
                self._text = frame.opcode is Opcode.TEXT
            self._fragments += frame.data
            if frame.fin:
                payload, self._fragments = self._fragments, b""
                self._on_whole_message(payload)

    def _on_whole_message(self, payload: bytes) -> None:
        try:
            if self._text:
                payload.decode()
        except UnicodeDecodeError:
            parser = self._protocol()
            parser.fail(CloseCode.INVALID_DATA, "A text message must be UTF-8")
            self._write_control(parser)
        else:
            self.on_message(payload)

    def _on_pong(self, tag: bytes) -> None:
        if tag:
            self.on_echo(tag)
        elif self._pinged:
            self.on_ping(round(1000 * (time.monotonic() - self._pinged)))
            self._pinged = 0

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

    # Writing.

    def write(self, data: bytes) -> None:
        if self._backlog:
            # One message may outgrow the limit; a reader is slow if others pile up behind it.
            self._backlog = max(self._backlog, len(data))
            queued = self.transport.get_write_buffer_size() + len(data)
            if queued > self.limits.queued_bytes + self._backlog:
                log.info("a client that does not read is cut off (limits.queued_bytes)")
                self._shut()
                self.transport.abort()
                return
        self.transport.write(data)

    def pause_writing(self) -> None:
        self._backlog = self.transport.get_write_buffer_size()

    def resume_writing(self) -> None:
        self._backlog = 0

    def _write_control(self, parser: ServerProtocol) -> None:
        for data in parser.data_to_send():
            if self.transport.is_closing():
                break
            if data:
                self.write(data)
            elif self.transport.can_write_eof():
                self.transport.write_eof()
            else:
                self.transport.close()
        if self.open and parser.state is not State.OPEN:
            self._shut()

    # Keepalive and closing.

    def keep_alive(self) -> bool:
        """Ping, unless it is closing or left the last ping unanswered.

        The first call lifts the time limit on saying hello.
        """
        if not self.open or self.transport.is_closing():
            return False
        if self._pinged:
            self.transport.abort()
            return False
        self._cancel_timer()
        self._pinged = time.monotonic()
        self.write(_PING)
        return True

    def _too_late(self) -> None:
        if self.open:
            self.close(CloseCode.POLICY_VIOLATION, "No hello in time (limits.hello_seconds)")
        else:
            self.transport.abort()

    def close(self, code: int, reason: str) -> None:
        parser = self._protocol()
        if parser.state is State.OPEN:
            parser.send_close(code, reason.encode()[:120].decode(errors="ignore"))
            self._write_control(parser)
        elif parser.state is State.CONNECTING:
            self.transport.close()

    def _shut(self) -> None:
        self._set_timer(_CLOSE_SECONDS, self.transport.abort)
        if self.open:
            self.open = False
            # Not at once: this may be the middle of a delivery, which must stay as committed.
            asyncio.get_running_loop().call_soon(self.on_gone)

    def _set_timer(self, seconds: float, then: Callable[[], None]) -> None:
        self._cancel_timer()
        self._timer = asyncio.get_running_loop().call_later(seconds, then)

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def connection_lost(self, exc: Exception | None) -> None:
        self._shut()
        self._cancel_timer()
        if self._parser:
            self._parser.parser.close()
