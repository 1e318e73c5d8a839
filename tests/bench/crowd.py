"""Solrace under a crowd: `many` small races and a restart, or one `big` race with an audience."""

import argparse
import json
import tempfile
from time import perf_counter as now

from tests.bench.load import Load, free_port, measure, open_rooms, rss_kib, running
from tests.bench.servers import solrace

CROWDS = {  # Rooms, racers and watchers in each, and the seconds between a racer's moves.
    "many": (2500, 4, 2, 2.0),
    "big": (1, 64, 2000, 0.5),
}


def reconnect(clients, port):
    """Everybody connects at once, and then waits to be back in their race."""
    for client in clients:
        client.ws.sock.close()
        client.connect(port)
    for client in clients:
        client.greet()
        client.say(client.entry, code=client.code)
    for client in clients:
        if client.expect("lobby")["phase"] != "running":
            raise SystemExit("a race did not come back")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowd", choices=CROWDS)
    rooms, racers, watchers, period = CROWDS[parser.parse_args().crowd]
    port, load = free_port(), Load(period)
    with tempfile.TemporaryDirectory() as folder:
        with running(solrace, port, folder) as pid:
            idle_rss = rss_kib(pid)
            open_rooms(load, solrace, port, rooms, 100, racers, watchers)
            figures = measure(load, pid, idle_rss, warmup=5, seconds=20)
        killed = now()
        with running(solrace, port, folder):
            figures["restart_s"] = round(now() - killed, 2)
            reconnect(list(load.clients.values()), port)
            figures["all_back_s"] = round(now() - killed, 2)
    print(json.dumps({"connections": len(load.clients)} | figures))


if __name__ == "__main__":
    main()
