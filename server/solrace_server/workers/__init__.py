"""Work that is too heavy for the event loop, in other processes.

Each kind has a pool of its own, so that the operating system lets urgent work interrupt the rest.
"""

import asyncio
import os

from solrace_server.workers.pool import WorkerPool


class Workers:
    def __init__(self) -> None:
        spare_cores = max(1, (os.cpu_count() or 1) - 1)
        self.bots = WorkerPool(spare_cores, niceness=5)
        self.proofs = WorkerPool(spare_cores, niceness=10)
        self.replays = WorkerPool(1, niceness=10)
        # Results wait for its transactions, so it is not far behind the server.
        self.corrections = WorkerPool(2, niceness=5, stuck_after=None)
        self.idle = WorkerPool(spare_cores, niceness=19, yields_to=self.proofs)

    async def close(self) -> None:
        pools = self.bots, self.proofs, self.replays, self.corrections, self.idle
        await asyncio.gather(*(pool.close() for pool in pools))
