"""The room and race logic on a clock of the test's own, with no sockets."""

from datetime import datetime

import pytest

from solrace import BadInput, IllegalMove
from solrace import protocol as p
from solrace.scoring import Player, rank
from solrace.settings import Settings
from solrace_server.logic import lifecycle
from solrace_server.logic.commands import Outsiders, obey
from solrace_server.logic.deal import Deal
from solrace_server.logic.lifecycle import HOST_ABSENCE
from solrace_server.logic.policies import Hosted, Quick
from solrace_server.logic.policies.base import Timing
from solrace_server.logic.race import ABSENCE
from solrace_server.logic.room import PROOF_WAIT, Room
from solrace_server.logic.visibility import knowledge, sees_boards
from tests.lines import winning_line


class Evening:
    """Does the runner's part. Players whose names begin with "bot" are bots."""

    def __init__(self, *names, policy=Hosted, deals=True, **settings):
        self.now, self.deals = 0, deals
        settings = Settings(**{"games": ("freecell",)} | settings).checked()
        self.room = Room("CODE", policy(), settings, Timing(), active=0)
        for name in names:
            self.join(name)

    def settle(self):
        room = self.room
        if (self.deals or room.skip_proof) and room.waiting and not room.deal:
            room.deal = Deal(room.rules.spec, "ms-1")
        lifecycle.advance(room, self.now, datetime(2030, 1, 1))
        if room.skip_proof and not room.deal:
            self.settle()
        if room.phase == "running" and room.race.state.over is not None:
            race = room.race
            standings = rank(race.runs, race.score, race.terms.rated)
            lifecycle.conclude(room, p.Results(race.id, standings, [], None), self.now)
            self.settle()

    def wait(self, ms):
        """Wakes the room only when it asks to be woken, as its runner does."""
        end = self.now + ms
        while (due := lifecycle.deadline(self.room, self.now)) is not None and due <= end:
            self.now = due
            self.settle()
        self.now = end

    def join(self, name):
        self.room.admit(Player(name, name.startswith("bot")), b"token", 64, self.now)
        self.settle()

    def leave(self, name):
        self.room.remove(name, self.now)
        self.settle()

    def drop(self, name):
        self.room.members[name].away_since = self.now
        self.settle()

    def do(self, name, command):
        obey(self.room, name, command, Outsiders(), self.now)
        self.settle()

    def start(self):
        self.do(self.room.host, p.Start())
        self.wait(3000)
        assert self.room.phase == "running"
        return self

    def play(self, name, moves, pace=100):
        race = self.room.race
        for move in moves:
            self.wait(pace)
            ms = self.now - race.state.began
            race.play(race.seat_of[name], race.rules.notation.parse(move), None, ms, 10_000)
        self.settle()

    def finish_in_order(self, *names):
        for name in names:
            self.play(name, winning_line())

    @property
    def results(self):
        return {
            each.players[0].name: (each.place, each.outcome) for each in self.room.results.standings
        }


def to_progress(cards):
    """The start of the winning line, as far as it takes to send that many cards home."""
    homes = [n for n, move in enumerate(winning_line(), 1) if move.endswith("-f")]
    return winning_line()[: homes[cards - 1]]


def test_the_others_have_the_grace_period_after_a_persons_win_but_not_a_bots():
    night = Evening("ann", "bob", "bot").start()
    night.finish_in_order("bot")
    night.wait(200_000)
    night.finish_in_order("ann")
    night.wait(119_999)
    assert night.room.phase == "running"
    night.wait(1)
    assert night.results == {"bot": (1, "won"), "ann": (2, "won"), "bob": (3, "out of time")}


def test_a_race_by_moves_has_no_grace_period_and_ends_at_its_limit():
    night = Evening("ann", "bob", score="moves").start()
    night.finish_in_order("ann")
    race = night.room.race
    night.wait(599_999 - race.clock(night.now))
    assert night.room.phase == "running"
    with pytest.raises(IllegalMove, match="Time is up"):
        race.play(1, race.rules.notation.parse("t1-c"), None, 600_000, 99)
    night.wait(1)
    assert night.room.results.standings[1].ms == 600_000


def test_nobody_waits_for_bots():
    night = Evening("ann", "bot").start()
    night.do("ann", p.GiveUp())
    assert night.results == {"ann": (1, "gave up"), "bot": (1, "out of time")}


@pytest.mark.parametrize(("score", "order"), [("time", [1, 2, 3]), ("moves", [1, 3, 2])])
def test_those_who_do_not_win_go_by_best_progress_then_by_time_or_moves(score, order):
    night = Evening("far", "soon", "thrifty", score=score).start()
    night.play("soon", ["t1-c", "u", *to_progress(2)])
    night.play("thrifty", to_progress(2))
    night.play("far", [*to_progress(3), *["u"] * len(to_progress(3))])
    night.wait(600_000)
    assert [place for place, _ in night.results.values()] == order


def test_a_dropped_line_holds_its_place_while_anybody_plays_and_then_for_a_minute():
    night = Evening("ann", "bob").start()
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
    night = Evening("ann", "bot", "bob", "cat", "dan")
    night.leave("ann")
    assert night.room.host == "bob"
    night.start().drop("bob")
    night.wait(HOST_ABSENCE)
    assert night.room.host == "cat"
    night.join("bob")
    assert night.room.host == "cat"


def test_an_idle_lobby_expires():
    night = Evening("ann")
    night.wait(Timing().idle - 1)
    assert not night.room.closed
    night.wait(1)
    assert "idle" in night.room.closed


def test_a_lobby_never_hangs_for_want_of_a_proof():
    night = Evening("ann", deals=False)
    night.do("ann", p.Start())
    assert (night.room.phase, night.room.proof(night.now)) == ("lobby", "searching")
    night.wait(PROOF_WAIT)
    assert (night.room.phase, night.room.proof(night.now)) == ("lobby", "slow")
    night.do("ann", p.Start(unproven=True))
    assert (night.room.phase, night.room.proof(night.now)) == ("countdown", "unproven")

    hostless = Evening("ann", "bob", policy=Quick, deals=False)
    hostless.wait(PROOF_WAIT)
    assert hostless.room.phase == "countdown"


def test_new_settings_need_new_agreement():
    night = Evening("ann", "bob", "cat")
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
    night = Evening("ann", "bob", rated=True)
    night.do("ann", p.Start())
    night.leave("bob")
    night.wait(5000)
    assert (night.room.phase, night.room.races) == ("lobby", 0)
    night.join("bob")
    night.start().play("bob", to_progress(9))
    night.leave("bob")
    night.do("ann", p.GiveUp())
    assert night.results == {"ann": (1, "gave up"), "bob": (2, "left")}


def test_a_line_that_drops_in_a_rated_countdown_is_no_result_either():
    night = Evening("ann", "bob", rated=True)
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
    night = Evening("ann", "bob", "cat", knockout=True).start()
    night.finish_in_order("cat", "bob", "ann")
    night.wait(18_000)
    night.leave("bob")
    night.leave("cat")
    assert (night.room.match.champions, night.room.due) == (["cat"], None)
    assert list(night.start().room.race.seat_of) == ["ann"]


def test_a_knockout_that_nobody_plays_does_not_go_on_for_ever():
    night = Evening("ann", "bob", knockout=True).start()
    night.wait(48 * 3600_000)
    assert (night.room.races, night.room.match.champions) == (100, ["ann", "bob"])
    assert "idle" in night.room.closed


def test_the_first_to_leave_a_rated_race_loses_it():
    night = Evening("ann", "bob", rated=True).start()
    night.play("ann", to_progress(3))
    night.leave("ann")
    night.wait(1000)
    night.leave("bob")
    assert night.results == {"ann": (2, "left"), "bob": (1, "left")}


def test_a_knockout_drops_the_last_but_nobody_on_a_tie():
    night = Evening("ann", "bob", "cat", knockout=True).start()
    night.finish_in_order("ann")
    night.wait(120_000 + 18_000)
    assert len(night.room.race.seats) == 3
    night.finish_in_order("cat", "bob", "ann")
    night.leave("ann")
    night.join("ann")
    night.wait(18_000)
    assert list(night.room.race.seat_of) == ["bob", "cat"]
    assert sees_boards(night.room, "ann", caster=False)
    night.finish_in_order("bob", "cat")
    match = night.room.match
    assert [(t.player.name, t.points, t.out) for t in match.tallies()] == [
        ("bob", 2.5, 0),
        ("cat", 2.5, 3),
        ("ann", 2, 2),
    ]
    assert (match.champions, night.room.due) == (["bob"], None)


def test_teams_go_by_their_members_mean():
    night = Evening("ann", "bob", "cat", "dan", "eve", teams=2).start()
    night.finish_in_order("ann", "bob", "dan", "cat", "eve")
    assert night.room.match.teams() == [p.TeamScore(2, 2.5), p.TeamScore(1, 5 / 3)]
    assert night.room.match.champions == ["bob", "dan"]


def test_a_shared_board_is_given_up_only_by_all_of_its_people():
    night = Evening("ann", "bob", "bot", coop=True).start()
    night.do("ann", p.GiveUp())
    assert night.room.phase == "running"
    night.leave("bob")
    assert night.results == {"ann": (1, "gave up")}


def test_a_shared_board_is_left_once_its_people_have_gone_in_either_way():
    night = Evening("ann", "bob", "bot", coop=True).start()
    night.leave("ann")
    night.drop("bob")
    night.wait(ABSENCE)
    assert night.results == {"ann": (1, "left")}


@pytest.mark.parametrize(
    ("settings", "seeing"),
    [
        ({}, {"winner", "quitter", "watcher", "caster"}),
        ({"public": True}, {"winner", "caster"}),
        ({"teams": 2}, {"quitter", "watcher", "caster"}),
    ],
)
def test_who_sees_the_boards_and_who_hears_them(settings, seeing):
    night = Evening("winner", "quitter", "player", **settings).start()
    night.finish_in_order("winner")
    night.do("quitter", p.GiveUp())
    names = "winner", "quitter", "player", "watcher", "caster"
    assert {name for name in names if sees_boards(night.room, name, name == "caster")} == seeing
    circles = {name: knowledge(night.room, name, name == "caster") for name in names}
    assert min(circles[name] for name in seeing) > max(circles[n] for n in {*names} - seeing)


def test_squares_go_by_points_and_a_short_grid_has_finished():
    night = Evening("ann", "bob", "cat", games=("poker-squares",)).start()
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
