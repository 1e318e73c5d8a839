"""The room and race logic on a clock of the test's own, with no sockets."""

import pytest

from solrace import BadInput, IllegalMove
from solrace import protocol as p
from solrace.settings import Settings
from solrace_server.logic.lifecycle import HOST_ABSENCE
from solrace_server.logic.policies import Quick
from solrace_server.logic.policies.base import Timing
from solrace_server.logic.race import ABSENCE
from solrace_server.logic.room import PROOF_WAIT
from solrace_server.logic.visibility import Viewer, knowledge, sees_boards
from tests.server.room_driver import RoomDriver, to_progress


def test_the_others_have_the_grace_period_after_a_persons_win_but_not_a_bots():
    night = RoomDriver("ann", "bob", "bot").start()
    night.finish_in_order("bot")
    night.wait(200_000)
    night.finish_in_order("ann")
    night.wait(119_999)
    assert night.room.phase == "running"
    night.wait(1)
    assert night.results == {"bot": (1, "won"), "ann": (2, "won"), "bob": (3, "out of time")}


def test_a_race_by_moves_has_no_grace_period_and_ends_at_its_limit():
    night = RoomDriver("ann", "bob", score="moves").start()
    night.finish_in_order("ann")
    race = night.room.race
    night.wait(599_999 - race.elapsed(night.now))
    assert night.room.phase == "running"
    with pytest.raises(IllegalMove, match="Time is up"):
        race.play(1, race.rules.notation.parse("t1-c"), None, 600_000, 99)
    night.wait(1)
    assert night.room.results.standings[1].ms == 600_000


def test_nobody_waits_for_an_outside_bot():
    night = RoomDriver("ann", "bot").start()
    night.do("ann", p.GiveUp())
    assert night.results == {"ann": (1, "gave up"), "bot": (1, "out of time")}


@pytest.mark.parametrize(("score", "order"), [("time", [1, 2, 3]), ("moves", [1, 3, 2])])
def test_those_who_do_not_win_go_by_best_progress_then_by_time_or_moves(score, order):
    night = RoomDriver("far", "soon", "thrifty", score=score).start()
    night.play("soon", ["t1-c", "u", *to_progress(2)])
    night.play("thrifty", to_progress(2))
    night.play("far", [*to_progress(3), *["u"] * len(to_progress(3))])
    night.wait(600_000)
    assert [place for place, _ in night.results.values()] == order


def test_a_lost_connection_holds_its_place_while_anybody_plays_and_then_for_a_minute():
    night = RoomDriver("ann", "bob").start()
    night.drop("bob")
    night.wait(5 * ABSENCE)
    night.join("bob")
    night.play("bob", to_progress(1))
    night.drop("bob")
    night.do("ann", p.GiveUp())
    night.wait(ABSENCE - 1)
    assert night.room.phase == "running"
    night.wait(1)
    assert night.results == {"ann": (2, "gave up"), "bob": (1, "left")}


def test_the_host_passes_on_to_a_person_in_any_phase():
    night = RoomDriver("ann", "bot", "bob", "cat", "dan")
    night.leave("ann")
    assert night.room.host == "bob"
    night.start().drop("bob")
    night.wait(HOST_ABSENCE)
    assert night.room.host == "cat"
    night.join("bob")
    assert night.room.host == "cat"


def test_an_idle_lobby_expires():
    night = RoomDriver("ann")
    night.wait(Timing().idle - 1)
    assert not night.room.closed
    night.wait(1)
    assert "idle" in night.room.closed


def test_only_a_host_can_choose_to_start_without_a_proof():
    night = RoomDriver("ann", deals=False)
    night.do("ann", p.Start())
    assert (night.room.phase, night.room.proof(night.now)) == ("lobby", "searching")
    night.wait(PROOF_WAIT)
    assert (night.room.phase, night.room.proof(night.now)) == ("lobby", "slow")
    night.do("ann", p.Start(unproven=True))
    assert (night.room.phase, night.room.proof(night.now)) == ("countdown", "unproven")

    hostless = RoomDriver("ann", "bob", policy=Quick, deals=False)
    hostless.wait(60 * PROOF_WAIT)
    assert (hostless.room.phase, hostless.room.proof(hostless.now)) == ("lobby", "searching")


def test_new_settings_need_new_agreement():
    night = RoomDriver("ann", "bob", "cat")
    night.do("bob", p.Ready())
    night.do("ann", p.Configure(Settings(("golf",), teams=2)))
    members = night.room.members.values()
    assert [(member.ready, member.team) for member in members] == [
        (False, 1),
        (False, 2),
        (False, 1),
    ]
    assert night.start().room.race.rules.spec == "golf"


def test_leaving_a_rated_race_is_a_loss_but_leaving_its_countdown_is_nothing():
    night = RoomDriver("ann", "bob", rated=True)
    night.do("ann", p.Start())
    night.leave("bob")
    night.wait(5000)
    assert (night.room.phase, night.room.races) == ("lobby", 0)
    night.join("bob")
    night.start().play("bob", to_progress(9))
    night.leave("bob")
    night.do("ann", p.GiveUp())
    assert night.results == {"ann": (1, "gave up"), "bob": (2, "left")}


def test_a_connection_that_drops_in_a_rated_countdown_is_no_result_either():
    night = RoomDriver("ann", "bob", rated=True)
    night.do("ann", p.Start())
    night.drop("bob")
    night.wait(5000)
    assert (night.room.phase, night.room.races) == ("lobby", 0)
    night.join("bob")
    night.join("cat")
    night.do("ann", p.Start())
    night.drop("ann")
    night.wait(5000)
    assert (list(night.room.race.seat_of), night.room.race.terms.rated) == (["bob", "cat"], True)
    assert night.room.host == "bob"


def test_a_knockout_ends_when_all_who_are_still_in_it_leave():
    night = RoomDriver("ann", "bob", "cat", knockout=True).start()
    night.finish_in_order("cat", "bob", "ann")
    night.next_round()
    night.leave("bob")
    night.leave("cat")
    assert (night.room.match.verdict.winner, night.room.due) == ("nobody", None)
    assert list(night.start().room.race.seat_of) == ["ann"]


def test_a_knockout_that_nobody_plays_does_not_go_on_for_ever():
    night = RoomDriver("ann", "bob", knockout=True).start()
    night.wait(48 * 3600_000)
    assert (night.room.races, night.room.match.verdict.labels) == (100, [])
    assert "idle" in night.room.closed


def test_the_first_to_leave_a_rated_race_loses_it():
    night = RoomDriver("ann", "bob", rated=True).start()
    night.play("ann", to_progress(3))
    night.leave("ann")
    night.wait(1000)
    night.leave("bob")
    assert night.results == {"ann": (2, "left"), "bob": (1, "left")}


def test_a_knockout_drops_the_last_but_nobody_on_a_tie():
    night = RoomDriver("ann", "bob", "cat", knockout=True).start()
    night.finish_in_order("ann")
    night.wait(120_000 + 18_000)
    assert len(night.room.race.seats) == 3
    night.finish_in_order("cat", "bob", "ann")
    night.leave("ann")
    night.join("ann")
    night.wait(18_000)
    assert list(night.room.race.seat_of) == ["bob", "cat"]
    assert sees_boards(night.room, Viewer("ann", invited=True))
    night.finish_in_order("bob", "cat")
    match = night.room.match
    assert [(t.player.name, t.points, t.out) for t in match.tallies()] == [
        ("bob", 2.5, 0),
        ("cat", 2.5, 3),
        ("ann", 2, 2),
    ]
    assert (match.verdict.labels, night.room.due) == (["bob"], None)


def test_teams_go_by_their_members_mean():
    night = RoomDriver("ann", "bob", "cat", "dan", "eve", teams=2).start()
    night.finish_in_order("ann", "bob", "dan", "cat", "eve")
    assert night.room.match.teams == [p.TeamScore(2, 2.5), p.TeamScore(1, 5 / 3)]
    assert night.room.match.verdict.labels == ["bob", "dan"]


def test_a_shared_board_is_given_up_only_by_all_of_its_people():
    night = RoomDriver("ann", "bob", "bot", coop=True).start()
    night.do("ann", p.GiveUp())
    assert night.room.phase == "running"
    night.leave("bob")
    assert night.results == {"ann": (1, "gave up")}


def test_a_shared_board_is_left_once_its_people_have_gone_in_either_way():
    night = RoomDriver("ann", "bob", "bot", coop=True).start()
    night.leave("ann")
    night.drop("bob")
    night.wait(ABSENCE)
    assert night.results == {"ann": (1, "left")}


@pytest.mark.parametrize(
    ("settings", "seeing"),
    [
        ({}, {"winner", "caster"}),
        ({"watch": "live"}, {"winner", "quitter", "watcher", "caster"}),
        ({"public": True}, {"winner", "caster"}),
        ({"teams": 2, "watch": "live"}, {"quitter", "watcher", "caster"}),
    ],
)
def test_who_sees_the_boards_and_who_hears_them(settings, seeing):
    night = RoomDriver("winner", "quitter", "player", **settings).start()
    night.finish_in_order("winner")
    night.do("quitter", p.GiveUp())
    names = "winner", "quitter", "player", "watcher", "caster"
    assert {
        name for name in names if sees_boards(night.room, Viewer(name, name == "caster"))
    } == seeing
    circles = {name: knowledge(night.room, Viewer(name, name == "caster")) for name in names}
    assert min(circles[name] for name in seeing) > max(circles[n] for n in {*names} - seeing)


def test_squares_go_by_points_and_a_short_grid_has_finished():
    night = RoomDriver("ann", "bob", "cat", games=("poker-squares",)).start()
    night.play("ann", [f"s-p{n}" for n in range(1, 26)])
    night.play("bob", [f"s-p{n * 7 % 25 + 1}" for n in range(25)])
    night.play("cat", [f"s-p{n}" for n in range(1, 25)])
    night.do("cat", p.GiveUp())
    ann, bob, cat = night.room.results.standings
    assert (ann.outcome, bob.outcome, cat.place) == ("finished", "finished", 3)
    assert ann.points != bob.points
    assert (ann.place < bob.place) == (ann.points > bob.points)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"score": "points"}, "Klondike is scored by time or moves"),
        ({"rated": True, "seed": "x"}, "cannot use a chosen seed"),
        ({"rated": True, "watch": "live"}, "cannot be watched live"),
        ({"rated": True, "games": ("clock",)}, "cannot be a game of Clock"),
        ({"teams": 1}, "from 2 to 8 teams"),
        ({"rounds": 51}, "from 1 to 50 rounds"),
        ({"games": ()}, "from 1 to 50 rounds"),
    ],
)
def test_settings_that_make_no_sense(settings, says):
    with pytest.raises(BadInput, match=says):
        Settings(**settings).checked()
