"""The operator's commands. They arrive on a loopback port whose key lies in the data folder."""

import asyncio
import hmac
import logging
import re
import secrets
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from msgspec import json, to_builtins

from solrace.errors import BadInput, quoted
from solrace.protocol import FINAL_CLOSE
from solrace.text import clean_code, name_key
from solrace_server.api.names import Names
from solrace_server.net.connection import Connection
from solrace_server.net.rate_limits import address_group
from solrace_server.rooms.group_commit import GroupCommit
from solrace_server.rooms.registry import Registry
from solrace_server.store.database import StoreError
from solrace_server.store.owners import Owners

log = logging.getLogger(__name__)

KEY_FILE = "admin.key"


async def listen(admin: "Admin", data: Path) -> asyncio.Server:
    key = secrets.token_hex()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError):
            message = await asyncio.wait_for(reader.readline(), 5)
            given, action, subject = json.decode(message, type=tuple[str, str, str])
            if hmac.compare_digest(given.encode(), key.encode()):
                try:
                    writer.write(json.encode({"answer": admin.carry_out(action, subject)}))
                except (BadInput, StoreError) as error:
                    writer.write(json.encode({"error": str(error)}))

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    (data / KEY_FILE).touch(mode=0o600)
    (data / KEY_FILE).write_text(f"{server.sockets[0].getsockname()[1]} {key}\n")
    return server


def request(data: Path, action: str, subject: str = "") -> Any:
    """Ask the server that is running on a data folder."""
    try:
        port, key = (data / KEY_FILE).read_text().split()
        with socket.create_connection(("127.0.0.1", int(port)), timeout=10) as server:
            server.sendall(json.encode([key, action, subject]) + b"\n")
            reply = json.decode(server.makefile("rb").read())
    except (FileNotFoundError, ConnectionError, ValueError):
        raise BadInput(f"No server is running on {data}; name its folder with --data") from None
    if "error" in reply:
        raise BadInput(reply["error"])
    return reply["answer"]


class Admin:
    def __init__(
        self,
        rooms: Registry,
        names: Names,
        owners: Owners,
        commits: GroupCommit,
        bans: set[str],
        connections: set[Connection],
    ) -> None:
        self._rooms, self._names, self._owners, self._commits = rooms, names, owners, commits
        self._bans, self._connections = bans, connections

    def carry_out(self, action: str, subject: str) -> object:
        if action == "races":
            return [
                to_builtins(runner.audience.listing())
                | {"log": runner.label, "address": runner.room.address}
                | {"racers": [member.player.label for member in runner.room.members.values()]}
                for runner in self._rooms
            ]
        if action == "bans":
            return sorted(self._bans)
        actions = {"end": self._end, "ban": self._ban, "unban": self._unban, "free": self._free}
        done = actions[action](subject)
        log.info("operator: %s", done)
        if not self._commits.commit():
            raise BadInput(f"{done}, but the server cannot write that to its disk yet; see its log")
        return done

    def _end(self, code: str) -> str:
        if not (runner := self._rooms.with_code(clean_code(code))):
            raise BadInput(f"No room has the code {quoted(code)}; 'solrace admin races' lists them")
        runner.end("The operator ended this race")
        return f"Ended room {runner.label}"

    def _ban(self, subject: str) -> str:
        banned = _ban_for(subject)
        self._owners.ban(banned)
        self._bans.add(banned)
        self._disconnect(
            lambda each: banned in (f"name:{each.key}", f"address:{each.address}"),
            "You are banned from this server",
        )
        return f"Banned {banned}"

    def _unban(self, subject: str) -> str:
        if (banned := _ban_for(subject)) not in self._bans:
            raise BadInput(f"{quoted(subject)} is not banned; 'solrace admin bans' lists who is")
        self._owners.unban(banned)
        self._bans.remove(banned)
        return f"Lifted the ban on {banned}"

    def _free(self, name: str) -> str:
        key = name_key(name)
        if not self._names.free(key):
            raise BadInput(f"Nobody owns the name {quoted(name)}")
        self._disconnect(lambda each: each.key == key, "The operator has freed your name")
        return f"Freed the name {key}; whoever uses it next owns it, with its ratings"

    def _disconnect(self, which: Callable[[Connection], bool], why: str) -> None:
        for connection in list(filter(which, self._connections)):
            self._rooms.leave(connection, for_good=True)
            connection.dismiss(FINAL_CLOSE, why)


def _ban_for(subject: str) -> str:
    kind, _, rest = subject.strip().partition(":")
    if kind == "name":
        return f"name:{name_key(rest)}"
    try:
        address = rest if kind == "address" else subject.strip()
        return f"address:{address_group(address.removesuffix('/64'))}"
    except ValueError:
        # A slip must not ban a name instead, and leave the address free.
        if kind == "address" or re.fullmatch(r"[0-9]+(\.[0-9*]+){2,}(/[0-9]+)?|.*::.*", address):
            text = f"{quoted(address)} is not one IP address; for a name, put 'name:' before it"
            raise BadInput(text) from None
        return f"name:{name_key(subject)}"
