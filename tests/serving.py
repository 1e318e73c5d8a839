"""Real servers for tests: in this process, or as `solrace serve` in one of its own."""

import os
import re
import subprocess
import sys
import threading
from contextlib import AsyncExitStack, asynccontextmanager

from solrace import protocol as p
from solrace.settings import Settings
from solrace_client.session import Session
from solrace_server.app import Server
from solrace_server.config import Config, Limits

SOLRACE = [sys.executable, "-P", "-m", "solrace_client"]

postgres = None
"""While this is set, servers use it, each with the schema that goes with its data folder."""


def database_for(data):
    return postgres.url(data) if postgres else ""


def secret_of(name):
    return f"the secret of {name}".ljust(16)


class Venue:
    """A running server, and sessions on it that are closed with it."""

    def __init__(self, stack, port, server=None):
        self.stack, self.port, self.server = stack, port, server
        self.url = f"ws://127.0.0.1:{port}"

    async def connect(self, name="", url=None, **options):
        session = Session(url or self.url, name, secret_of(name), **options)
        return await self.stack.enter_async_context(session)

    async def lobby(self, *names, **settings):
        """Sessions for these players in a new room, the first of them its host."""
        sessions = [await self.connect(name) for name in names]
        settings = {"games": ("freecell",), "any_deal": True} | settings
        code = (await sessions[0].enter(p.Open(Settings(**settings)))).code
        for session in sessions[1:]:
            await session.enter(p.Join(code))
        return sessions

    async def race(self, *names, **settings):
        """Like `lobby`, with the race under way."""
        sessions = await self.lobby(*names, **settings)
        await start(*sessions)
        return sessions

    async def watcher(self, racer, name="", invited=True):
        """With the watch link, if that racer has it to give."""
        session = await self.connect(name)
        await session.enter(p.Watch(racer.lobby.code, racer.lobby.watch_key if invited else ""))
        return session

    def room(self, session):
        return self.server.rooms.with_code(session.lobby.code).room


async def start(host, *others):
    host.send(p.Start())
    await reach("running", host, *others)


async def reach(phase, *sessions):
    for session in sessions:
        await session.until(lambda s=session: s.lobby and s.lobby.phase == phase)


async def play(session, moves):
    """Make the moves as fast as the hand allows, and wait for the last verdict."""
    for move in moves:
        (await session.turn()).play(move)
    hand = session.hand
    await session.until(lambda: hand.settled)


async def play_like_a_person(venue, session, moves):
    """The server's clock jumps half a second before each move."""
    for move in moves:
        venue.server.clock._offset += 500
        await play(session, [move])


@asynccontextmanager
async def serving(data, limits=None, owner="", **settings):
    settings = {"port": 0, "countdown": 0, "gathering": 0} | settings
    if not owner:
        # A long lease, since a busy machine must not look like a dead server.
        settings = {"database": database_for(data), "lease_seconds": 60} | settings
    config = Config(data=str(data), limits=Limits(**limits or {}), **settings)
    async with Server(config, owner) as server, AsyncExitStack() as stack:
        yield Venue(stack, server.port, server)


class ServerProcess:
    """`solrace serve` on loopback. `log` gathers all that it prints."""

    def __init__(self, data, *flags, port=0, **popen):
        command = [*SOLRACE, "serve", "--port", str(port), "--data", str(data), *map(str, flags)]
        if postgres:
            popen["env"] = {"SOLRACE_DATABASE": database_for(data), **popen.get("env", os.environ)}
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **popen)
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if listening := re.search(r"listening on (wss?://\S+:(\d+))", line):
                self.url, self.port = listening[1], int(listening[2])
                break
        else:
            raise RuntimeError(f"the server did not start: {''.join(self.log)}")
        self._reader = threading.Thread(target=self.log.extend, args=[self.process.stderr])
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def kill(self):
        self.process.kill()
        return self.wait()

    def wait(self):
        status = self.process.wait(30)
        self._reader.join()
        self.process.stderr.close()
        return status
