"""Gets a room its next deal."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from solrace.protocol import Proof
from solrace_server.deals.dealer import Dealer, Order, fresh_seed
from solrace_server.logic.deal import Deal, DealRequest
from solrace_server.logic.room import Room


class DealSupply:
    __slots__ = ("_act", "_dealer", "_order", "_room")

    def __init__(
        self, room: Room, dealer: Dealer, act: Callable[[Callable[[], None]], None]
    ) -> None:
        """`act` makes a change to the room when a deal arrives."""
        self._room, self._dealer, self._act = room, dealer, act
        self._order: Order | None = None

    def update(self) -> bool:
        """Supply or order what the room needs now. True if it has just got a deal."""
        room = self._room
        if not room.waiting or room.closed:
            return False
        request = room.deal_request()
        found = None if room.deal else self._at_hand(request)
        if found:
            self._supply(found)
        wanted = request[:2] if not room.deal or room.deal.proof == "searching" else None
        if wanted != (self._order and (self._order.game, self._order.seed)):
            self._cancel()
            if wanted:
                self._order = Order(*wanted, room.address, self._on_arrival)
                self._dealer.order(self._order)
        return found is not None

    def close(self) -> None:
        """A proven deal that nobody has seen goes back to stock."""
        room, deal = self._room, self._room.deal
        self._cancel()
        if deal and deal.proof == "proven" and not (room.settings.seed or room.policy.attempt):
            self._dealer.offer(deal)

    def _at_hand(self, request: DealRequest) -> Deal | None:
        room, (game, seed, proven) = self._room, request
        if attempt := room.policy.attempt:
            return attempt.deal
        if not proven:
            proof: Proof = "unproven" if room.rules.needs_proof else "needless"
            return Deal(game, seed or fresh_seed(), proof)
        return Deal(game, seed, "searching") if seed else self._dealer.take(game)

    def _supply(self, deal: Deal) -> None:
        self._room.deal = replace(deal, salt=fresh_seed())

    def _on_arrival(self, deal: Deal) -> None:
        self._order = None
        self._act(partial(self._accept, deal))

    def _accept(self, deal: Deal) -> None:
        room = self._room
        room.learn_proof(deal)
        if room.waiting and not room.deal and not room.settings.seed:
            self._supply(deal)

    def _cancel(self) -> None:
        if self._order:
            self._dealer.cancel(self._order)
            self._order = None
