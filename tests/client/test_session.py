"""Prediction, rolling back and resuming, over real sockets."""

import asyncio
import random

import pytest
from msgspec.structs import replace

from solrace import Game, IllegalMove
from solrace import protocol as p
from solrace.view import visible
from solrace_client.session import Session, Unreachable
from tests.lines import winning_line
from tests.playouts import playout
from tests.proxy import bad_line
from tests.serving import play, play_like_a_person, reach, secret_of, serving, start


async def behind(venue, name, **settings):
    """A racer on a 200 ms line, in a race that has started."""
    proxy = await venue.stack.enter_async_context(bad_line(venue.port))
    (host,) = await venue.lobby("host", **settings)
    racer = await venue.connect(name, url=proxy.url)
    await racer.enter(p.Join(host.lobby.code))
    await start(host, racer)
    return proxy, host, racer


@pytest.mark.parametrize("game", ["freecell", "wish"])
async def test_a_race_finishes_through_a_slow_line_that_keeps_dropping(venue, game):
    seed = "ms-1" if game == "freecell" else next(s for s in map(str, range(99)) if wins(game, s))
    proxy, host, ann = await behind(venue, "ann", games=(game,), seed=seed)
    line, rng, loop = winning_line(game, seed), random.Random(3), asyncio.get_running_loop()
    cuts = set(rng.sample(range(len(line)), 4))
    for n, move in enumerate(line):
        (await ann.turn()).play(move)
        if n in cuts:
            # Before the move arrives, or before its verdict does, or just after.
            loop.call_later(rng.uniform(0, 0.25), proxy.cut)
            await ann.until(lambda: not ann.connected)
            await ann.until(lambda: ann.connected)
    host.send(p.GiveUp())
    await reach("results", ann)
    run = venue.room(host).race.runs[1]
    assert [*map(str, run.log)] == [*line]
    assert (run.outcome, ann.hand.moves, ann.hand.position) == ("won", len(line), visible(run.now))


def wins(game, seed):
    try:
        return winning_line(game, seed)
    except AssertionError:
        return False


async def test_moves_made_while_the_line_is_down_arrive_once(venue):
    proxy, host, ann = await behind(venue, "ann", seed="ms-1")
    line = winning_line()[:20]
    proxy.down = True
    for move in line[:10]:
        ann.hand.play(move)
    proxy.cut()
    await ann.until(lambda: not ann.connected)
    await host.until(lambda: not host.lobby.racers[1].connected)
    for move in line[10:]:
        ann.hand.play(move)
    ann.send(p.Say("back"))
    proxy.down = False
    await ann.until(lambda: ann.hand.settled)
    await host.until(lambda: host.chat and host.lobby.racers[1].ping >= 200)
    assert [*map(str, venue.room(host).race.runs[1].log)] == [*line]


async def test_giving_up_while_the_line_is_down_does_not_reach_the_next_race(venue):
    proxy, host, ann = await behind(venue, "ann", seed="ms-1", grace=0)
    proxy.down = True
    proxy.cut()
    await ann.until(lambda: not ann.connected)
    ann.send(p.GiveUp())
    ann.send(p.Say("back"))
    await play(host, winning_line())
    await reach("results", host)
    await start(host)
    proxy.down = False
    await ann.until(lambda: ann.chat)
    assert [run.outcome for run in venue.room(host).race.runs] == ["playing", "playing"]


async def test_only_a_card_not_seen_before_waits_for_the_server(venue):
    (ann,) = await venue.race("ann", games=("klondike-draw3",))
    waits = []
    for _ in range(18):
        hand = await ann.turn()
        hand.play("d")
        waits.append(hand.waiting)
    assert waits == [True] * 8 + [False] * 10


async def test_a_refusal_rolls_back(tmp_path):
    async with serving(tmp_path, {"moves_per_game": 2}) as venue:
        (ann,) = await venue.race("ann", seed="ms-1")
        game, heard = Game.deal("freecell", "ms-1"), []
        ann.listeners.append(heard.append)
        await play(ann, ["t1-c", "t2-c", "t3-c", "t4-c"])
        game.play("t1-c")
        game.play("t2-c")
        assert (ann.hand.position, ann.hand.moves) == (game.now, 2)
        assert "moves_per_game" in next(m.why for m in heard if isinstance(m, p.Refused))


async def test_a_restarted_client_resumes_though_its_old_socket_looks_open(venue):
    old, _ = await venue.race("ann", "bob", games=("klondike",), seed="resume")
    game = Game.deal("klondike", "resume")
    await play(old, playout(game, 1, 40))
    new = await venue.connect("ann")
    assert new.seats == [old.lobby.code]
    await new.enter(p.Join(f" {new.seats[0].lower()} "))
    game.play("u")
    await play(new, ["u"])
    assert (new.hand.position, new.hand.moves) == (visible(game.now), 41)
    with pytest.raises(Unreachable, match="from somewhere else"):
        await old.until(lambda: False)


async def test_the_client_notices_a_deal_that_was_not_the_one_promised(venue):
    (ann,) = await venue.race("ann")
    race = venue.room(ann).race
    race.state.deal = replace(race.state.deal, seed="another")
    ann.send(p.GiveUp())
    await reach("results", ann)
    assert "not the one" in ann.race.warning


@pytest.mark.parametrize("game", ["freecell", "klondike", "memory"])
async def test_two_on_one_board_through_a_slow_line_end_on_the_servers_board(venue, game):
    proxy = await venue.stack.enter_async_context(bad_line(venue.port))
    ann, bob = await asyncio.gather(
        *(venue.connect(name, url=proxy.url) for name in ("ann", "bob"))
    )
    lobby = await ann.enter(p.Open(p.Settings((game,), seed="co-op", any_deal=True, coop=True)))
    await bob.enter(p.Join(lobby.code))
    await start(ann, bob)
    run, refusals = venue.room(ann).race.runs[0], []

    async def hurry(session, rng):
        session.listeners.append(lambda m: isinstance(m, p.Refused) and refusals.append(m))
        for burst in range(8):
            hand = await session.turn()
            for _ in range(4):
                if moves := hand.legal_moves():
                    hand.play(rng.choice([*moves, *["u"] * hand.can_undo]))
            if burst == 4 and session is ann:
                proxy.cut()
            await session.until(lambda hand=hand: hand.settled)

    await asyncio.gather(hurry(ann, random.Random(1)), hurry(bob, random.Random(2)))
    for session in ann, bob:
        await session.until(lambda s=session: s.hand.confirmed.moves == run.moves)
        assert session.hand.position == visible(run.now)
    assert refusals
    assert run.moves > 4


async def test_co_op_moves_at_once_both_stand_unless_they_clash(venue):
    ann, bob = await venue.race("ann", "bob", seed="ms-1", coop=True)
    run = venue.room(ann).race.runs[0]

    async def at_once(one, other):
        ann.hand.play(one)
        bob.hand.play(other)
        for session in ann, bob:
            await session.until(lambda s=session: s.hand.settled)
        for session in ann, bob:
            await session.until(lambda s=session: s.hand.confirmed.moves == run.moves)

    await at_once("t1-c", "t2-c")
    assert run.moves == 2
    await at_once("t3-c", "t3-c")  # The later would be legal, but with another card.
    assert (run.moves, len(run.now.piles[run.rules.index["t3"]])) == (3, 6)
    last, other = (ann, bob) if run.owners[-1] == 0 else (bob, ann)
    await play(other, ["u"])
    assert run.moves == 3
    await play(last, ["u"])
    assert run.moves == 4


async def test_a_pause_stops_the_clock_and_the_moves(tmp_path):
    async with serving(tmp_path, {"race_minutes": 0}) as venue:
        (ann,) = await venue.race("ann", limit=0)
        ann.send(p.Pause())
        await ann.until(lambda: ann.race.clock.stopped)
        with pytest.raises(IllegalMove, match="Paused"):
            ann.hand.play("t1-c")
        venue.server.clock._offset += 3_600_000
        ann.send(p.Pause(False))
        await play(ann, ["t1-c"])
        assert venue.room(ann).race.runs[0].times[0] < 60_000


async def test_a_redirect_is_not_followed_with_the_secret(venue):
    async def redirect(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(
            f"HTTP/1.1 302 Found\r\nLocation: {venue.url}\r\nContent-Length: 0\r\n\r\n".encode()
        )
        writer.close()

    async with await asyncio.start_server(redirect, "127.0.0.1", 0) as server:
        url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        with pytest.raises(Unreachable, match="redirects"):
            async with Session(url, "ann", secret_of("ann")):
                pass
    assert not venue.server.connections


async def test_a_watcher_who_was_let_in_keeps_the_boards_through_a_drop(venue):
    (ann,) = await venue.race("ann")
    async with bad_line(venue.port, 0) as proxy:
        cat = await venue.connect("cat", url=proxy.url)
        await cat.enter(p.Watch(ann.lobby.code))
        ann.send(p.LetIn())
        await cat.until(lambda: cat.lobby.watch_key and cat.race.boards)
        before = cat.race
        proxy.cut()
        await cat.until(lambda: cat.race is not before and cat.connected)
        assert cat.race.boards


async def test_a_replay_comes_in_parts_and_is_joined(tmp_path):
    async with serving(tmp_path / "server", {"messages_per_second": 10**6}) as venue:
        (ann,) = await venue.race("ann", seed="ms-1")
        await play(ann, ["t1-c", "u"] * 4000)
        ann.send(p.GiveUp())
        await reach("results", ann)
        kinds = []
        ann.listeners.append(lambda message: kinds.append(type(message)))
        for _ in range(2):
            replay = await ann.ask(p.GetReplay(ann.race.info.id), p.Replay)
            assert [row.moves for _, row in replay.frames] == [*range(1, 8001)]
        assert p.ReplayPart in kinds


@pytest.mark.parametrize("score", ["time", "moves"])
async def test_the_live_order_is_that_of_the_results(venue, score):
    ann, bob, eve = await venue.race("ann", "bob", "eve", seed="ms-1", score=score)
    cat, ace = await venue.watcher(ann, invited=False), ["t6-c", "t6-c", "t6-f"]
    # Eve is the first to get there and takes it back; Bob takes the fewest moves, and plays on.
    for racer, before, after in (eve, ["t1-c", "u"], ["u"]), (bob, [], ["u"] * 3 + ace):
        for moves in before + ace, after:
            await play_like_a_person(venue, racer, moves)
            row, made = cat.race.standings[racer.hand.board], racer.hand.moves
            await cat.until(lambda row=row, made=made: row.moves == made)
    live = cat.race.order()
    for racer in ann, bob, eve:
        racer.send(p.GiveUp())
    await reach("results", cat)
    assert live == cat.race.order() == ([2, 1, 0] if score == "time" else [1, 2, 0])


async def test_a_hand_knows_the_face_down_cards_that_it_has_seen(venue):
    (ann,) = await venue.race("ann", games=("klondike",), seed="known")
    await play(ann, ["d", "u"])
    hand, stock = ann.hand, ann.hand.rules.stock
    assert hand.known.piles[stock][-1] == Game.deal("klondike", "known").now.piles[stock][-1]
    assert hand.known.piles[stock][:-1] == hand.position.piles[stock][:-1]


async def test_the_answer_to_an_abandoned_look_up_is_not_taken_for_the_next(venue):
    ann = await venue.connect("ann")
    asking = asyncio.create_task(ann.ask(p.GetDaily("golf"), p.DailyTable))
    await asyncio.sleep(0)
    asking.cancel()
    assert (await ann.ask(p.GetDaily("wish"), p.DailyTable)).game == "wish"
