"""Ratings follow skill, and cannot be farmed. `pytest -s` prints the simulation's figures."""

import random
from collections import Counter, defaultdict
from statistics import correlation

import pytest

from solrace import protocol as p
from solrace.scoring import Player, Standing
from solrace_server.logic.careers import Career, own_results, rate_race, rating_changes
from solrace_server.logic.ratings import Entrant, Skill, rate
from tests.lines import winning_line
from tests.server.room_driver import RoomDriver, to_progress

SOLVED = {"outcome": "won", "progress": 52, "moves": 100}
ONE_CARD = {"outcome": "gave up", "progress": 1, "moves": 1}
HALFWAY = {"outcome": "gave up", "progress": 26, "moves": 60}
IDLE = {"outcome": "gave up"}
LEFT = {"outcome": "left"}


class League(defaultdict):
    def __init__(self):
        super().__init__(Skill)

    def race(self, *entries):
        """Names with how their games went, in the order of their places."""
        entrants = []
        for place, (name, game) in enumerate(entries, 1):
            own = Standing([Player(name)], **game)
            played = own.outcome, own.progress, own.moves, own.too_fast
            entrants.append(Entrant(name, place, *played, own.progress > 0, own.progress >= 26))
        rate(entrants, self)


def changes(night):
    careers = {name: Career(id, name, "freecell") for id, name in enumerate(("ann", "bob"))}
    ratings = rating_changes(rate_race(night.records[-1], careers))
    return {each.name: each.after - each.before for each in ratings}


def test_giving_up_together_changes_nothing():
    night = RoomDriver("ann", "bob", rated=True).start()
    night.give_up("ann", "bob")
    assert changes(night) == {"ann": 0, "bob": 0}


@pytest.mark.parametrize("cards", [0, 3, 52])
def test_leaving_always_loses_but_only_a_solved_deal_gains_from_somebody_who_never_moved(cards):
    night = RoomDriver("ann", "bob", rated=True).start()
    night.leave("bob")
    night.play("ann", to_progress(cards) if cards else [])
    if cards < 52:
        night.give_up("ann")
    assert changes(night)["bob"] < 0 <= changes(night)["ann"]
    assert (changes(night)["ann"] > 0) == (cards == 52)


def test_a_script_keeps_its_place_and_moves_no_rating_unless_it_loses():
    night = RoomDriver("ann", "bob", rated=True).start()
    night.play("ann", winning_line(), pace=1)
    night.give_up("bob")
    assert night.room.results.verdict.headline.startswith("ann (too fast for a person) wins")
    assert changes(night) == {"ann": 0, "bob": 0}
    night.start().play("ann", ["t1-c", "u"] * 200, pace=1)
    night.play("bob", to_progress(3))
    night.give_up("ann", "bob")
    assert night.room.results.standings[0].too_fast and changes(night)["ann"] < 0


def test_a_round_that_somebody_never_saw_is_not_rated_for_them():
    night = RoomDriver("ann", "bob", rated=True, rounds=3).start()
    for comes_back in False, True:
        if night.room.race.is_playing("bob"):
            night.finish_in_order("ann", "bob")
        night.join("bob")
        night.do("ann", p.Start())
        night.drop("bob")
        night.wait(3000)
        if comes_back:
            night.join("bob")
            night.drop("bob")
        night.finish_in_order("ann")
        night.wait(60_000 - 200 * len(winning_line()))
        assert ("bob" in changes(night)) == comes_back


def test_a_new_name_is_provisional_until_it_has_played_enough_people():
    league = League()
    for rival in "bob", "bob", "bob", "bob", "bob", "cat", "dan":
        assert league["ann"].provisional
        league.race(("ann", SOLVED), (rival, HALFWAY))
    assert not league["ann"].provisional


def test_names_that_only_make_a_few_moves_never_rank_anybody():
    league, spares = League(), [*"abcd"]
    for _ in range(50):
        league.race(("farmer", SOLVED), *((name, ONE_CARD) for name in spares))
    assert all(skill.provisional for skill in league.values()) and league["farmer"].rating == 1040


def test_a_first_needs_progress_of_ones_own_and_somebody_beaten():
    night = RoomDriver("ann", "bob", "cat", teams=2).start()
    night.finish_in_order("ann")
    night.play("bob", ["t1-c"])
    night.give_up("bob", "cat")
    results = own_results(night.records[0], paused=False, attempt="", private=False)
    assert night.room.results.verdict.labels == ["ann", "cat"]
    assert [result.first for result in results.values()] == [True, False, False]


def test_the_better_of_two_friends_stays_ahead():
    league, rng = League(), random.Random(1)
    for name in "ann", "bob":
        league[name].races, league[name].rivals = 9, list("xyz")
    for _ in range(500):
        first, second = ("ann", "bob") if rng.random() < 0.8 else ("bob", "ann")
        league.race((first, SOLVED), (second, SOLVED))
    assert 940 <= league["bob"].rating < 1000 < league["ann"].rating <= 1060
    for _ in range(30):
        before = league["bob"].mu
        league.race(("ann", SOLVED), ("bob", LEFT))
        assert league["bob"].mu < before


def ranks(values):
    return [sorted(values).index(value) for value in values]


@pytest.mark.parametrize("seed", range(3))
def test_a_league_with_farmers_in_it(seed):
    """200 players each race 30 times, in twos to fours. Twelve of middling skill farm as well."""
    rng, league, raced = random.Random(seed), League(), Counter()
    skills = {f"player {n}": rng.gauss(0, 1) for n in range(200)}
    farmers = sorted(skills, key=skills.get)[94:106]
    throwaway = (f"throwaway {n}" for n in range(10**6))

    def farm(farmer, method):
        ring = [f"{farmer}'s helper {n}" for n in range(3)]
        if method == 0:
            league.race((farmer, IDLE), (next(throwaway), LEFT))
        elif method == 1:
            league.race((farmer, SOLVED), (next(throwaway), ONE_CARD))
        elif method == 2:
            league.race((farmer, SOLVED), *((next(throwaway), ONE_CARD) for _ in range(7)))
        else:
            league.race((farmer, SOLVED), *((each, HALFWAY) for each in rng.sample(ring, 3)))

    while len(waiting := [name for name in skills if raced[name] < 30]) > 1:
        field = rng.sample(waiting, min(len(waiting), rng.randint(2, 4)))
        field.sort(key=lambda name: -skills[name] - rng.gauss(0, 1))
        league.race(*((name, SOLVED) for name in field))
        raced.update(field)
        for farmer in set(field) & set(farmers):
            for _ in range(3):
                farm(farmer, farmers.index(farmer) % 4)

    table = sorted(skills, key=lambda name: -league[name].rating)
    fit = correlation(ranks([*skills.values()]), ranks([league[name].rating for name in skills]))
    best_farmer = min(map(table.index, farmers)) + 1
    print(f"rank correlation {fit:.3f}; the best farmer is number {best_farmer}")
    assert fit > 0.85 and best_farmer > 20
