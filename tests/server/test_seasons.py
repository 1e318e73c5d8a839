"""Seasons: how a table is worked out, who may add to it, and who may read what."""

import pytest
from msgspec import to_builtins

from solrace import BadInput
from solrace import protocol as p
from solrace.scoring import Player, Tally, TeamScore
from solrace.settings import Settings
from solrace.verdict import match_verdict, unfinished
from solrace_client.session.seasons import fetch_season
from solrace_server.api import seasons
from solrace_server.logic.season import SeasonMatch, standings
from tests.club import GOLF, operator, play_night, play_round, stored
from tests.raw import Raw, only
from tests.serving import serving, start


def night(*tallies, teams=(), knockout=False, **changes):
    table = [Tally(Player(name, name.endswith("bot")), *rest) for name, *rest in tallies]
    teams = [TeamScore(*team) for team in teams]
    verdict = match_verdict(table, teams, [tally.player for tally in table], knockout)
    return SeasonMatch("", p.MatchResult("ID", table, teams, changes.get("verdict", verdict)))


def rows(table):
    return [(row.rank, row.name, row.points, row.nights, row.wins) for row in table]


@pytest.mark.parametrize(
    ("match", "points"),
    [
        (night(("a", 0, 9), ("b", 0, 3), ("c", 0, 3), ("d", 0, 0)), [3, 1.5, 1.5, 0]),
        (night(("bot", 0, 9), ("a", 0, 5), ("b", 0, 3), ("robot", 0, 0)), [1, 0]),
        (night(("a", 0, 2), ("b", 0, 3, 2), ("c", 0, 9, 1), knockout=True), [2, 1, 0]),
        (night(("a", 1, 0), ("b", 1, 1), ("c", 2, 9), teams=[(1, 2), (2, 1)]), [1.5, 1.5, 0]),
        (night(("a", 0, 2), ("b", 0, 1), verdict=unfinished(2)), [1, 0]),
        (night(("a", 0, 2), ("b", 0, 1), verdict=None), []),
        (night(("a", 0, 2), ("bot", 0, 1)), []),
        (night(("a", 1, 0), ("b", 1, 0)), []),
        (night(verdict=unfinished(0)), []),
    ],
)
def test_a_night_gives_a_point_for_each_person_beaten(match, points):
    table, nights = standings([match], 0, ())
    assert [(row.name, row.points) for row in table] == list(zip("abcd", points, strict=False))
    assert len(nights) == bool(points)


def test_only_the_best_nights_count_and_a_ban_changes_nobody_else():
    orders = "abc", "cab", "bca", "ad"
    matches = [night(*((name, 0, -n) for n, name in enumerate(order))) for order in orders]
    table, nights = standings(matches, 2, ())
    assert rows(table) == [
        (1, "a", 3, 4, 2),
        (2, "b", 3, 3, 1),
        (2, "c", 3, 3, 1),
        (4, "d", 0, 1, 0),
    ]
    own = [next(each for each in night.results if each.name == "a") for night in nights]
    assert [each.counted for each in own] == [True, True, False, False]

    table, nights = standings(matches, 2, {"a"})
    assert rows(table) == [(1, "b", 3, 3, 1), (1, "c", 3, 3, 1), (3, "d", 0, 1, 0)]
    assert nights[0].headline == "The winner is not shown"
    assert [(each.name, each.place) for each in nights[0].results] == [("b", 2), ("c", 3)]


@pytest.mark.both_databases
async def test_a_season_runs_over_nights_and_restarts(tmp_path, monkeypatch):
    monkeypatch.setattr(seasons, "_NIGHTS_AT_ONCE", 2)
    async with serving(tmp_path) as venue:
        await operator(venue, "season add", "Winter", "League", best=2)
        first = await play_night(venue, "ann", "bob", "cat", season=" winter  league")
        await play_night(venue, "cat", "ann")
        ann, bob, cat = await venue.lobby(
            "ann", "bob", "cat", **GOLF, rounds=2, season="WINTER LEAGUE"
        )
        assert cat.lobby.settings.season == "Winter League"
        await play_round(venue, ann, cat, bob)
        assert (await fetch_season(ann, "winter league")).played == 1
        ann.send(p.VoidRound(1))
        await ann.until(lambda: ann.lobby.voided)
        for _ in range(2):
            await play_round(venue, bob, cat, ann)
    async with serving(tmp_path) as venue:
        last = await play_night(venue, "bob", "ann", season="Winter League", public=True)
        guest = await venue.connect()
        season = await fetch_season(guest, "Winter League")
        assert rows(season.table) == [(1, "bob", 3, 3, 2), (2, "ann", 2, 3, 1), (3, "cat", 1, 2, 0)]
        assert season.nights[1].headline == "bob wins the match with 4 points"

        # A private night's id holds a code that may be next week's too.
        assert [night.id for night in season.nights] == ["", "", last]
        cat = await venue.connect("cat")
        assert (await fetch_season(cat, "Winter League")).nights[0].id == first
        past = next(r for r in (await cat.ask(p.GetHistory(), p.History)).races if r.id == first)
        assert (past.round, past.match_verdict) == (0, None)

        await operator(venue, "season drop", first.lower())
        await operator(venue, "ban", "bob")
        season = await fetch_season(guest, "Winter League")
        assert rows(season.table) == [(1, "cat", 1, 1, 0), (2, "ann", 0, 2, 0)]
        assert "bob" not in repr(season)
        await operator(venue, "season restore", first)
        assert (await fetch_season(guest, "Winter League")).played == 3


async def test_named_hosts_read_private_nights_and_guests_who_stay_on_add_none(venue):
    boss = await venue.connect("boss")
    await venue.connect("ann")
    await operator(venue, "season add", "cup", hosts=["Boss", "ann"])
    await operator(venue, "season add", "open")
    for session, may in (boss, [True, True]), (await venue.connect(), [True, False]):
        assert [s.may_host for s in (await session.ask(p.GetSeasons(), p.Seasons)).seasons] == may
    await play_night(venue, "ann", "bob", season="cup", watch="off")
    ann, bob, cat = await venue.lobby("ann", "bob", "cat", **GOLF, season="cup")
    await ann.leave()
    await bob.until(lambda: bob.lobby.host == "bob")
    await play_round(venue, bob, cat)
    id = bob.race.info.id
    await bob.until(lambda: not bob.lobby.settings.season)
    await play_round(venue, bob, cat)
    assert [night.id for night in (await fetch_season(boss, "cup")).nights] == ["", id]


@pytest.mark.both_databases
async def test_corrections_reach_the_table_and_the_hosts(venue):
    await venue.connect("ann")
    await operator(venue, "season add", "cup", hosts=["ann"])
    first = await play_night(venue, "ann", "bob", season="cup")
    await play_night(venue, "ann", "cat", "bob", "dan", season="cup")
    await operator(venue, "void", first)
    await operator(venue, "rename", "ann", "Anna")
    await operator(venue, "erase", "bob")
    guest = await venue.connect()
    table = [(1, "Anna", 3, 1, 1), (2, "cat", 2, 1, 0), (3, "dan", 0, 1, 0)]
    assert rows((await fetch_season(guest, "cup")).table) == table
    await operator(venue, "unvoid", first)
    assert rows((await fetch_season(guest, "cup")).table)[0] == (1, "Anna", 4, 2, 2)
    assert (await operator(venue, "season list"))[0]["hosts"] == ["Anna"]
    await operator(venue, "erase", "anna")
    assert (await operator(venue, "season list"))[0]["hosts"] == ["(nobody)"]


async def test_rooms_leave_a_season_that_closes_or_drops_their_host(venue):
    await operator(venue, "season add", "cup")
    [ann], [bob] = [await venue.lobby(name, season="cup") for name in ("ann", "bob")]
    cat, dan = await venue.lobby("cat", "dan", **GOLF, season="cup", rounds=2)
    await play_round(venue, cat, dan)
    await operator(venue, "season set", "cup", hosts=["ann"])
    await bob.until(lambda: not bob.lobby.settings.season)
    assert venue.room(ann).settings.season == "cup"
    await operator(venue, "season close", "cup")
    await ann.until(lambda: not ann.lobby.settings.season)

    await play_round(venue, cat, dan)  # It had begun, so it counts.
    await cat.until(lambda: not cat.lobby.settings.season)
    await stored(venue)
    with pytest.raises(p.Rejected, match="season has closed"):
        await cat.ask(p.VoidRound(1), p.Pong)
    season = await fetch_season(ann, "cup")
    assert (season.closed, season.played) == (True, 1)
    await operator(venue, "season remove", "cup")
    assert (await ann.ask(p.GetSeasons(), p.Seasons)).seasons == []


async def test_what_follows_a_request_for_a_season_waits_for_it(venue):
    await operator(venue, "season add", "cup")
    ann = await Raw.connect(venue, "ann")
    for message in p.Open(), p.Configure(Settings(season="CUP")), p.Ready():
        await ann.send(to_builtins(message))
    await ann.sync()
    (runner,) = venue.server.rooms
    assert (runner.room.settings.season, runner.room.members["ann"].ready) == ("cup", True)
    assert only(await ann.say("configure", settings={"season": "nope"}), "problem")


MISTAKES = [
    (["season add", "CUP"], {}, "already"),
    (["season add", "a/b"], {}, "no '/'"),
    (["season add", ".."], {}, "letter or a digit"),
    (["season add", "x" * 41], {}, "at most 40"),
    (["season add", "x"], {"best": -1}, "--best is from"),
    (["season add", "x"], {"hosts": ["nobody"]}, "must connect once"),
    (["season set", "cup"], {"webhook": "example.com/SECRET"}, "^[^/]*https:// link[^/]*$"),
    (["season set", "cup"], {}, "Say what to change"),
    (["season close", "cop"], {}, "no season 'cop'"),
    (["season drop", "ABCD2345-1"], {}, "No night has"),
    (["webhook", "cup"], {}, "No webhook is set"),
    (["say", " "], {}, "empty"),
]


async def test_the_operator_is_told_what_is_wrong(venue):
    await operator(venue, "season add", "cup")
    for words, options, complaint in MISTAKES:
        with pytest.raises(BadInput, match=complaint):
            await operator(venue, *words, **options)


async def test_the_operator_reaches_everybody_with_a_message_that_old_clients_know(venue):
    idle, silent = await Raw.connect(venue), await Raw.connect(venue, hello=False)
    [ann] = await venue.race("ann")
    await operator(venue, "say", "Back", "in five")
    await ann.until(lambda: ann.chat)
    [chat] = await idle.sync()
    assert (chat["type"], chat["text"], chat["operator"]) == ("chat", "Back in five", True)
    with pytest.raises(p.Rejected):
        await venue.connect(chat["name"])
    [welcome] = await silent.say("hello", version=p.VERSION)
    assert welcome["announcement"] == "Back in five"


async def test_a_client_that_knows_no_seasons_changes_options_and_keeps_the_rooms_season(venue):
    assert (await venue.lobby("bob"))[0].lobby.settings.season == ""
    await operator(venue, "season add", "Cup")
    ann = await Raw.connect(venue, "ann")
    await ann.say("open", settings={"season": "cup"})
    for settings, season in ({"games": ["golf"]}, "Cup"), ({"season": ""}, ""):
        await ann.say("configure", settings=settings | {"undo": False})
        (runner,) = (each for each in venue.server.rooms if "ann" in each.room.members)
        assert (runner.room.settings.season, runner.room.settings.undo) == (season, False)


@pytest.mark.parametrize("running", [False, True])
async def test_a_single_race_that_the_host_voids_is_played_again_as_the_same_night(venue, running):
    await operator(venue, "season add", "cup")
    ann, bob = await venue.lobby("ann", "bob", **GOLF, season="cup", seed="known")
    await (start(ann, bob) if running else play_round(venue, ann, bob))
    ann.send(p.VoidRound(1))
    await ann.until(lambda: ann.lobby.voided and ann.lobby.phase == "results")
    await stored(venue)
    assert ((await fetch_season(ann, "cup")).played, ann.lobby.settings.seed) == (0, "")
    await play_round(venue, bob, ann)
    assert rows((await fetch_season(ann, "cup")).table) == [
        (1, "bob", 1, 1, 1),
        (2, "ann", 0, 1, 0),
    ]
    await operator(venue, "void", ann.race.info.id)
    assert (await fetch_season(ann, "cup")).played == 0


async def test_renaming_somebody_from_a_void_race_leaves_the_nights_verdict(venue):
    await operator(venue, "season add", "cup")
    ann, bob, cat = await venue.lobby("ann", "bob", "cat", **GOLF, season="cup")
    await play_round(venue, cat, ann, bob)
    ann.send(p.VoidRound(1))
    await ann.until(lambda: ann.lobby.voided)
    await cat.leave()
    await play_round(venue, bob, ann)
    await operator(venue, "rename", "cat", "kit")
    assert (await fetch_season(ann, "cup")).nights[0].headline.startswith("bob wins")


async def test_the_operator_sees_names_as_people_write_them_and_options_as_typed(venue):
    await play_night(venue, "Ann Lee", "BOB")
    assert (await operator(venue, "history"))[0]["people"] == ["Ann Lee", "BOB"]
    added = await operator(venue, "season add", "cup", hosts=["bob", "ann lee"])
    assert added.endswith("hosts: Ann Lee, BOB")
    await operator(venue, "season set", "cup", hosts=[])
    assert await operator(venue, "rename", "BOB", "Rob") == "Renamed BOB to Rob"
    details = [entry["details"] for entry in await operator(venue, "audit")]
    assert details == ["BOB to Rob", "cup --any-host", "cup --host bob --host ann lee"]
