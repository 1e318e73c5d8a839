"""Adapter: `solrace serve` as users run it, with only its limits raised."""

import os
import subprocess

import msgpack

from solrace.protocol import MSGPACK, VERSION
from tests.bench.wire import WebSocket, frame
from tests.serving import SOLRACE

RAISED = (
    *("messages_per_second", "moves_per_game", "connections_per_address", "connects_per_minute"),
    *("races_per_address", "new_names_per_hour", "commands_per_minute"),
)
_names = iter(range(10**9))


def start(port, folder):
    settings = {f"SOLRACE_LIMITS_{limit.upper()}": "10000000" for limit in RAISED}
    settings |= {"SOLRACE_COUNTDOWN": "0", "SOLRACE_LOG_LEVEL": "warning"}
    command = [*SOLRACE, "serve", "--port", str(port), "--data", folder]
    return subprocess.Popen(command, env=os.environ | settings)


def prefix(kind):
    """How a message of this type begins, after its map header."""
    return msgpack.packb("type") + msgpack.packb(kind)


class Client:
    def __init__(self, port):
        self.name = f"player {next(_names)}"
        self.connect(port)

    def connect(self, port):
        self.ws = WebSocket(port, "/", MSGPACK, wait=False)

    def greet(self):
        self.ws.await_handshake()
        self.say("hello", version=VERSION, name=self.name, secret=self.name.ljust(16))

    def say(self, kind, **fields):
        self.ws.send(msgpack.packb({"type": kind, **fields}))

    def expect(self, kind):
        return msgpack.unpackb(self.ws.expect(prefix(kind), within=3))

    @staticmethod
    def encode(index, move):
        return frame(msgpack.packb([index + 1, move]))

    def has_news(self, message):
        return message.startswith(b"\x92\x00")  # An update that acknowledges nothing.

    def answer(self, message):
        if message[0] & 0xF0 == 0x90:  # An array: it acknowledges a move unless it starts with 0.
            return True if message[1] else None
        return False if message.startswith(prefix("refused"), 1) else None


def open_room(port, deal, racers, watchers, game="freecell"):
    clients = [Client(port) for _ in range(racers + watchers)]
    for client in clients:
        client.greet()
    settings = {"games": [game], "seed": f"ms-{deal}", "any_deal": True, "watch": "live"}
    clients[0].say("open", settings=settings)
    code = clients[0].expect("lobby")["code"]
    for n, client in enumerate(clients):
        client.code, client.entry = code, "join" if n < racers else "watch"
        if n:
            client.say(client.entry, code=code)
    for client in clients[1:]:
        client.expect("lobby")
    clients[0].say("start")
    for n, client in enumerate(clients):
        client.expect("seat" if n < racers else "boards")
    return clients
