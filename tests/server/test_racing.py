"""A race from lobby to results, over real sockets."""

import pytest

from solrace import protocol as p
from solrace.record import read_record
from solrace.verify import verify
from tests.lines import winning_line
from tests.raw import Raw
from tests.serving import play, reach, secret_of, serving, start


def places(session):
    return {each.label: (each.place, each.outcome) for each in session.race.results.standings}


@pytest.mark.parametrize(("score", "winner"), [("time", "hare"), ("moves", "tortoise")])
@pytest.mark.both_databases
async def test_the_score_decides_the_winner(venue, score, winner):
    hare, tortoise = await venue.race("hare", "tortoise", seed="ms-1", score=score)
    watcher = await venue.watcher(hare)
    await play(hare, ["t1-c", "u", *winning_line()])
    await play(tortoise, winning_line())
    await reach("results", hare, tortoise, watcher)

    assert places(watcher)[winner] == (1, "won")
    assert sorted(places(watcher).values()) == [(1, "won"), (2, "won")]
    assert [board.piles for board in watcher.race.boards] == [hare.hand.position.piles] * 2
    assert not hare.race.warning
    record = await watcher.ask(p.GetRecord(hare.race.info.id), p.RecordText)
    assert verify(read_record(record.text)) == hare.race.results.standings


@pytest.mark.both_databases
async def test_it_starts_when_two_are_ready_and_a_rematch_keeps_the_settings(venue):
    ann, bob = await venue.lobby("ann", "bob", games=("golf",), score="moves", undo=False)
    ids = set()
    for _ in range(2):
        ann.send(p.Ready())
        await bob.until(lambda: bob.lobby.racers[0].ready)
        assert bob.lobby.phase != "running"
        bob.send(p.Ready())
        await reach("running", ann, bob)
        info = ann.race.info
        assert (info.game, info.score, info.undo) == ("golf", "moves", False)
        ann.send(p.GiveUp())
        bob.send(p.GiveUp())
        await reach("results", ann, bob)
        assert places(ann) == {"ann": (1, "gave up"), "bob": (1, "gave up")}
        ids.add((info.id, ann.race.results.opened.seed))
    assert len({seed for _, seed in ids}) == 2


async def test_a_deal_is_proven_by_default_and_par_comes_with_the_results(venue):
    (ann,) = await venue.lobby("ann", games=("tripeaks",), any_deal=False)
    await start(ann)
    assert ann.lobby.proof == "proven"
    await play(ann, venue.room(ann).race.state.deal.solution)
    await reach("results", ann)
    assert places(ann) == {"ann": (1, "won")}
    assert len(ann.race.results.opened.solution) == ann.hand.moves


async def test_the_welcome_says_what_the_server_offers(tmp_path):
    async with serving(tmp_path, owner=secret_of("ann"), ssh_command="ssh example.com") as venue:
        for name in "ann", "bob":
            (welcome,) = (await Raw.connect(venue, name)).stream
            assert (welcome["ssh"], welcome["opens_rooms"]) == ("ssh example.com", name == "ann")
