"""The dealer, with its real worker process."""

import asyncio

import pytest

from solrace import Game
from solrace_server.deals.dealer import Dealer, Order
from tests.serving import play, start


@pytest.fixture
async def dealer():
    dealer = Dealer()
    task = asyncio.create_task(dealer.run())
    yield dealer
    task.cancel()
    await asyncio.wait([task])


def order(dealer, game, address="here"):
    deal = asyncio.Future()
    dealer.order(Order(game, "", address, deal.set_result))
    return deal


async def test_every_deal_is_fresh_secret_and_comes_with_a_line_that_wins(dealer):
    deals = await asyncio.gather(*(order(dealer, "clock") for _ in range(5)))
    assert len({deal.seed for deal in deals}) == 5
    for deal in deals:
        assert len(bytes.fromhex(deal.seed)) >= 16
        game = Game.deal("clock", deal.seed)
        for move in deal.solution:
            game.play(move)
        assert game.status == "won"


async def test_a_flood_of_lobbies_does_not_starve_another_address(dealer):
    flood = [order(dealer, "golf", "flooder") for _ in range(300)]
    await order(dealer, "wish", "somebody else")
    assert sum(deal.done() for deal in flood) < 30


async def test_a_worker_that_dies_is_replaced(dealer):
    await order(dealer, "wish")
    dealer._worker.kill()
    assert (await order(dealer, "wish")).proof == "proven"


@pytest.mark.parametrize(
    ("settings", "proof"),
    [
        ({"games": ("memory",)}, "needless"),
        ({"any_deal": True}, "unproven"),
        ({"seed": "ms-1"}, "proven"),
        ({"games": ("clock",), "seed": "a lost one"}, "unproven"),
    ],
)
async def test_the_lobby_says_whether_the_deal_is_proven(venue, settings, proof):
    (ann,) = await venue.lobby("ann", **{"any_deal": False} | settings)
    await ann.until(lambda: ann.lobby.proof != "searching")
    assert ann.lobby.proof == proof


async def test_a_race_on_a_chosen_seed_gets_its_proof_while_it_runs(venue):
    (ann,) = await venue.lobby("ann", seed="ms-2", any_deal=False)
    await start(ann)
    await ann.until(lambda: ann.lobby.proof == "proven")
    await play(ann, venue.room(ann).race.state.solution)
    assert ann.hand.status == "won"
