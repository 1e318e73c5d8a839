"""What a move costs on the embedded default, and on one, two and four servers with PostgreSQL.

Every server has the same paced load, so the total grows with their number. PostgreSQL waits for
the disk as it does by default. The servers share one core, and PostgreSQL and the clients another.
Everything stays on loopback.
"""

import argparse
import gc
import json
import os
import signal
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from time import perf_counter as now

from tests.bench.load import (
    CORES,
    PERIOD,
    TICK,
    Load,
    free_port,
    open_rooms,
    percentile_ms,
    rss_kib,
    running,
)
from tests.bench.servers import solrace
from tests.postgres import PostgresProcess


def cpu_seconds(*pids):
    stats = (Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split() for pid in pids)
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / TICK


def with_children(pid):
    return [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def run(servers, rooms, warmup, seconds):
    """With no `servers`, one on its data folder."""
    os.sched_setaffinity(0, CORES[:1])
    with ExitStack() as stack:
        folder, load, pids = stack.enter_context(tempfile.TemporaryDirectory()), Load(PERIOD), []
        postgres = stack.enter_context(PostgresProcess(durable=True)) if servers else None
        os.environ["SOLRACE_DATABASE"] = postgres.url() if postgres else ""
        empty = database_seconds(postgres) if postgres else 0
        for _ in range(servers or 1):
            pids.append(stack.enter_context(running(solrace, port := free_port(), folder)))
            open_rooms(load, solrace, port, rooms, int((warmup + seconds + 3) / PERIOD))
        opening = database_seconds(postgres) - empty if postgres else 0
        for client in load.clients.values():
            stack.callback(client.ws.sock.close)

        def clocks():
            if not postgres:
                return now(), cpu_seconds(*pids), 0, 0, 0
            sql = "SELECT pg_current_wal_lsn() - '0/0', sum(last_batch) FROM nodes"
            ((wal, commits),) = postgres.sql(sql, name="")
            return now(), cpu_seconds(*pids), database_seconds(postgres), int(wal), int(commits)

        gc.disable()  # A pause here would count as the servers'.
        stack.callback(gc.enable)
        load.start()
        load.run(warmup)
        before = clocks()
        load.run(0.5)  # Catches up on what fell due while the clocks were read.
        load.reset_counts()
        load.run(seconds)
        wall, own, database, wal, commits = (b - a for a, b in zip(before, clocks(), strict=True))
        moves = len(load.latencies) * wall / seconds
        figures = {
            "servers": servers or "embedded",
            "moves_per_s": round(moves / wall),
            "missed_moves": load.missed,
            "servers_us_per_move": round(own / moves * 1e6, 1),
            "postgres_us_per_move": round(database / moves * 1e6, 1),
            "ack_p50_ms": percentile_ms(load.latencies, 50),
            "ack_p99_ms": percentile_ms(load.latencies, 99),
            "commits_per_s": round(commits / wall),
            "wal_bytes_per_move": round(wal / moves),
            "rss_mib_per_server": round(sum(map(rss_kib, pids)) / len(pids) / 1024),
        }
        if servers == 1:
            seconds = opening + ending_seconds(postgres, load, rooms)
            figures["postgres_ms_per_race_apart_from_moves"] = round(1000 * seconds / rooms, 1)
        if servers > 1:
            figures["handover_s"] = handover_seconds(postgres, pids[0])
        return figures


def ending_seconds(postgres, load, rooms):
    """PostgreSQL's CPU for storing every race's results."""
    load.next_due = float("inf")
    load.run(0.2)
    before = database_seconds(postgres)
    for racer in load.racers:
        racer.say("give_up")
    for _ in range(60):
        load.run(1)
        if postgres.sql("SELECT count(*) FROM races", name="") == [(rooms,)]:
            return database_seconds(postgres) - before
    raise TimeoutError


def handover_seconds(postgres, pid):
    """From SIGTERM until other servers have all of that server's rooms in their own journals."""
    began = now()
    os.kill(pid, signal.SIGTERM)
    sql = "SELECT count(*) FROM rooms WHERE log = (SELECT min(id) FROM nodes)"
    while postgres.sql(sql, name="") != [(0,)]:
        assert now() < began + 60
        time.sleep(0.05)
    return round(now() - began, 2)


def database_seconds(postgres):
    """Of all its processes. One that has ended counts among its parent's children."""
    pid = postgres.process.pid
    stat = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    total = (int(stat[13]) + int(stat[14])) / TICK
    for each in with_children(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            total += cpu_seconds(each)
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("servers", type=int, nargs="*", default=[0, 1, 2, 4], help="0: embedded")
    parser.add_argument("--rooms", type=int, default=125, help="on each server (default: 125)")
    parser.add_argument("--warmup", type=float, default=5, help="seconds (default: 5)")
    parser.add_argument("--seconds", type=float, default=15, help="seconds (default: 15)")
    args = parser.parse_args()
    for servers in args.servers:
        print(json.dumps(run(servers, args.rooms, args.warmup, args.seconds)), flush=True)


if __name__ == "__main__":
    main()
