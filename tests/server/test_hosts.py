"""A room belongs to whoever opened it: roles, removals, holds and void rounds."""

import asyncio
import logging

import pytest

from solrace import protocol as p
from solrace.schedule import Schedule
from solrace.settings import Settings
from solrace_server.api import admin
from solrace_server.logic.admission import WAIT_LASTS
from solrace_server.logic.lifecycle import HOST_ABSENCE
from solrace_server.logic.match import Match
from solrace_server.logic.race import ABSENCE
from tests.server.room_driver import RoomDriver
from tests.serving import reach, serving, start


def points(night):
    return {key: tally.points for key, tally in night.room.match.table.items()}


def test_a_stand_in_keeps_things_moving_and_hands_back():
    night = RoomDriver("ann", "bob", "cat")
    night.drop("ann")
    night.wait(HOST_ABSENCE)
    for command in p.Kick("ann"), p.Kick("cat"), p.Configure(Settings()):
        with pytest.raises(p.Rejected, match="owner or a co-host"):
            night.do("bob", command)
    night.wait(ABSENCE)
    night.start().join("ann")
    assert night.room.host == "ann"


def test_those_whom_the_owner_leaves_behind_can_change_the_game_but_not_remove_each_other():
    night = RoomDriver("ann", "bob", "cat")
    night.leave("ann")
    for command in p.Configure(Settings(("golf",))), p.AddBot(), p.Kick("Regular"):
        night.do("bob", command)
    with pytest.raises(p.Rejected, match="only built-in bots"):
        night.do("bob", p.Kick("cat"))
    night.join("ann")
    assert (night.room.host, night.room.rules.spec) == ("ann", "golf")


def test_a_cohost_leads_before_a_stand_in_and_an_old_owner_is_a_cohost():
    night = RoomDriver("ann", "bob", "cat")
    night.do("ann", p.HandOver("cat"))
    assert night.room.host == "cat"
    night.leave("cat")
    assert night.room.host == "ann"
    with pytest.raises(p.Rejected, match="owner"):
        night.do("ann", p.HandOver("bob"))


def test_a_removal_holds_against_a_new_name_but_not_against_those_who_were_there():
    night = RoomDriver("ann", "tess", "troll")
    night.do("ann", p.Kick("troll"))
    night.leave("tess")
    for name in "tess", "bob":
        night.join(name)
    with pytest.raises(p.Rejected, match="removed you"):
        night.join("troll")
    for name in "troll2", "tom":
        with pytest.raises(p.Rejected, match="asked to let you in"):
            night.join(name)
    night.do("ann", p.Approve())
    assert list(night.room.admission.waiting) == ["troll2", "tom"]
    night.do("ann", p.Approve("Tom"))
    night.join("tom")
    night.wait(WAIT_LASTS)
    assert not night.room.admission.waiting
    night.do("ann", p.Readmit("troll"))
    for name in "troll", "tim":
        night.join(name)


def test_a_lock_keeps_out_only_newcomers():
    night = RoomDriver("ann", "bob", "cat", rounds=3).start()
    night.give_up("ann", "bob", "cat")
    night.leave("cat")
    night.do("ann", p.SetEntry("locked"))
    for name in "ann", "bob":
        night.leave(name)
        night.join(name)
    night.join("cat")
    with pytest.raises(p.Rejected, match="locked"):
        night.join("dan")


def test_a_rated_rival_who_is_removed_plays_their_game_out():
    night = RoomDriver("ann", "bob", rated=True).start()
    night.do("ann", p.Kick("bob"))
    assert night.room.has_muted(night.person("bob"))
    night.drop("bob")
    night.join("bob")
    night.finish_in_order("bob")
    night.give_up("ann")
    assert (night.results["bob"], list(night.room.members)) == ((1, "won"), ["ann"])


def test_an_organiser_has_no_seat_even_after_a_long_absence():
    night = RoomDriver("ann", "bob", "cat", teams=2)
    night.do("ann", p.Organise())
    night.drop("ann")
    night.wait(2 * ABSENCE)
    night.join("ann")
    assert list(night.start().room.race.seat_of) == ["bob", "cat"]
    night.do("ann", p.Organise(racing=True))
    night.give_up("bob", "cat")
    assert "ann" in night.start().room.race.seat_of


def test_a_knockout_waits_for_somebody_while_it_is_held():
    night = RoomDriver("ann", "bob", "cat", knockout=True).start()
    night.do("ann", p.HoldRound(name="Bob"))
    night.finish_in_order("ann", "bob", "cat")
    night.drop("bob")
    night.wait(10 * ABSENCE)
    assert (night.room.phase, night.room.match.verdict) == ("results", None)
    night.join("bob")
    night.next_round()
    assert list(night.room.race.seat_of) == ["ann", "bob"]


def test_a_hold_stops_a_countdown_and_a_start_ends_it():
    night = RoomDriver("ann", "bob")
    night.do("ann", p.Start())
    night.do("ann", p.HoldRound())
    for name in "ann", "bob":
        night.do(name, p.Ready())
    night.wait(60_000)
    assert night.room.phase == "lobby"
    assert not night.start().room.on_hold


def test_a_void_round_is_played_again_at_its_own_game_on_other_cards():
    night = RoomDriver("ann", "bob", games=("freecell", "golf", "freecell"), seed="ours")
    first = night.room.deal_request()
    night.start().finish_in_order("bob", "ann")
    night.next_round()
    night.give_up("ann", "bob")
    night.do("ann", p.VoidRound(1))
    assert points(night) == {"ann": 0.5, "bob": 0.5}
    again = night.room.deal_request()
    assert (again.kind, again.chosen == first.chosen) == (first.kind, False)
    for round in 1, 3:
        night.next_round()
        assert night.room.round == round
        night.finish_in_order("ann", "bob")
    match = night.room.match
    assert (points(night), match.verdict.labels) == ({"ann": 2.5, "bob": 0.5}, ["ann"])
    assert (
        Match.of(night.concluded, night.room.settings, match.voided, True).result()
        == match.result()
    )


@pytest.mark.parametrize("rated", [False, True])
def test_a_void_ends_the_round_under_way_unless_it_is_rated(rated):
    night = RoomDriver("ann", "bob", rounds=2, rated=rated).start()
    night.do("ann", p.VoidRound(1))
    if rated:
        night.finish_in_order("bob", "ann")
    assert (night.records[0].rated, points(night)) == (rated, {})
    night.next_round()
    assert night.room.round == 1


def test_a_void_brings_back_whoever_went_out_in_a_knockouts_last_round():
    night = RoomDriver("ann", "bob", "cat", knockout=True).start()
    night.finish_in_order("ann", "bob", "cat")
    night.next_round()
    night.finish_in_order("ann", "bob")
    with pytest.raises(p.Rejected, match="only the last"):
        night.do("ann", p.VoidRound(1))
    night.do("ann", p.VoidRound(2))
    night.next_round()
    assert list(night.room.race.seat_of) == ["ann", "bob"]


async def test_the_stored_match_follows_a_void_of_its_last_round(venue):
    ann, bob = await venue.lobby("ann", "bob", rounds=2)
    code = ann.lobby.code

    async def stored():
        await ann.ask(p.GetHistory(), p.History)
        return await ann.ask(p.GetMatch(code), p.MatchResult)

    for round in 1, 2, 3:
        await start(ann, bob)
        for session in ann, bob:
            session.send(p.GiveUp())
        await reach("results", ann, bob)
        if round == 2:
            ann.send(p.VoidRound(2))
            await ann.until(lambda: ann.lobby.voided)
            match = await stored()
            assert (match.verdict, match.voided, match.table[0].points) == (
                None,
                [f"{code}-2"],
                0.5,
            )
    match = await stored()
    assert [bool(past.match_verdict) for past in match.rounds] == [False, False, True]
    assert (match.table[0].points, ann.lobby.counted) == (1, [1, 2])


async def test_a_troll_is_silenced_under_any_name_across_a_restart(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    home = {"headers": {"X-Forwarded-For": "192.0.2.7"}}
    async with serving(tmp_path, trusted_proxies=("127.0.0.1",)) as venue:
        (ann,) = await venue.race("ann")
        code = ann.lobby.code
        friend, troll, guest = [await venue.connect(name, **home) for name in ("fay", "troll", "")]
        for session in friend, troll:
            await session.enter(p.Watch(code))
        troll.send(p.Say("held back until the results"))
        await friend.until(lambda: friend.chat)
        ann.send(p.Mute("troll"))
        await ann.until(lambda: any(each.muted for each in ann.lobby.people))
        await guest.enter(p.Watch(code))
        for session in troll, guest:
            with pytest.raises(p.Rejected, match="muted"):
                await session.ask(p.Say("boo"), p.Chat)
        await friend.ask(p.Say("well played"), p.Chat)
        ann.send(p.Kick("troll"))
        ann.send(p.GiveUp())
        await reach("results", ann, friend)
        assert ([each.text for each in ann.chat], friend.lobby.people) == (["well played"], [])
        assert "removed 'troll', from 192.0.2.7" in caplog.text

    async with serving(tmp_path, trusted_proxies=("127.0.0.1",)) as venue:
        ann, guest = await venue.connect("ann"), await venue.connect(**home)
        await ann.enter(p.Join(code))
        await (await venue.connect("fay", **home)).enter(p.Watch(code))
        with pytest.raises(p.Rejected) as refusal:
            await guest.enter(p.Watch(code))
        assert refusal.value.retry
        await ann.until(lambda: ann.lobby.people[0].status == "waiting")
        assert ann.lobby.people[0].same_address_as == "troll"
        people = await asyncio.to_thread(admin.request, tmp_path, "who", code)
        assert [(e["status"], e["name"]) for e in people if e["address"] == "192.0.2.7"] == [
            ("waiting", guest.name),
            ("watching", "fay"),
            ("removed", "troll"),
        ]


async def test_the_owner_gets_into_a_full_room_as_an_organiser(tmp_path):
    async with serving(tmp_path, {"racers": 2}) as venue:
        ann, bob = await venue.lobby("ann", "bob")
        code = ann.lobby.code
        await ann.leave()
        await (await venue.connect("cat")).enter(p.Join(code))
        lobby = await ann.enter(p.Join(code))
        assert (lobby.host, lobby.organisers, len(lobby.racers)) == ("ann", ["ann"], 2)
        ann.send(p.CloseRoom())
        await bob.until(lambda: not bob.lobby)
        assert not venue.server.rooms


async def test_a_preview_asks_nothing_of_the_host_but_tells_a_fixtures_date(venue):
    ann = await venue.connect("ann")
    schedule = Schedule("2020-01-02T20:00", every=7)
    lobby = await ann.enter(p.Open(schedule=schedule, entry="approval"))
    guest = await venue.connect()
    (listing,) = (await guest.ask(p.Watch(lobby.code, preview=True), p.Fixtures)).fixtures
    assert listing.fixture.starts == lobby.fixture.starts
    assert not venue.room(ann).admission.waiting
