"""The dealer and its workers, with real processes."""

import asyncio
import os
from functools import partial

import pytest

from solrace import Game
from solrace import protocol as p
from solrace.record import read_record
from solrace_server.api import attempts, daily
from solrace_server.deals import proofs
from solrace_server.deals.dealer import Dealer
from solrace_server.deals.stock import Stock
from solrace_server.logic.deal import Deal, DealKind
from solrace_server.workers import Workers
from solrace_server.workers.pool import WorkerError
from tests.serving import play, reach, serving, start
from tests.trials.tools import eventually

WISH = DealKind("wish", "normal")


@pytest.fixture
async def workers():
    workers = Workers()
    yield workers
    await workers.close()


def wins(deal):
    game = Game.deal(deal.game, deal.seed)
    for move in deal.solution:
        game.play(move)
    return game.status == "won"


async def test_every_deal_is_fresh_secret_and_comes_with_a_line_that_wins(workers, tmp_path):
    dealer = Dealer(workers, tmp_path / "stock")
    deals = await asyncio.gather(*(dealer.find(DealKind("clock", "normal"), "a") for _ in range(5)))
    assert len({deal.seed for deal in deals}) == 5
    assert all(len(bytes.fromhex(deal.seed)) >= 16 and wins(deal) for deal in deals)


async def test_a_flood_does_not_starve_another_address_and_spare_work_goes_last(workers):
    pool, job = workers.replays, partial(proofs.search, WISH)
    spare = asyncio.ensure_future(pool.run(job))
    flood = [asyncio.ensure_future(pool.run(job, "flooder")) for _ in range(60)]
    await flood[0]
    await pool.run(job, "somebody else")
    assert sum(each.done() for each in flood) < 10 and not spare.done()
    await asyncio.gather(spare, *flood)


@pytest.mark.parametrize("fault", [partial(os._exit, 1), partial(int, "a secret seed")])
async def test_a_failed_job_says_nothing_of_its_input_and_the_next_one_works(workers, fault):
    with pytest.raises(WorkerError) as failure:
        await workers.proofs.run(fault)
    assert "secret" not in str(failure.value)
    assert await workers.proofs.run(partial(int, "7")) == 7


def test_a_deal_in_stock_goes_to_only_one_of_two_servers(tmp_path):
    deal = Deal("wish", "seed", "proven", difficulty="normal")
    Stock(tmp_path / "stock").add(deal)
    one, other = Stock(tmp_path / "stock"), Stock(tmp_path / "stock")
    assert one.count(WISH) == other.count(WISH) == 1
    assert (one.take(WISH), other.take(WISH)) == (deal, None)
    assert (tmp_path / "stock").stat().st_mode & 0o077 == 0


async def test_the_stock_follows_demand_and_survives_a_restart(tmp_path):
    async with serving(tmp_path) as venue:
        for _ in range(24):
            venue.server.dealer.take(WISH)
        await eventually(lambda: Stock(tmp_path / "stock").count(WISH) == 6)
    async with serving(tmp_path) as venue:
        venue.server.workers.proofs.size = 0
        (ann,) = await venue.race("ann", games=("wish",), any_deal=False)
        assert ann.lobby.proof == "proven" and wins(venue.room(ann).race.state.deal)


async def test_a_room_takes_no_second_deal_until_a_rematch_is_starting(venue):
    (ann,) = await venue.race("ann", games=("wish",), any_deal=False)
    ann.send(p.GiveUp())
    await reach("results", ann)
    assert venue.room(ann).deal is None
    await start(ann)
    assert ann.lobby.proof == "proven"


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
    assert (ann.lobby.proof, ann.lobby.impossible) == (proof, settings.get("seed") == "a lost one")


def test_a_chosen_deal_that_a_short_search_leaves_open_gets_one_long_search(monkeypatch):
    monkeypatch.setattr(proofs, "_SECONDS_FOR_A_CHOSEN_DEAL", 1e-9)
    deal = proofs.prove_chosen(Deal("freecell", "ms-1", "searching"))
    assert (deal.proof, deal.needs_par) == ("unproven", True)
    deal = proofs.with_par(deal)
    assert (deal.proof, deal.needs_par, wins(deal)) == ("proven", False, True)


async def test_a_race_on_a_chosen_seed_gets_its_proof_while_it_runs(venue):
    (ann,) = await venue.lobby("ann", seed="ms-2", any_deal=False)
    await start(ann)
    await ann.until(lambda: ann.lobby.proof == "proven")
    await play(ann, venue.room(ann).race.state.deal.solution)
    assert ann.hand.status == "won"


@pytest.mark.parametrize("idle", [True, False])
async def test_par_is_polished_when_there_is_time_and_holds_up_nothing(venue, idle):
    venue.server.workers.idle.size = int(idle)
    (ann,) = await venue.race("ann", any_deal=False, difficulty="easy")
    assert (ann.lobby.difficulty, ann.race.info.difficulty) == ("easy", "easy")
    state = venue.room(ann).race.state
    await eventually(lambda: state.deal.polished == idle)
    ann.send(p.GiveUp())
    await reach("results", ann)
    record = read_record((await ann.ask(p.GetRecord(ann.race.info.id), p.RecordText)).text)
    assert (record.solution, record.difficulty) == (state.deal.solution, "easy")
    assert wins(state.deal)


async def test_a_daily_deal_waits_for_its_proof_and_costs_no_attempt(venue, monkeypatch):
    monkeypatch.setattr(attempts, "_PROOF_SECONDS", 0.05)
    ann, pool = await venue.connect("ann"), venue.server.workers.proofs
    pool.size = 0
    with pytest.raises(p.Rejected, match="not proven winnable yet"):
        await ann.enter(p.Daily("wish"))
    monkeypatch.undo()
    pool.size = 1
    assert (await ann.enter(p.Daily("wish"))).proof == "proven"


async def test_daily_deals_are_made_ahead_of_time(tmp_path, monkeypatch):
    monkeypatch.setattr(daily, "_SETTLING_SECONDS", 0)
    monkeypatch.setattr(daily, "FAMILIES", [type(Game.deal("wish", "").rules)])
    monkeypatch.setattr("solrace_server.clock.Clock.today", lambda _: "2030-01-31")
    async with serving(tmp_path) as venue, asyncio.timeout(60):
        venue.server.workers.proofs.size = 0  # They take nothing from the rooms.
        while not (deal := await venue.server.archive.stored_deal("2030-02-01", "wish")):
            await asyncio.sleep(0.01)
    assert deal.polished and wins(deal)
