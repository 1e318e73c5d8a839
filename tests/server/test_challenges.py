"""A challenge gives one try at somebody's deal, and shows nothing of it before that."""

import pytest

from solrace import protocol as p
from solrace.record import write_record
from tests.lines import winning_line
from tests.raw import Raw, kind
from tests.server.room_driver import RoomDriver
from tests.serving import play_like_a_person, reach, secret_of, serving


async def win_and_challenge(venue, *rivals, **settings):
    ann, *others = await venue.race("ann", *rivals, games=("wish",), any_deal=False, **settings)
    deal = venue.room(ann).race.state.deal
    await play_like_a_person(venue, ann, deal.solution)
    for other in others:
        other.send(p.GiveUp())
    await reach("results", ann)
    code, results = (
        (await ann.ask(p.Challenge(ann.race.info.id), p.Challenged)).code,
        ann.race.results,
    )
    for session in ann, *others:
        await session.leave()
    return code, deal, results


async def answer(venue, name, code, line=()):
    session = await venue.connect(name)
    await session.enter(p.Join(code))
    await reach("running", session)
    if line:
        await play_like_a_person(venue, session, line)
    else:
        session.send(p.GiveUp())
    await reach("results", session)
    return session


@pytest.mark.both_databases
async def test_each_gets_one_try_beside_the_ghosts_and_the_sender_hears_of_it(tmp_path):
    async with serving(tmp_path) as venue:
        code, deal, origin = await win_and_challenge(venue, "rival")
    async with serving(tmp_path) as venue:
        bob = await answer(venue, "bob", code.lower())
        assert (bob.lobby.attempt, bob.lobby.challenge) == ("challenge", code)
        assert [ghost.curve for ghost in bob.race.info.ghosts] == [origin.standings[0].curve]
        assert bob.race.results.opened.seed == deal.seed
        cat = await answer(venue, "cat", code, deal.solution)
        assert [ghost.label for ghost in cat.race.info.ghosts] == ["ann", "bob"]
        assert not cat.race.results.improvements  # Somebody could have told her the cards.

        table = await bob.ask(p.GetChallenge(code), p.ChallengeTable)
        assert (table.attempts, table.standings[-1].label) == (3, "bob")
        for id in table.records:
            assert await bob.ask(p.GetReplay(id), p.Replay)
        for name in "ann", "rival", "bob":
            with pytest.raises(p.Rejected, match="already"):
                await (await venue.connect(name)).enter(p.Join(code))

        ann = await venue.connect("ann")
        for new in ["bob", "cat"], []:
            (sent,) = (await ann.ask(p.GetChallenges(), p.Challenges)).challenges
            assert (sent.code, sent.answers, sent.new) == (code, 2, new)
            await ann.ask(p.GetChallenge(code), p.ChallengeTable)
        for session, id in (ann, origin.id), (cat, cat.race.info.id):
            assert (await session.ask(p.Challenge(id), p.Challenged)).code == code


@pytest.mark.parametrize("name", ["", "eve"])
@pytest.mark.parametrize("public", [False, True])
async def test_no_look_up_opens_the_deal_to_somebody_who_has_not_played(venue, name, public):
    code, deal, origin = await win_and_challenge(venue, public=public)
    bob = await answer(venue, "bob", code, deal.solution)
    eve, ids = await Raw.connect(venue, name), [code, f"{code}-1", bob.lobby.code]
    for id in [*ids, origin.id] if public else ids:
        for query in "get_record", "get_replay", "get_match", "challenge":
            await eve.send({"type": query, "id": id})
            assert kind(await eve.receive()) == "problem"
        await eve.send({"type": "watch", "code": id})
        assert kind(await eve.receive()) == "problem"
    for query, reply in ("get_challenge", "challenge_table"), ("get_history", "history"):
        await eve.send({"type": query, "code": code})
        await eve.expect(reply)
    assert (eve.stream[-2]["sender"], eve.stream[-2]["standings"]) == ("ann", [])
    assert deal.seed not in str(eve.stream) and (public or origin.id[:8] not in str(eve.stream))


async def test_an_attempt_under_way_is_resumed_and_opens_nothing_yet(venue):
    code, _, origin = await win_and_challenge(venue, public=True)
    first, again = await venue.connect("bob"), await venue.connect("bob")
    room = (await first.enter(p.Join(code))).code
    table = await again.ask(p.GetChallenge(code), p.ChallengeTable)
    assert (table.played, table.playing) == (False, True)
    with pytest.raises(p.Rejected, match="those who have played"):
        await again.ask(p.GetRecord(origin.id), p.RecordText)
    assert (await again.enter(p.Join(code))).code == room


async def test_asking_whether_a_rooms_code_is_a_challenge_is_no_wrong_guess(tmp_path):
    async with serving(tmp_path, {"wrong_codes_per_minute": 1}) as venue:
        (ann,), bob = await venue.lobby("ann"), await venue.connect("bob")
        for _ in range(3):
            with pytest.raises(p.Rejected, match="code of a room"):
                await bob.ask(p.GetChallenge(ann.lobby.code), p.ChallengeTable)
        assert await bob.enter(p.Join(ann.lobby.code))


async def test_a_public_room_stops_showing_its_deal_once_that_is_a_challenge(venue):
    (ann,) = await venue.race("ann", public=True)
    ann.send(p.GiveUp())
    await reach("results", ann)
    await ann.ask(p.Challenge(ann.race.info.id), p.Challenged)
    for name, entry in ("eve", "watch"), ("ivy", "join"):
        told = await (await Raw.connect(venue, name)).say(entry, code=ann.lobby.code)
        assert "results" in map(kind, told) and "boards" not in map(kind, told)
        assert ann.race.results.opened.seed not in str(told)


async def test_two_challenges_on_one_deal_give_one_try(venue):
    racers = await venue.race("ann", "bob")
    for racer in racers:
        racer.send(p.GiveUp())
    await reach("results", *racers)
    one, other = [(await r.ask(p.Challenge(r.race.info.id), p.Challenged)).code for r in racers]
    first, gus = await venue.connect("gus"), await venue.connect("gus")
    assert (await first.enter(p.Join(one))).code == (await gus.enter(p.Join(other))).code
    gus.send(p.GiveUp())
    await reach("results", gus)
    with pytest.raises(p.Rejected, match="already"):
        await gus.enter(p.Join(other))
    table = await gus.ask(p.GetChallenge(other), p.ChallengeTable)
    assert [standing.label for standing in table.standings] == ["bob"]


def offline_record():
    night = RoomDriver("me at home", "bot", limit=0).start()
    night.play("me at home", winning_line())
    return write_record(night.records[0])


async def test_a_record_from_offline_play_is_checked_and_marked_as_self_timed(venue):
    ann, text = await venue.connect("ann"), offline_record()
    with pytest.raises(p.Rejected, match="does not hold"):
        await ann.ask(p.Challenge(record=text.replace("seed: ms-1", "seed: x")), p.Challenged)
    ann.send(p.Challenge(record=text[:500], more=True))
    code = (await ann.ask(p.Challenge(record=text[500:]), p.Challenged)).code
    bob = await answer(venue, "bob", code)
    (ghost,) = bob.race.info.ghosts
    assert (ghost.label, ghost.self_timed, bob.race.results.opened.seed) == ("ann", True, "ms-1")


async def test_only_your_own_game_makes_a_challenge_and_only_on_a_lasting_server(venue, tmp_path):
    _, _, origin = await win_and_challenge(venue)
    with pytest.raises(p.Rejected, match="game that you played"):
        await (await venue.connect("eve")).ask(p.Challenge(origin.id), p.Challenged)
    async with serving(tmp_path / "own", owner=secret_of("ann")) as own:
        with pytest.raises(p.Rejected, match="stays up"):
            await (await own.connect("ann")).ask(p.Challenge(record=offline_record()), p.Challenged)
