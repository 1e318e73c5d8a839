"""Fresh secret deals that are known to be winnable, from a stock that follows demand."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from solrace.games import rules_for
from solrace_server.deals import proofs
from solrace_server.deals.stock import Stock
from solrace_server.logic.deal import Deal, DealKind
from solrace_server.workers import Workers
from solrace_server.workers.pool import WorkerError, WorkerPool

log = logging.getLogger(__name__)

_T = TypeVar("_T")

_DEMAND_SECONDS = 60
_LEAST_STOCK, _MOST_STOCK = 2, 100
"""In between, the stock of a kind is a quarter of what was asked for in the last minute."""


class Dealer:
    def __init__(self, workers: Workers, folder: Path) -> None:
        self.waiting = 0
        """How many rooms are waiting for a deal."""
        self._workers, self._stock = workers, Stock(folder)
        self._asked: dict[DealKind, deque[float]] = {}
        self._restocking = Counter[DealKind]()
        self._demand = asyncio.Event()

    def take(self, kind: DealKind) -> Deal | None:
        """A deal from stock, if there is one."""
        self._asked.setdefault(kind, deque(maxlen=4 * _MOST_STOCK)).append(time.monotonic())
        self._demand.set()
        return self._stock.take(kind)

    async def find(self, kind: DealKind, address: str) -> Deal:
        """Search until there is one."""
        self.waiting += 1
        try:
            return await self._find(kind, self._workers.proofs, address)
        finally:
            self.waiting -= 1

    async def find_ahead(self, kind: DealKind) -> Deal:
        """A deal with its par, for later. It takes only CPU time that nothing else wants."""
        deal = await self._find(kind, self._workers.idle, "")
        return await self.polish(deal, "") if deal.needs_par else deal

    def give_back(self, deal: Deal) -> None:
        """For a deal that nobody has seen."""
        if self._stock.count(DealKind(deal.game, deal.difficulty)) < _MOST_STOCK:
            self._stock.add(replace(deal, salt=""))

    async def prove(self, deal: Deal, address: str) -> Deal:
        """Try to win a deal that a host chose."""
        job = partial(proofs.prove_chosen, deal)
        return await _run(self._workers.proofs, job, address) or replace(deal, proof="unproven")

    async def polish(self, deal: Deal, address: str) -> Deal:
        """Shorten its solution, with CPU time that nothing else wants."""
        job = partial(proofs.with_par, deal)
        return await _run(self._workers.idle, job, address) or replace(deal, polished=True)

    async def run(self) -> None:
        await asyncio.gather(*(self._restock() for _ in range(self._workers.proofs.size)))

    async def _find(self, kind: DealKind, pool: WorkerPool, address: str) -> Deal:
        if not rules_for(kind.game).needs_proof:
            return Deal(kind.game, proofs.fresh_seed(), "needless")
        while True:
            if deal := self._stock.take(kind) or await _search(kind, pool, address):
                return deal

    async def _restock(self) -> None:
        while True:
            self._demand.clear()
            short = [kind for kind in self._asked if self._shortage(kind) > 0]
            if not short:
                await self._demand.wait()
            for kind in short:
                if self._shortage(kind) > 0:
                    self._restocking[kind] += 1
                    deal = await _search(kind, self._workers.proofs, "")
                    self._restocking[kind] -= 1
                    if deal and not self._stock.add(deal):
                        self._asked[kind].clear()

    def _shortage(self, kind: DealKind) -> int:
        asked = self._asked[kind]
        while asked and asked[0] < time.monotonic() - _DEMAND_SECONDS:
            asked.popleft()
        wanted = max(_LEAST_STOCK, len(asked) // 4) if asked else 0
        return wanted - self._stock.count(kind) - self._restocking[kind]


async def _search(kind: DealKind, pool: WorkerPool, address: str) -> Deal | None:
    return await _run(pool, partial(proofs.search, kind), address)


async def _run(pool: WorkerPool, job: Callable[[], _T], address: str) -> _T | None:
    try:
        return await pool.run(job, address)
    except WorkerError as error:
        log.warning("a solver's process failed (%s)", error)
        await asyncio.sleep(1)
        return None
