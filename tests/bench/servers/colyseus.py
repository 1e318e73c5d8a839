"""Adapter: what the Colyseus SDK sends for create(), joinById() and request("move", ...)."""

from tests.bench.servers import node
from tests.bench.wire import WebSocket, frame, post

JOIN_ROOM, ROOM_STATE, PATCH, REQUEST, RESPONSE = 10, 14, 15, 21, 22


def start(port, folder):
    return node.start("colyseus.js", port)


class Client:
    def __init__(self, port, action, options):
        seat = post(port, f"/matchmake/{action}", options)
        self.room = seat["roomId"]
        self.ws = WebSocket(port, "/{processId}/{roomId}?sessionId={sessionId}".format(**seat))
        self.ws.expect(bytes([JOIN_ROOM]))
        self.ws.send(bytes([JOIN_ROOM]))
        self.ws.expect(bytes([ROOM_STATE]))

    @staticmethod
    def encode(index, move):
        return frame(bytes([REQUEST, index % 128]) + short_string("move") + short_string(move))

    def has_news(self, message):
        return message[0] == PATCH and len(message) > 1

    def answer(self, message):
        return message[2] == 0 if message[0] == RESPONSE else None


def short_string(text):
    return bytes([0xA0 | len(text)]) + text.encode()


def open_room(port, deal, racers, watchers):
    first = Client(port, "create/race", {"number": deal})
    return [first] + [
        Client(port, f"joinById/{first.room}", {"watch": seat >= racers})
        for seat in range(1, racers + watchers)
    ]
