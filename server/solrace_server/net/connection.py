"""A socket and an identity: somebody to whom messages can be sent."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from websockets.frames import CloseCode, Frame, Opcode

from solrace.protocol import MSGPACK, SERVER_CODECS
from solrace.scoring import Player
from solrace_server.config import Limits
from solrace_server.net.short_frames import framer
from solrace_server.net.websocket import WebSocket

PACKERS = {name: framer(codec.encode, codec.text) for name, codec in SERVER_CODECS.items()}
_SUBPROTOCOLS = list(SERVER_CODECS)
_NOBODY = Player("")


class Sender(Protocol):
    """Decides when the connections that have joined its queues are flushed."""

    urgent: deque["Connection"]
    bulk: deque["Connection"]
    awake: bool

    def wake(self) -> None: ...


class Connection(WebSocket):
    __slots__ = (
        *("_queue", "_sender", "address", "caster", "closing", "key", "outbox", "pack", "ping"),
        *("device", "player", "thin", "token", "trailer"),
    )

    def __init__(self, limits: Limits, sender: Sender) -> None:
        super().__init__(limits, _SUBPROTOCOLS)
        self._sender, self._queue = sender, sender.urgent
        self.pack = PACKERS[MSGPACK]
        self.outbox = b""
        self.closing: tuple[int, str] | None = None
        # Who this is. A guest has a name of our making, and no token.
        self.address, self.player, self.key, self.token = "", _NOBODY, "", b""
        self.device = ""
        """The id of the device that let it in, or of the invitation to watch."""
        self.caster = self.thin = False
        self.trailer: Callable[[], bytes] | None = None
        """Gives the frames that end each write: news of which only the latest matters."""
        self.ping = 0
        """Their round trip, in milliseconds."""

    @property
    def is_relayed(self) -> bool:
        """Whether all that it hears comes from another server, through this one."""
        return False

    def set_urgent(self, urgent: bool) -> None:
        self._queue = self._sender.urgent if urgent else self._sender.bulk

    def send(self, message: Any) -> None:
        self.post(self.pack(message))

    def post(self, frame: bytes) -> None:
        if not self.outbox:
            self._queue.append(self)
            if not self._sender.awake:
                self._sender.wake()
        self.outbox += frame

    def request_echo(self, tag: bytes) -> None:
        """Ping behind what is waiting to go, so that the pong says when it has arrived."""
        self.post(Frame(Opcode.PING, tag).serialize(mask=False))

    def dismiss(self, code: int, reason: str) -> None:
        """Close, after what is waiting to go."""
        self.closing = code, reason
        self.post(b"")

    def flush(self) -> None:
        if self.open:
            self.write(self.outbox + self.trailer() if self.trailer else self.outbox)
        self.outbox = b""
        if self.closing:
            self.close(*self.closing)

    def take_output(self) -> bytes:
        """The first half of `flush`, for a sender that must wait for a commit in between."""
        output, self.outbox = self.outbox, b""
        return output + self.trailer() if self.trailer and self.open else output

    def put_out(self, output: bytes) -> None:
        if self.open:
            self.write(output)
        if self.closing and not self.outbox:
            self.close(*self.closing)

    def drop(self, code: CloseCode, reason: str) -> None:
        """Close, and never send what is waiting."""
        self.outbox = b""
        self.close(code, reason)


def broadcast(connections: Iterable[Connection], message: Any) -> None:
    """Encodes and frames the message once for each encoding in use."""
    frames: dict[object, bytes] = {}
    pack, frame = None, b""
    for connection in connections:
        if connection.pack is not pack:
            pack = connection.pack
            frame = frames[pack] = frames.get(pack) or pack(message)
        connection.post(frame)
