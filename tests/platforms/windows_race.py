"""A race, a crash, and the commands around them. `run.py` runs this with Windows Python."""

import asyncio
import os
import socket
import struct
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

from solrace import protocol as p
from solrace.errors import BadInput
from solrace_client.cli.local import local_server
from tests.lines import winning_line
from tests.serving import SOLRACE, ServerProcess, Venue, play, reach, secret_of

NAMES = "ann", "李雷"


def solrace(*words):
    done = subprocess.run([*SOLRACE, *words], input=b"", capture_output=True, timeout=120)
    assert done.returncode == 0, done
    print("ran solrace", words[0])
    return done.stdout.decode()


def reset_connections(port):
    for _ in range(50):
        with socket.create_connection(("127.0.0.1", port)) as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("HH", 1, 0))


async def host_is_refused(port):
    try:
        async with local_server(secret_of("ann"), port):
            return False
    except BadInput as refusal:
        return "is in use" in str(refusal)


async def race(folder):
    data, line = folder / "data", winning_line()
    async with AsyncExitStack() as stack:
        server = stack.enter_context(ServerProcess(data))
        reset_connections(server.port)
        assert await host_is_refused(server.port)
        # Without any_deal, a worker process has to prove the deal.
        racers = await Venue(stack, server.port).race(*NAMES, seed="ms-1", any_deal=False)
        await play(racers[0], line[:20])
        assert NAMES[1] in solrace("admin", "races", "--data", data)

        server.kill()
        server = stack.enter_context(ServerProcess(data, port=server.port))
        await play(racers[0], line[20:])
        await play(racers[1], line)
        await reach("results", *racers)
        id, results = racers[0].race.info.id, racers[0].race.results
        assert [(each.label, each.place) for each in results.standings] == [
            *zip(NAMES, (1, 2), strict=True)
        ]
        print("raced to a result, with the server killed on the way")

        record = (await racers[0].ask(p.GetRecord(id), p.RecordText)).text
        assert "freecell" in solrace("stats", NAMES[1], "--server", server.url)
        (folder / "race.txt").write_text(record, encoding="utf-8")
        assert NAMES[1] in solrace("verify", folder / "race.txt")
        solrace("backup", folder / "copy", "--data", data)
    solrace("restore", folder / "copy", "--data", data)
    with ServerProcess(data) as server:
        assert NAMES[1] in solrace("history", id, "--server", server.url)


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    print(sys.platform, sys.version)
    os.environ["SOLRACE_COUNTDOWN"] = "0"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        asyncio.run(race(Path(folder)))
