"""A connection as the rooms know it: somebody to whom messages can be sent."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from websockets.frames import CloseCode

from solrace.protocol import MSGPACK, SERVER_CODECS
from solrace.scoring import Player
from solrace_server.config import Limits
from solrace_server.courier import Courier
from solrace_server.gateway.websocket import WebSocket, framer

if TYPE_CHECKING:
    from solrace_server.channel import Channel

PACKERS = {name: framer(codec.encode, codec.text) for name, codec in SERVER_CODECS.items()}
_SUBPROTOCOLS = list(SERVER_CODECS)
_NOBODY = Player("")


class Link(WebSocket):
    __slots__ = (
        *("address", "caster", "channel", "courier", "farewell", "heard", "key", "outbox", "pack"),
        *("ping", "player", "queue", "seat", "moved_at", "token"),
    )

    def __init__(self, limits: Limits, courier: Courier) -> None:
        super().__init__(limits, _SUBPROTOCOLS)
        self.courier, self.queue = courier, courier.racers
        self.pack = PACKERS[MSGPACK]
        self.outbox = b""
        self.farewell: tuple[int, str] | None = None
        # Who this is. A guest has a name of our making, and no token.
        self.address, self.player, self.key, self.token = "", _NOBODY, "", b""
        self.caster = False
        self.ping = 0
        """Their round trip, in milliseconds."""
        # Where they are.
        self.channel: Channel | None = None
        self.seat: int | None = None
        self.heard = 0
        """The count of the race's moves when they last had the standings."""
        self.moved_at = 0
        """The race's clock at their last move."""

    def send(self, message: Any) -> None:
        self.post(self.pack(message))

    def post(self, frame: bytes) -> None:
        if not self.outbox:
            self.queue.append(self)
            if not self.courier.awake:
                self.courier.wake()
        self.outbox += frame

    def dismiss(self, code: int, reason: str) -> None:
        """Close, after what is waiting to go."""
        self.farewell = code, reason
        self.post(b"")

    def flush(self) -> None:
        if self.open:
            self.write(self.outbox)
        self.outbox = b""
        if self.farewell:
            self.close(*self.farewell)

    def drop(self, code: CloseCode, reason: str) -> None:
        """Close, and never send what is waiting."""
        self.outbox = b""
        self.close(code, reason)


def broadcast(links: Iterable[Link], message: Any) -> None:
    """Encodes and frames the message once for each encoding in use."""
    frames: dict[object, bytes] = {}
    pack, frame = None, b""
    for link in links:
        if link.pack is not pack:
            pack = link.pack
            frame = frames[pack] = frames.get(pack) or pack(message)
        link.post(frame)
