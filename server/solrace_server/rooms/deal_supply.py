"""Gets a room its next deal, and then that deal's proof or par."""

import asyncio
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from solrace_server.deals.proofs import fresh_seed
from solrace_server.logic.deal import Deal, DealKind, DealRequest
from solrace_server.logic.room import Room
from solrace_server.rooms.services import Services


class DealSupply:
    __slots__ = ("_act", "_room", "_services", "_task", "_wanted")

    def __init__(
        self, room: Room, services: Services, act: Callable[[Callable[[], None]], None]
    ) -> None:
        """`act` makes a change to the room when something arrives."""
        self._room, self._services, self._act = room, services, act
        self._wanted: DealKind | Deal | None = None
        """A kind of deal to find, or a deal to solve."""
        self._task: asyncio.Task[None] | None = None

    def update(self) -> bool:
        """Supply or order what the room needs now. True if it has just got a deal."""
        room = self._room
        if room.wants_deal:
            request = room.deal_request()
            if deal := self._at_hand(request):
                self._supply(deal)
            self._want(_unsolved(room) if deal else request.kind)
            return deal is not None
        self._want(_unsolved(room))
        return False

    def close(self) -> None:
        self._want(None)
        deal = self._room.deal
        if deal and deal.difficulty and not self._room.attempt:
            self._services.dealer.give_back(deal)

    def _at_hand(self, request: DealRequest) -> Deal | None:
        room, (kind, chosen, proven) = self._room, request
        if attempt := room.attempt:
            return attempt.deal
        proof = Deal.proof_before_search(room.rules, proven)
        if chosen:
            return Deal(kind.game, chosen.seed, proof, board=chosen.board)
        if not proven:
            return Deal(kind.game, fresh_seed(), proof)
        return None if self._wanted == kind else self._services.dealer.take(kind)

    def _supply(self, deal: Deal) -> None:
        self._room.deal = replace(deal, salt=fresh_seed())

    def _want(self, wanted: DealKind | Deal | None) -> None:
        if wanted != self._wanted:
            if self._task:
                self._task.cancel()
            self._wanted = wanted
            self._task = self._services.tasks.spawn(self._fetch(wanted)) if wanted else None

    async def _fetch(self, wanted: DealKind | Deal) -> None:
        room, dealer = self._room, self._services.dealer
        if isinstance(wanted, DealKind):
            change = partial(self._supply, await dealer.find(wanted, room.address))
        else:
            solve = dealer.prove if wanted.proof == "searching" else dealer.polish
            change = partial(room.learn_solution, await solve(wanted, room.address))
        self._wanted = self._task = None
        self._act(change)


def _unsolved(room: Room) -> Deal | None:
    deal = room.race.state.deal if room.race and not room.race.is_over else room.deal
    if deal and (deal.proof == "searching" or deal.needs_par):
        return deal
    return None
