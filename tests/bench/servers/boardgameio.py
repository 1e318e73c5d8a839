"""Adapter: what the boardgame.io lobby and socket.io clients send, over a plain websocket."""

import json

from tests.bench.servers import node
from tests.bench.wire import TEXT, WebSocket, frame, post


def start(port, folder):
    return node.start("boardgameio.js", port)


class Client:
    def __init__(self, port, match, player):
        self.match, self.player, self.credentials = match, player, None
        self.own_move = f'"playerID":"{player}"'.encode()
        if player is not None:
            seat = {"playerID": player, "playerName": f"racer {player}"}
            self.credentials = post(port, f"/games/race/{match}/join", seat)["playerCredentials"]
        self.ws = WebSocket(port, "/socket.io/?EIO=4&transport=websocket")
        self.ws.expect(b"0")
        self.ws.send(b"40/race,", TEXT)
        self.ws.expect(b"40/race,")
        self.ws.send(event("sync", match, player, self.credentials), TEXT)
        self.ws.expect(b'42/race,["sync"')

    def encode(self, index, move):
        payload = {
            "type": "move",
            "args": [move],
            "playerID": self.player,
            "credentials": self.credentials,
        }
        action = {"type": "MAKE_MOVE", "payload": payload}
        return frame(event("update", action, index, self.match, self.player), TEXT)

    def has_news(self, message):
        return message.startswith(b'42/race,["update"') and self.own_move not in message[-200:]

    def answer(self, message):
        """There is no ack as such: an update ends with a log of its move, empty if refused."""
        if message == b"2":
            self.ws.send(b"3", TEXT)  # The socket.io heartbeat.
        elif message.endswith(b",[]]"):
            return False
        elif self.own_move in message[-200:]:
            return True
        return None


def event(*args):
    return b"42/race," + json.dumps(args, separators=(",", ":")).encode()


def open_room(port, deal, racers, watchers):
    options = {"numPlayers": racers, "setupData": {"number": deal}}
    match = post(port, "/games/race/create", options)["matchID"]
    players = [str(seat) for seat in range(racers)] + [None] * watchers
    return [Client(port, match, player) for player in players]
