"""Who won, in worked cases."""

import pytest

from solrace import protocol as p
from solrace.record import read_record, write_record
from solrace.verdict import race_verdict
from solrace.verify import verify
from tests.lines import winning_line
from tests.server.room_driver import RoomDriver, to_progress
from tests.serving import play, reach, serving, start


def said(verdict):
    return verdict.winner, verdict.labels, verdict.headline


def race_said(night):
    """The same comes from the record alone."""
    record = read_record(write_record(night.room.race.record()))
    assert race_verdict(record.with_standings(verify(record))) == night.room.results.verdict
    return said(night.room.results.verdict)


def test_nobody_wins_when_everybody_gives_up_without_progress():
    night = RoomDriver("ann", "bob").start()
    night.play("ann", ["t1-c"])
    night.give_up("ann", "bob")
    assert race_said(night) == ("nobody", [], "No winner: a win needs some progress")
    assert night.room.match.verdict.labels == []


def test_a_lone_racer_wins_only_by_solving():
    night = RoomDriver("ann").start()
    night.play("ann", to_progress(3))
    night.give_up("ann")
    assert race_said(night) == ("nobody", [], "No winner: ann stopped at 3 of 52")
    night.start().play("ann", winning_line(), pace=1000)
    assert race_said(night)[:2] == ("racer", ["ann"])


def test_a_full_grid_alone_is_not_a_win():
    night = RoomDriver("ann", games=("poker-squares",)).start()
    night.play("ann", [f"s-p{n}" for n in range(1, 26)])
    assert race_said(night)[:2] == ("nobody", [])


@pytest.mark.parametrize(
    ("score", "headline"),
    [("time", "ann wins at 2 of 52"), ("moves", "ann and bob tie at 2 of 52")],
)
def test_progress_decides_when_nobody_solves(score, headline):
    night = RoomDriver("ann", "bob", "cat", score=score).start()
    for name in "ann", "bob":
        night.play(name, to_progress(2))
    night.give_up("ann", "bob", "cat")
    assert race_said(night)[2] == headline


def test_the_team_with_the_better_places_wins_though_the_first_racer_is_not_in_it():
    night = RoomDriver(*"abcdef", teams=2, grace=600).start()
    night.finish_in_order(*"abdfce")
    assert race_said(night) == ("team", ["b", "d", "f"], "Team 2 wins")


def test_teams_are_scored_round_by_round():
    night = RoomDriver("ann", "bob", teams=2, rounds=3).start()
    night.finish_in_order("ann", "bob")
    night.next_round()
    night.finish_in_order("ann", "bob")
    for friend in "cat", "dan":
        night.join(friend)
        night.do(friend, p.PickTeam(1))
    night.next_round()
    night.finish_in_order("bob", "ann", "cat", "dan")
    assert said(night.room.match.verdict) == (
        "team",
        ["ann", "cat", "dan"],
        "Team 1 wins the match 2–1",
    )


def test_a_knockouts_entries_close_at_the_start_and_missing_a_round_is_going_out():
    night = RoomDriver("ann", "bob", "cat", "dan", "eve", knockout=True).start()
    night.finish_in_order("eve", "ann", "bob", "cat", "dan")
    night.leave("eve")
    night.next_round()
    night.join("late")
    night.finish_in_order("ann", "bob", "cat")
    night.join("eve")
    night.next_round()
    assert list(night.room.race.seat_of) == ["ann", "bob"]
    night.finish_in_order("bob", "ann")
    outs = [(tally.player.name, tally.out) for tally in night.room.match.tallies()]
    assert outs == [("bob", 0), ("ann", 3), ("eve", 2), ("cat", 2), ("dan", 1)]
    assert said(night.room.match.verdict) == ("racer", ["bob"], "bob wins the knockout")
    assert "late" in night.start().room.race.seat_of


def test_leaving_a_round_of_a_knockout_is_going_out_in_it():
    night = RoomDriver("ann", "bob", knockout=True).start()
    night.play("ann", to_progress(9))
    night.play("bob", to_progress(1))
    night.leave("ann")
    night.give_up("bob")
    assert night.room.match.verdict.labels == ["bob"]


def test_somebody_who_left_a_shared_board_plays_on_when_they_come_back():
    night = RoomDriver("ann", "bob", "cat", "dan", teams=2, coop=True).start()
    for name in "ann", "dan":
        night.leave(name)
    for name in "dan", "ann":
        night.join(name)
    night.play("dan", ["t1-c"])
    assert [run.moves for run in night.room.race.runs] == [0, 1]
    assert night.room.members["dan"].team == 2


def test_taking_back_ready_while_the_deal_is_being_proven_stops_the_start():
    night = RoomDriver("ann", "bob", deals=False)
    for name, ready in ("ann", True), ("bob", True), ("bob", False):
        night.do(name, p.Ready(ready))
    night.deals = True
    night.settle()
    assert (night.room.phase, night.room.starting) == ("lobby", False)


async def test_each_round_has_its_results_without_an_intermission(tmp_path):
    async with serving(tmp_path, intermission=0) as venue:
        (ann,), heard = await venue.race("ann", rounds=3), []
        ann.listeners.append(
            lambda message: isinstance(message, p.Results) and heard.append(message)
        )
        for round in 1, 2, 3:
            await ann.until(lambda r=round: (ann.lobby.phase, ann.lobby.round) == ("running", r))
            ann.send(p.GiveUp())
        await ann.until(lambda: ann.lobby.verdict)
        assert [results.id[-1] for results in heard] == ["1", "2", "3"]


async def play_round(venue, order):
    """All but the last of these solve the deal."""
    await start(*sorted(order, key=lambda session: session.name != session.lobby.host))
    line = venue.room(order[0]).race.state.deal.solution
    for session in order[:-1]:
        venue.server.clock._offset += 5000
        await play(session, line)
    order[-1].send(p.GiveUp())
    await reach("results", *order)


async def test_a_match_stays_at_its_link_and_in_the_history_of_those_knocked_out(venue):
    ann, bob, cat = await venue.lobby(
        "ann", "bob", "cat", games=("wish",), any_deal=False, knockout=True
    )
    code = ann.lobby.code
    await play_round(venue, [bob, cat, ann])
    await ann.leave()
    await bob.until(lambda: bob.lobby.host == "bob")
    await play_round(venue, [cat, bob])
    table = cat.lobby.table
    for session in bob, cat:
        await session.leave()

    match = (await (await venue.connect()).ask(p.GetReplay(code), p.Replay)).match
    assert (match.verdict.headline, match.table) == ("cat wins the knockout", table)
    assert [past.winners for past in match.rounds] == [["bob"], ["cat"]]
    history = (await ann.ask(p.GetHistory(), p.History)).races
    assert [(past.round, past.match_verdict) for past in history] == [(2, match.verdict), (1, None)]


async def test_a_match_that_everybody_leaves_has_no_champion(venue):
    ann, bob = await venue.lobby("ann", "bob", games=("wish",), any_deal=False, rounds=3)
    code, watcher = ann.lobby.code, await venue.watcher(ann)
    await play_round(venue, [ann, bob])
    for session in ann, bob:
        await session.leave()
    match = await watcher.ask(p.GetMatch(code), p.MatchResult)
    assert match.verdict.headline == "No winner: the match stopped after 1 round"
