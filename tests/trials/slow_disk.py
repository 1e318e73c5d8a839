"""A quiet race on a disk whose every sync is slow. Needs a C compiler, to build what slows them."""

import asyncio
import random
import subprocess
import time
from contextlib import AsyncExitStack
from unittest.mock import patch

from tests.serving import Venue, play
from tests.trials import tools

_SLOW_SYNCS = """
    #define _GNU_SOURCE
    #include <sys/syscall.h>
    #include <unistd.h>
    int fsync(int file) { usleep(1000 * MS); return syscall(SYS_fsync, file); }
    int fdatasync(int file) { usleep(1000 * MS); return syscall(SYS_fdatasync, file); }
"""


async def trial(folder, moves, ms):
    library = folder / "slow_syncs.so"
    build = ["cc", "-shared", "-fPIC", f"-DMS={ms}", "-o", library, "-x", "c", "-"]
    subprocess.run(build, input=_SLOW_SYNCS, text=True, check=True)
    async with AsyncExitStack() as stack:
        with patch.dict("os.environ", LD_PRELOAD=str(library)):
            server = stack.enter_context(tools.serve(folder / "data"))
        (ann,) = await Venue(stack, server.port).race("ann")
        rng, waits = random.Random(1), []
        for _ in range(moves):
            await asyncio.sleep(rng.uniform(0, 0.4))
            move = tools.any_move(ann.hand.legal_moves(), ann.hand.can_undo, rng)
            began = time.perf_counter()
            await play(ann, [move])
            waits.append(time.perf_counter() - began)
        tools.check_log(server)
    return {
        "acknowledgements": tools.spread(waits),
        "that took over half a sync": sum(wait > ms / 2000 for wait in waits),
    }


if __name__ == "__main__":
    tools.run(trial, moves=100, ms=50)
