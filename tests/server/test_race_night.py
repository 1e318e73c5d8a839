"""Matches, chat, quick races, ratings and the daily deal, over real sockets."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack

import pytest

from solrace import Game
from solrace import protocol as p
from solrace_client.session import Session, Unreachable
from solrace_server.clock import Clock
from solrace_server.store.archive import RaceContext
from tests.playouts import playout
from tests.serving import Venue, play, play_like_a_person, reach, secret_of, serving, start

PLAYLIST = "klondike", "tripeaks", "freecell", "golf", "pyramid"


def scripted(seed, round, name):
    """A racer's moves in a round, and how they rank by moves: the less, the better."""
    game = Game.deal(PLAYLIST[round - 1], seed)
    line, merit = [], (0, 0)
    for move in playout(game, f"{name} {round}", 24):
        line.append(move)
        merit = min(merit, (-game.progress, game.moves))
    return line, merit


@pytest.mark.both_databases
async def test_a_whole_night_with_comings_goings_and_a_restart(tmp_path):
    names, expected = [f"racer{n}" for n in range(1, 12)], Counter()
    async with AsyncExitStack() as clients, AsyncExitStack() as running:
        server = (await running.enter_async_context(serving(tmp_path))).server
        venue = Venue(clients, port := server.port)
        sessions = await venue.lobby(*names, games=PLAYLIST, seed="night", score="moves")
        racers = dict(zip(names, sessions, strict=True))
        watchers = [await venue.watcher(sessions[0]) for _ in range(3)]
        code = sessions[0].lobby.code
        for round in range(1, 6):
            for racer in racers.values():
                racer.send(p.Ready())
            await reach("running", *racers.values(), *watchers)
            seed = server.rooms.with_code(code).room.race.state.deal.seed
            scripts = {name: scripted(seed, round, name) for name in racers}
            await asyncio.gather(*(play(racers[n], line[:9]) for n, (line, _) in scripts.items()))
            if round == 2:
                late = racers["latecomer"] = await venue.connect("latecomer")
                await late.enter(p.Join(code))
                assert late.hand is None
            if round == 3:
                await racers["racer5"].__aexit__()
                await watchers[0].until(
                    lambda: not all(r.connected for r in watchers[0].lobby.racers)
                )
                racers["racer5"] = await venue.connect("racer5")
                await racers["racer5"].enter(p.Join(code))
            if round == 4:
                await running.aclose()
                server = (await running.enter_async_context(serving(tmp_path, port=port))).server
            await asyncio.gather(*(play(racers[n], line[9:]) for n, (line, _) in scripts.items()))
            if round == 1:
                await racers.pop("racer1").leave()
            for name in scripts.keys() & racers.keys():
                racers[name].send(p.GiveUp())
            await reach("results", *racers.values(), *watchers)
            for name, (_, own) in scripts.items():
                others = [merit for other, (_, merit) in scripts.items() if other != name]
                expected[name] += sum(1 if own < m else 0.5 if own == m else 0 for m in others)

        for session in *racers.values(), *watchers:
            assert {t.player.name: t.points for t in session.lobby.table} == expected
            assert session.lobby.champions == [
                n for n in expected if expected[n] == max(expected.values())
            ]
            assert session.lobby.host == "racer2"
        assert len(expected) == 12


def said(session):
    return [line.text for line in session.chat]


async def test_watchers_chat_reaches_racers_only_when_they_are_done(venue):
    ann, bob = await venue.race("ann", "bob", watch="live")
    eve = await venue.watcher(ann, "eve")
    eve.send(p.Say("  the ace is\tunder the 2 "))
    await eve.until(lambda: eve.chat)
    ann.send(p.Say("good luck"))
    await bob.until(lambda: bob.chat)
    await bob.until(lambda: bob.lobby.watchers == ["eve"])
    assert said(bob) == ["good luck"]
    ann.send(p.GiveUp())
    await ann.until(lambda: ann.race.boards)
    ann.send(p.Say("try column 6"))
    await eve.until(lambda: len(eve.chat) == 3)
    await play(bob, ["t1-c"])
    assert said(bob) == ["good luck"]
    bob.send(p.GiveUp())
    await reach("results", bob)
    assert said(bob) == ["good luck", "the ace is under the 2", "try column 6"]


async def test_a_winners_words_all_reach_a_sealed_races_watchers_with_the_results(tmp_path):
    async with serving(tmp_path, {"chat_per_minute": 100}) as venue:
        ann, bob = await venue.race("ann", "bob", games=("wish",), any_deal=False, public=True)
        eve, words = await venue.watcher(ann), [*map(str, range(60))]
        await win(venue, ann)
        for word in words:
            ann.send(p.Say(word))
        await ann.until(lambda: said(ann) == words)
        await eve.ask(p.GetRaces(), p.Races)
        assert not eve.chat
        bob.send(p.GiveUp())
        await reach("results", eve, bob)
        assert said(eve) == said(bob) == words


async def test_team_chat_stays_in_the_team(venue):
    ann, bob, cat = await venue.lobby("ann", "bob", "cat", teams=2)
    ann.send(p.Say("ours", team=True))
    ann.send(p.Say("anybody's"))
    await bob.until(lambda: bob.chat)
    await cat.until(lambda: len(cat.chat) == 2)
    assert said(bob) == ["anybody's"]


async def test_a_kick_holds_for_racers_and_watchers(venue):
    ann, bob = await venue.lobby("ann", "bob")
    eve = await venue.watcher(ann, "eve")
    for session in bob, eve:
        ann.send(p.Kick(session.name.upper()))
        await session.until(lambda s=session: not s.lobby)
        with pytest.raises(p.Rejected, match="removed you"):
            await session.enter(p.Watch(ann.lobby.code))


@pytest.mark.both_databases
async def test_only_public_races_are_listed_and_a_closed_one_takes_no_watchers(venue):
    (ann,) = await venue.lobby("ann", public=True)
    (bob,) = await venue.race("bob", watch="off")
    guest = await venue.connect()
    assert [race.code for race in (await guest.ask(p.GetRaces(), p.Races)).races] == [
        ann.lobby.code
    ]
    with pytest.raises(p.Rejected, match="closed to watchers"):
        await guest.enter(p.Watch(bob.lobby.code))
    bob.send(p.GiveUp())
    await reach("results", bob)
    assert await bob.ask(p.GetRecord(bob.lobby.code), p.RecordText)
    with pytest.raises(p.Rejected, match="No finished race"):
        await guest.ask(p.GetReplay(bob.lobby.code), p.Replay)


async def test_a_caster_sees_sealed_races_and_cannot_enter_them(tmp_path):
    async with serving(tmp_path) as venue:
        await venue.connect("voice")
    async with serving(tmp_path, casters=("Voice", "unclaimed")) as venue:
        (ann,) = await venue.race("ann", public=True)
        assert not (await venue.watcher(ann, "unclaimed")).race.boards
        voice = await venue.watcher(ann, "voice")
        assert voice.race.boards
        with pytest.raises(p.Rejected, match="caster cannot enter"):
            await voice.enter(p.Join(ann.lobby.code))


async def test_on_a_players_own_server_a_name_is_held_only_while_in_use(tmp_path):
    async with serving(tmp_path, owner=secret_of("ann")) as venue:
        ann, bob = await venue.lobby("ann", "bob")
        other = await venue.stack.enter_async_context(Session(venue.url, "BOB", "another secret!!"))
        with pytest.raises(p.Rejected, match="Only its host"):
            await other.enter(p.Open())
        with pytest.raises(p.Rejected, match="Somebody here is called"):
            await other.enter(p.Join(ann.lobby.code))
        await bob.leave()
        await other.enter(p.Join(ann.lobby.code))


@pytest.mark.parametrize("quits", [True, False])
async def test_a_hosts_server_ends_the_race_if_they_quit_but_not_if_cut_off(tmp_path, quits):
    async with AsyncExitStack() as clients:
        async with serving(tmp_path, owner=secret_of("ann")) as venue:
            ann, bob = await Venue(clients, venue.port).race("ann", "bob")
            if quits:
                await ann.leave()
        await bob.until(lambda: not bob.connected)
        async with serving(tmp_path, owner=secret_of("ann")) as venue:
            ann = await venue.connect("ann")
            stored = (await ann.ask(p.GetHistory(), p.History)).races
        assert (len(stored), len(ann.seats)) == ((1, 0) if quits else (0, 1))
        if quits:
            with pytest.raises(Unreachable, match="The host has quit"):
                await bob.until(lambda: False)


async def win(venue, session):
    await play_like_a_person(venue, session, venue.room(session).race.state.deal.solution)


@pytest.mark.both_databases
async def test_a_quick_race_is_rated_exactly_once(venue):
    ann, bob, cat = [await venue.connect(name) for name in ("ann", "bob", "cat")]
    for session, game in (ann, "wish"), (cat, "golf"), (bob, "Wish"):
        await session.enter(p.Quick(game))
    await reach("running", ann, bob)
    assert (ann.lobby.rated, ann.lobby.watch, cat.lobby.phase) == (True, "sealed", "lobby")
    await win(venue, bob)
    ann.send(p.GiveUp())
    await reach("results", ann)
    loser, winner = ann.race.results.ratings
    assert loser.after < loser.before == winner.before == 1000 < winner.after

    again = await venue.server.archive.save(venue.room(ann).race, RaceContext("public"))
    assert again.ratings == [loser, winner]
    top = (await cat.ask(p.GetTop("wish"), p.Forms)).forms
    assert [(f.name, f.rating, f.races, f.wins, f.fewest_moves, f.recent) for f in top] == [
        ("bob", winner.after, 1, 1, 16, "F"),
        ("ann", loser.after, 1, 0, None, "L"),
    ]


async def test_bots_make_a_quick_race_unrated_and_cannot_enter_a_rated_one(venue):
    ann, bot = await venue.connect("ann"), await venue.connect("bot", bot=True)
    (bob,) = await venue.lobby("bob", rated=True)
    with pytest.raises(p.Rejected, match="Bots cannot"):
        await bot.enter(p.Join(bob.lobby.code))
    await bot.enter(p.Join((await ann.enter(p.Quick("memory"))).code))
    await start(ann)
    ann.send(p.GiveUp())
    await reach("results", ann)
    assert (ann.lobby.rated, ann.race.results.ratings) == (False, [])
    assert ann.race.standings[1].label == "bot (bot)"


@pytest.mark.both_databases
async def test_a_chosen_seed_sets_no_record(venue):
    (ann,) = await venue.race("ann", games=("cribbage-squares",), seed="mine")
    await play(ann, [f"s-p{n}" for n in range(1, 17)])
    await reach("results", ann)
    (form,) = (await ann.ask(p.GetStats("ANN"), p.Forms)).forms
    assert (form.races, form.best_points, form.best_ms) == (1, None, None)


async def test_a_first_place_needs_somebody_behind_it(venue):
    ann, bob = await venue.race("ann", "bob")
    for session in ann, bob:
        session.send(p.GiveUp())
    await reach("results", ann)
    (form,) = (await ann.ask(p.GetStats("ann"), p.Forms)).forms
    assert (form.firsts, form.recent) == (0, "L")


async def test_an_attempt_that_midnight_overtakes_gets_the_new_days_deal(venue, monkeypatch):
    days = iter(["2030-01-01"])
    monkeypatch.setattr(Clock, "today", lambda _: next(days, "2030-01-02"))
    ann = await venue.connect("ann")
    await ann.enter(p.Daily("memory"))
    assert venue.room(ann).policy.key == "2030-01-02"


@pytest.mark.both_databases
async def test_the_daily_deal(tmp_path, monkeypatch):
    def set_day(day):
        monkeypatch.setattr(Clock, "today", lambda _: day)

    set_day("2030-01-01")
    async with serving(tmp_path) as venue:
        ann = await venue.connect("ann")
        await ann.enter(p.Daily("wish"))
        await reach("running", ann)
        deal, id = ann.hand.position, ann.race.info.id
        await win(venue, ann)
        await reach("results", ann)
        assert (ann.race.results.opened, ann.race.boards, ann.lobby.rated) == (None, [], False)

    async with serving(tmp_path) as venue:
        ann, bob = await venue.connect("ann"), await venue.connect("bob")
        with pytest.raises(p.Rejected, match="You have had today's"):
            await ann.enter(p.Daily("wish"))
        await bob.enter(p.Daily("wish"))
        await reach("running", bob)
        assert bob.hand.position == deal
        assert [(ghost.label, ghost.outcome) for ghost in bob.race.info.ghosts] == [("ann", "won")]
        with pytest.raises(p.Rejected, match="played alone"):
            await ann.enter(p.Join(bob.lobby.code))

        for day in "2030-01-01", "2030-01-02":  # Past midnight, Bob is still playing.
            set_day(day)
            with pytest.raises(p.Rejected, match="stays closed"):
                await ann.ask(p.GetRecord(id), p.RecordText)
        bob.send(p.GiveUp())
        await reach("results", bob)
        table = await ann.ask(p.GetDaily("wish", "2030-01-01"), p.DailyTable)
        assert [(each.place, each.label) for each in table.standings] == [(1, "ann"), (2, "bob")]
        assert (await bob.ask(p.GetReplay(table.records[0]), p.Replay)).results.opened.solution

        await ann.enter(p.Daily("wish"))
        await reach("running", ann)
        assert ann.hand.position != deal
