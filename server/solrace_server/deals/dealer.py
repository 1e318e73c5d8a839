"""Fresh secret deals that are known to be winnable, found by a worker process."""

import asyncio
import logging
import secrets
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import json

from solrace_server.logic.deal import Deal

log = logging.getLogger(__name__)

_STOCK = 2
_GAMES_STOCKED = 32
_RESTOCK_SECONDS = 30
"""How long after a game was last asked for the worker still tries to stock it."""
_ORDER_SECONDS = 120
_STUCK_SECONDS = 60


def fresh_seed() -> str:
    return secrets.token_hex(16)


@dataclass(eq=False)
class Order:
    game: str
    seed: str
    """The host's own seed, to prove if we can; or empty, for any winnable deal."""
    address: str
    deliver: Callable[[Deal], None]
    placed: float = field(default_factory=time.monotonic)


class Dealer:
    def __init__(self) -> None:
        self.orders: list[Order] = []
        self._stock: dict[str, list[Deal]] = {}
        self._asked: dict[str, float] = {}
        self._spent = Counter[str]()
        """The worker's recent milliseconds, for each address and for each game."""
        self._work = asyncio.Event()
        self._worker: asyncio.subprocess.Process | None = None

    def take(self, game: str) -> Deal | None:
        """A proven deal from stock, if there is one."""
        self._stock[game] = stock = self._stock.pop(game, [])
        self._asked[game] = time.monotonic()
        if len(self._stock) > _GAMES_STOCKED:
            stalest = next(iter(self._stock))
            del self._stock[stalest], self._asked[stalest]
        self._work.set()
        return stock.pop() if stock else None

    def offer(self, deal: Deal) -> None:
        """Hand a proven deal that nobody has seen to whoever has waited longest, or stock it."""
        for order in self.orders:
            if order.game == deal.game and not order.seed:
                self.cancel(order)
                order.deliver(deal)
                return
        if deal.game in self._stock and len(self._stock[deal.game]) < 2 * _STOCK:
            self._stock[deal.game].append(deal)

    def order(self, order: Order) -> None:
        self.orders.append(order)
        self._work.set()

    def cancel(self, order: Order) -> None:
        with suppress(ValueError):
            self.orders.remove(order)

    async def run(self) -> None:
        try:
            while True:
                if order := self._next():
                    await self._work_on(order)
                else:
                    self._work.clear()
                    await self._work.wait()
        finally:
            await self._stop_worker()

    def _next(self) -> Order | None:
        """Whoever has had least of the worker lately goes first, so a flood waits for itself."""
        now, spent = time.monotonic(), self._spent
        orders = [o for o in self.orders if o.seed or now < o.placed + _ORDER_SECONDS] or [
            Order(game, "", "", self.offer)
            for game, stock in self._stock.items()
            if len(stock) < _STOCK and now < self._asked[game] + _RESTOCK_SECONDS
        ]
        return min(orders, key=lambda o: (spent[o.address], spent[o.game]), default=None)

    async def _work_on(self, order: Order) -> None:
        began = time.monotonic()
        deal = await self._attempt(order)
        cost = int(1000 * (time.monotonic() - began))
        self._spent = +Counter({payer: ms * 15 // 16 for payer, ms in self._spent.items()})
        self._spent.update({order.address: cost, order.game: cost})
        if not order.seed:
            if deal.solution:
                self.offer(deal)
        elif order in self.orders:
            self.cancel(order)
            order.deliver(deal)

    async def _attempt(self, order: Order) -> Deal:
        try:
            self._worker = worker = self._worker or await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "solrace_server.deals.prover"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # It may share a terminal with a player.
                limit=1 << 20,
            )
            assert worker.stdin and worker.stdout
            worker.stdin.write(json.encode([order.game, order.seed]) + b"\n")
            async with asyncio.timeout(_STUCK_SECONDS):
                return json.decode(await worker.stdout.readline(), type=Deal)
        except (OSError, RuntimeError, ValueError) as error:
            log.warning("the solver's process failed on %s (%s)", order.game, type(error).__name__)
            await self._stop_worker()
            await asyncio.sleep(1)
            return Deal(order.game, order.seed)

    async def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.communicate()
