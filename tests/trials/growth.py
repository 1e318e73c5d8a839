"""The cost of verifying, replaying and recovering a race, at one size and at ten times that."""

import cProfile
import random
import time
import timeit
from contextlib import closing

from solrace.broadcast import replay
from solrace.record import read_record, write_record
from solrace.verify import verify
from solrace_server.store.journal import Journal
from tests.trials import tools
from tests.trials.state import room_state


def costs(path, racers, moves, repeats):
    """For each job: its CPU seconds, and its function calls, which no busy machine changes."""
    with closing(Journal(path)) as journal:
        room = tools.played_room(random.Random(1), racers, moves, "klondike", journal)

    def recover():
        with closing(Journal(path)) as journal:
            return journal.recover()

    assert [*map(room_state, recover())] == [room_state(room)]
    room.race.finish(now=moves, gone=set())
    text = write_record(room.race.record())
    jobs = {
        "verify": lambda: verify(read_record(text)),
        "replay": lambda: replay(read_record(text)),
        "recovery": recover,
    }
    for name, job in jobs.items():
        seconds = min(timeit.repeat(job, timer=time.process_time, number=1, repeat=repeats))
        with cProfile.Profile() as profile:
            job()
        yield name, seconds, sum(entry.callcount for entry in profile.getstats())


def trial(folder, racers, moves, repeats=5):
    figures = {}
    usual = list(costs(folder / "usual.db", racers, moves, repeats))
    for grown, size in ("moves", (racers, 10 * moves)), ("racers", (10 * racers, moves)):
        large = costs(folder / f"{grown}.db", *size, repeats)
        for (name, seconds, calls), (_, more_seconds, more_calls) in zip(usual, large, strict=True):
            assert more_calls < 13 * calls, name
            figures[f"{name}, ten times the {grown}"] = (
                f"{1000 * seconds:.1f} ms to {1000 * more_seconds:.1f} ms of CPU, "
                f"{more_calls / calls:.1f} times the calls"
            )
    return figures


if __name__ == "__main__":
    tools.run(trial, racers=6, moves=200)
