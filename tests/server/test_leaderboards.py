"""The order of the tables of best results, and of a daily deal."""

import pytest

from solrace import protocol as p
from solrace_server.clock import Clock
from tests.serving import play_like_a_person, reach


@pytest.mark.both_databases
async def test_the_table_of_points_has_the_most_first(venue):
    racers = await venue.race("ann", "bob", "cat", "dan", games=("poker-squares",), public=True)
    for racer, stride in zip(racers, (1, 2, 7, 11), strict=True):
        await play_like_a_person(venue, racer, [f"s-p{n * stride % 25 + 1}" for n in range(25)])
    await reach("results", *racers)
    points = [standing.points for standing in racers[0].race.results.standings]
    table = await racers[0].ask(p.GetTop("poker-squares", "points"), p.Forms)
    assert [form.best_points for form in table.forms] == sorted(filter(None, points))[::-1]


@pytest.mark.both_databases
async def test_equal_results_share_a_place_in_the_daily_table(venue, monkeypatch):
    monkeypatch.setattr(Clock, "today", lambda _: "2030-01-01")
    for name in "ann", "bob", "cat":
        racer = await venue.connect(name)
        await racer.enter(p.Daily("wish"))
        await reach("running", racer)
        if name == "cat":
            await play_like_a_person(venue, racer, venue.room(racer).race.state.deal.solution)
        else:
            racer.send(p.GiveUp())
        await reach("results", racer)
    table = await racer.ask(p.GetDaily("wish"), p.DailyTable)
    assert {each.label: each.place for each in table.standings} == {"cat": 1, "ann": 2, "bob": 2}
