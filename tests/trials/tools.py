"""What the trials share: servers to strain, races to load them with, and ways to measure them."""

import argparse
import asyncio
import inspect
import logging
import os
import re
import secrets
import socket
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from logging.handlers import BufferingHandler
from pathlib import Path

import pytest
import uvloop

from solrace import protocol as p
from solrace.moves import UNDO
from solrace.record import read_record
from solrace.settings import Settings
from solrace.verify import verify
from solrace_server.logic import lifecycle
from solrace_server.logic.admission import Person
from solrace_server.logic.deal import Deal
from solrace_server.logic.policies import Hosted
from solrace_server.logic.policies.base import Timing
from solrace_server.logic.room import Room
from tests.serving import ServerProcess

NO_RATE_LIMITS = dict.fromkeys(
    [
        *("messages_per_second", "connects_per_minute", "wrong_codes_per_minute"),
        *("new_names_per_hour", "queries_per_minute", "commands_per_minute", "commands_per_minute"),
    ],
    10**7,
)

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="needs /proc, prlimit, shared ports and all of 127.0.0.0/8"
)


def run(trial, **full_size):
    """The command line of a trial: each of its sizes is an option."""
    parser = argparse.ArgumentParser(description=inspect.getmodule(trial).__doc__)
    for name, size in full_size.items():
        parser.add_argument(f"--{name}", type=int, default=size, help=f"default: {size}")
    sizes = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder:
        figures = trial(Path(folder), **sizes)
        for name, figure in (
            uvloop.run(figures) if inspect.iscoroutine(figures) else figures
        ).items():
            print(f"{name}: {figure}")


# Servers.


def serve(data, port=0, limits=None, **settings):
    """`solrace serve`, with its settings in the environment."""
    settings = {"countdown": 0} | settings
    settings |= {f"limits_{name}": most for name, most in (limits or {}).items()}
    own = {f"SOLRACE_{name.upper()}": str(value) for name, value in settings.items()}
    return ServerProcess(data, port=port, env=os.environ | own)


@contextmanager
def reserved_port():
    """A port that stays ours between one server and the next, so clients redial nobody else."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def check_log(server):
    assert all(" INFO " in line for line in server.log), "".join(server.log[-60:])


@contextmanager
def no_errors_logged():
    """For a server in this process. Gives the list of errors, for a trial to stop at the first."""
    handler = BufferingHandler(10**6)
    handler.setLevel(logging.WARNING)
    logging.getLogger().addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logging.getLogger().removeHandler(handler)
        assert not handler.buffer, handler.format(handler.buffer[0])


def megabytes(server, field="VmRSS"):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return round(int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024, 1)


def start_up_ms(data, tries):
    """The best of a few, from the command to the open port."""
    times = []
    for _ in range(tries):
        began = time.perf_counter()
        with serve(data):
            times.append(time.perf_counter() - began)
    return round(1000 * min(times))


async def eventually(condition, seconds=30):
    """For what no message announces."""
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.002)


# Races.


def any_move(legal, can_undo, rng):
    return UNDO if can_undo and (not legal or rng.random() < 0.2) else rng.choice(legal)


def played_room(rng, racers, moves, game="freecell", journal=None):
    """A room whose race has had so many random moves on each board, with no server around it."""
    room = Room("PASTRACE", Hosted(), Settings((game,), limit=0), Timing(countdown=0), active=0)
    for n in range(racers):
        room.admit(Person(f"racer {n}", b"token"), racers, now=0)
    room.deal, room.start_wanted = Deal(game, "trial", salt=secrets.token_hex()), True
    lifecycle.advance(room, 0, datetime.now(UTC))
    race = room.race
    for number in range(1, moves + 1):
        for seat, board in enumerate(race.runs):
            move = any_move(board.legal_moves(), board.undoable and board.line, rng)
            race.play(seat, move, None, number, moves)
            if journal:
                journal.moves.append((race.id, seat, number, move.text, number))
        if journal:
            journal.rooms |= {room.code: room} if number == 1 else {}
            journal.commit(number)
    return room


async def time_moves(sessions, rng, over):
    """Each racer moves 20 times a second until `over()`. Gives the waits for acknowledgements."""
    waits = []

    async def race(session):
        while not over():
            hand = await session.turn()
            move, began = any_move(hand.legal_moves(), hand.can_undo, rng), time.perf_counter()
            hand.play(move)
            await session.until(lambda hand=hand: hand.settled)
            waits.append(time.perf_counter() - began)
            await asyncio.sleep(rng.uniform(0, 0.1))

    await asyncio.gather(*map(race, sessions))
    return waits


def spread(seconds):
    ms = sorted(1000 * each for each in seconds)
    median, p99 = ms[len(ms) // 2], ms[len(ms) * 99 // 100]
    return f"median {median:.1f} ms, p99 {p99:.1f} ms, worst {ms[-1]:.1f} ms, of {len(ms):,}"


async def verified_record(session, id):
    record = read_record((await session.ask(p.GetRecord(id), p.RecordText)).text)
    verify(record)
    return record
