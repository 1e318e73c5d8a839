"""Commands arrive on a loopback port whose key lies in the data folder."""

import asyncio
import hmac
import secrets
import socket
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, json

from solrace.errors import BadInput, quoted
from solrace_server.store.database import StoreError

KEY_FILE = "admin.key"
"""Servers that share a database may share a folder too, so theirs have a port in the name."""


class Order(Struct):
    """What the operator typed after the name of the action."""

    words: list[str] = []
    options: dict[str, Any] = {}

    @property
    def subject(self) -> str:
        return " ".join(self.words)


Action = Callable[[Order], Awaitable[object]]
"""Gives rows to list, or a sentence that says what it changed, which puts it in the audit log."""


async def listen(actions: Mapping[str, Action], key_file: Path) -> asyncio.Server:
    key = secrets.token_hex()

    async def carry_out(action: str, order: Order) -> dict[str, object]:
        try:
            if action not in actions:
                raise BadInput(f"The server has no action {quoted(action)}; restart or upgrade it")
            return {"answer": await actions[action](order)}
        except (BadInput, StoreError) as error:
            return {"error": str(error)}

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError):
            message = await asyncio.wait_for(reader.readline(), 5)
            given, action, order = json.decode(message, type=tuple[str, str, Order])
            if hmac.compare_digest(given.encode(), key.encode()):
                writer.write(json.encode(await carry_out(action, order)))

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    key_file.touch(mode=0o600)
    key_file.write_text(f"{server.sockets[0].getsockname()[1]} {key}\n")
    return server


def request(data: Path, action: str, *words: str, **options: object) -> Any:
    """Ask a server that is running on a data folder."""
    order = Order(list(words), options)
    for key_file in sorted(data.glob(f"{KEY_FILE}*")):
        with suppress(FileNotFoundError, ConnectionRefusedError, ValueError):  # It has gone.
            reply = _ask(key_file, action, order)
            break
    else:
        raise BadInput(f"No server is running on {data}; name its folder with --data")
    if "error" in reply:
        raise BadInput(reply["error"])
    return reply["answer"]


def _ask(key_file: Path, action: str, order: Order) -> Any:
    port, key = key_file.read_text().split()
    with socket.create_connection(("127.0.0.1", int(port)), timeout=10) as server:
        server.sendall(json.encode([key, action, order]) + b"\n")
        server.settimeout(None)  # Some actions work through all of history.
        return json.decode(server.makefile("rb").read())
