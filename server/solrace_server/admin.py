"""The operator's commands. They arrive on a loopback port whose key lies in the data folder."""

import asyncio
import hmac
import logging
import re
import secrets
import socket
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from msgspec import json, to_builtins

from solrace.errors import BadInput, quoted
from solrace.protocol import FINAL_CLOSE
from solrace.text import clean_code, name_key
from solrace_server import reception
from solrace_server.gateway.doorman import household
from solrace_server.hub import Hub
from solrace_server.store.database import StoreError

log = logging.getLogger(__name__)

KEY_FILE = "admin.key"


async def listen(hub: Hub, data: Path) -> asyncio.Server:
    key = secrets.token_hex()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError):
            line = await asyncio.wait_for(reader.readline(), 5)
            given, action, subject = json.decode(line, type=tuple[str, str, str])
            if hmac.compare_digest(given.encode(), key.encode()):
                try:
                    writer.write(json.encode({"answer": _carry_out(hub, action, subject)}))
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
        with socket.create_connection(("127.0.0.1", int(port)), timeout=10) as line:
            line.sendall(json.encode([key, action, subject]) + b"\n")
            reply = json.decode(line.makefile("rb").read())
    except (FileNotFoundError, ConnectionError, ValueError):
        raise BadInput(f"No server is running on {data}; name its folder with --data") from None
    if "error" in reply:
        raise BadInput(reply["error"])
    return reply["answer"]


def _carry_out(hub: Hub, action: str, subject: str) -> object:
    if action == "races":
        return [
            to_builtins(channel.listing())
            | {"log": channel.label, "address": channel.room.address}
            | {"racers": [member.player.label for member in channel.room.members.values()]}
            for channel in hub.channels.values()
        ]
    if action == "bans":
        return sorted(hub.doorman.bans)
    done = {"end": _end, "ban": _ban, "unban": _unban, "free": _free}[action](hub, subject)
    log.info("operator: %s", done)
    return done


def _end(hub: Hub, code: str) -> str:
    if not (channel := hub.channels.get(clean_code(code))):
        raise BadInput(f"No race has the code {quoted(code)}; 'solrace admin races' lists them")
    hub.act(channel, lambda: channel.room.close("The operator ended this race", hub.clock.now()))
    return f"Ended room {channel.label}"


def _ban_for(subject: str) -> str:
    kind, _, rest = subject.strip().partition(":")
    if kind == "name":
        return f"name:{name_key(rest)}"
    try:
        address = rest if kind == "address" else subject.strip()
        return f"address:{household(address.removesuffix('/64'))}"
    except ValueError:
        # A slip must not ban a name instead, and leave the address free.
        if kind == "address" or re.fullmatch(r"[0-9]+(\.[0-9*]+){2,}(/[0-9]+)?|.*::.*", address):
            text = f"{quoted(address)} is not one IP address; for a name, put 'name:' before it"
            raise BadInput(text) from None
        return f"name:{name_key(subject)}"


def _ban(hub: Hub, subject: str) -> str:
    banned = _ban_for(subject)
    hub.journal.ban(banned)
    hub.doorman.bans.add(banned)
    for link in list(hub.links):
        if banned in (f"name:{link.key}", f"address:{link.address}"):
            reception.leave(hub, link, for_good=True)
            link.dismiss(FINAL_CLOSE, "You are banned from this server")
    return f"Banned {banned}"


def _unban(hub: Hub, subject: str) -> str:
    if (banned := _ban_for(subject)) not in hub.doorman.bans:
        raise BadInput(f"{quoted(subject)} is not banned; 'solrace admin bans' lists who is")
    hub.journal.unban(banned)
    hub.doorman.bans.remove(banned)
    return f"Lifted the ban on {banned}"


def _free(hub: Hub, name: str) -> str:
    key = name_key(name)
    if not hub.journal.free(key):
        raise BadInput(f"Nobody owns the name {quoted(name)}")
    hub.casters.discard(key)
    for link in list(hub.links):
        if link.key == key:
            reception.leave(hub, link, for_good=True)
            link.dismiss(FINAL_CLOSE, "The operator has freed your name")
    return f"Freed the name {key}; whoever uses it next owns it, with its ratings"
