"""Just enough of an HTTP and websocket client to load a server on 127.0.0.1 cheaply."""

import http.client
import json
import socket
from contextlib import closing

HOST = "127.0.0.1"
TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10
MASK = b"\x37\xfa\x21\x3d"


def post(port, path, body):
    with closing(http.client.HTTPConnection(HOST, port, timeout=10)) as connection:
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        return json.load(connection.getresponse())


def frame(payload, opcode=BINARY):
    """A masked client frame of under 64 KiB."""
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
    masked = int.from_bytes(payload) ^ int.from_bytes((MASK * (size // 4 + 1))[:size])
    return bytes([0x80 | opcode]) + length + MASK + masked.to_bytes(size)


def handshake(port, path, subprotocol):
    """Offers no extensions, so compression is off."""
    offer = f"Sec-WebSocket-Protocol: {subprotocol}\r\n" if subprotocol else ""
    return (
        f"GET {path} HTTP/1.1\r\nHost: {HOST}:{port}\r\n{offer}"
        "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
    ).encode()


class FrameReader:
    """Expects unfragmented messages under 64 KiB. A subclass has `write` and `partial`."""

    def feed(self, data):
        """Return the messages that these bytes complete, answering pings on the way."""
        data = self.partial + data
        messages, at, size = [], 0, len(data)
        while at + 2 <= size:
            start, length = at + 2, data[at + 1]
            if length == 126:
                start, length = at + 4, int.from_bytes(data[at + 2 : at + 4])
            end = start + length
            if end > size:
                break
            opcode = data[at] & 15
            if opcode == PING:
                self.send(data[start:end], PONG)
            elif opcode == CLOSE:
                raise ConnectionError(f"the server closed a connection: {data[start:end]}")
            else:
                messages.append(data[start:end])
            at = end
        self.partial = data[at:]
        return messages

    def send(self, payload, opcode=BINARY):
        self.write(frame(payload, opcode))


class WebSocket(FrameReader):
    def __init__(self, port, path, subprotocol=None, wait=True):
        self.sock = socket.create_connection((HOST, port), timeout=10)
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.write = self.sock.sendall
        self.write(handshake(port, path, subprotocol))
        if wait:
            self.await_handshake()

    def await_handshake(self):
        data = b""
        while b"\r\n\r\n" not in data:
            data += self.read()
        head, self.partial = data.split(b"\r\n\r\n", 1)
        if not head.startswith(b"HTTP/1.1 101"):
            raise ConnectionError(head.decode())
        self.inbox = self.feed(b"")

    def read(self):
        data = self.sock.recv(65536)
        if not data:
            raise ConnectionError("the server closed a connection")
        return data

    def expect(self, prefix, within=0):
        """While joining: skip to the first message that has prefix `within` its start."""
        for _ in range(1000):
            while self.inbox:
                message = self.inbox.pop(0)
                if prefix in message[: within + len(prefix)]:
                    return message
            self.inbox = self.feed(self.read())
        raise ConnectionError(f"no message starting with {prefix}")
