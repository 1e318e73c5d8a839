"""Practice, challenges and the figures after a game, by keys against a real server."""

import re

import pytest

from solrace import Game
from solrace import protocol as p
from solrace.errors import BadInput
from solrace.moves import UNDO
from solrace.record import BoardRecord, TimedMove, read_record, write_record
from solrace.verify import played_back
from solrace_client.session.requests import challenge_from_record, fetch_record
from solrace_client.tui.widgets.results import new_best
from solrace_client.tui.widgets.trends import sparkline
from tests.client.tui_tools import MS_1, give_up, racing
from tests.lines import winning_line
from tests.serving import play, reach, serving
from tests.terminal import (
    BACKSPACE,
    CTRL_N,
    CTRL_R,
    CTRL_T,
    CTRL_Y,
    CTRL_Z,
    ENTER,
    ESC,
    RIGHT,
    Terminals,
    keys_for,
)

WIN, _ = keys_for("freecell", "ms-1", winning_line())
OPENING, _ = keys_for("freecell", "ms-1", winning_line()[:3])
TO_CELL, _ = keys_for("freecell", "ms-1", ["t1-c"])


def pass_time(venue, seconds):
    """On the server's clock."""
    venue.server.clock._offset += 1000 * seconds


async def win(venue, terminal, seconds):
    await terminal.sees(" 0 moves")
    pass_time(venue, seconds)
    terminal.press(WIN)
    await terminal.sees("Any key")
    terminal.press(ESC)
    await terminal.sees("r replay")


async def link_code(terminal):
    return (await terminal.finds(r"http://\S+/(\w{8})"))[1]


async def test_a_challenge_is_answered_after_a_restart_beside_the_senders_ghost(tmp_path):
    part, half_way = keys_for("freecell", "ms-1", winning_line()[: len(winning_line()) * 2 // 3])
    async with serving(tmp_path) as venue, Terminals() as terminals:
        ann = await terminals.guest(venue.url, "ann", "play", *MS_1, "--bots", "0")
        await ann.sees(" 0 moves")
        ann.press(part)
        await ann.sees(f" {half_way.moves} moves")
        (runner,) = venue.server.rooms
        watcher = await venue.connect()
        await watcher.enter(p.Watch(runner.room.code))
        await watcher.until(
            lambda: watcher.race and watcher.race.standings[0].progress == half_way.progress
        )
        pass_time(venue, 60)
        ann.press(WIN.removeprefix(part))
        await ann.sees("Any key")
        ann.press(ESC)
        await ann.sees("c challenge")
        ann.press("c")
        code = await link_code(ann)
    async with serving(tmp_path) as venue, Terminals() as terminals:
        bob = await terminals.guest(venue.url, "bob", "join", code.lower())
        await bob.sees("ann challenges you to a deal of FreeCell")
        bob.press("y")
        await bob.sees("ann (ghost)", "· challenge")
        # The ghost makes ann's quick first moves, and then stands still for her minute's thought.
        assert 0 < half_way.progress < 52
        await bob.finds(rf"ann \(ghost\).*\n.*[━─] +{half_way.progress}\b")
        await bob.sees("s behind")
        await give_up(bob)
        await bob.sees("You are 2nd against the ghosts", "ann (ghost) pulled away")
        bob.press("t")
        await bob.finds(r"1 +ann +solved +1:0.*\n +2 +bob +gave up")
        bob.press(ENTER)
        await bob.sees("Replay · FreeCell")
        again = await terminals.guest(venue.url, "bob", "join", code)
        await again.sees("ann's challenge", "gave up")
        ann = await terminals.guest(venue.url, "ann", has_secret=lambda server, name: True)
        await ann.sees("bob answered")
        ann.press("c")
        await ann.sees("Your challenges", code)
        ann.press(ENTER)
        await ann.sees("gave up")
        ann.press("q", "q")
        await ann.sees("1 sent; no new answers")


async def test_declining_a_challenge_keeps_the_try_and_a_long_record_goes_in_pieces(venue, client):
    ann, eve = await venue.race("ann", "eve", seed="ms-1")
    await play(eve, winning_line())
    ann.send(p.GiveUp())
    await reach("results", ann)
    record = await fetch_record(ann, ann.race.info.id)
    moves = [TimedMove(500 * n, (UNDO.text, "t6-c")[n % 2]) for n in range(1, 1501)]
    own = next(each.standing for each in record.boards if each.standing.label == "ann")
    own.moves, own.ms, record.limit = len(moves), moves[-1].ms, 0
    record.boards = [
        BoardRecord(each, moves if each is own else made) for each, made in record.boards
    ]
    text = write_record(played_back(record))
    assert len(text) > 2 * 8192
    code = await challenge_from_record(ann, read_record(text))
    bob = await client("bob", "join", code)
    await bob.sees("one try")
    bob.press("n")
    await bob.task
    bob = await client("bob", "join", code)
    await bob.sees("one try")
    bob.press("y")
    await bob.sees("ann (ghost)")
    bob.press(TO_CELL)
    await bob.sees(" 1 move ")
    bob.task.cancel()  # His terminal closes, and the link takes him back to his game.
    bob = await client("bob", "join", code)
    await bob.sees("ann (ghost)", " 1 move ")
    await give_up(bob)
    await bob.sees("self-timed", "played offline")


async def test_one_key_restarts_a_secret_deal_and_one_deals_afresh(client):
    def cards():
        return re.findall(r"[\dAJQK]+[♠♥♣♦]", ann.text)

    ann = await client("ann", "practice", "freecell", "--any-deal")
    await ann.sees("FreeCell · ", "practice", " 0 moves", "Ctrl-R restart")
    first = cards()
    ann.press(TO_CELL)
    await ann.sees(" 1 move ")
    moved = cards()
    ann.press(CTRL_R, TO_CELL, BACKSPACE, TO_CELL)  # What is typed ahead reaches the new table.
    await ann.sees(" 3 moves")
    assert cards() == moved != first
    ann.press(CTRL_N)
    await ann.sees(" 0 moves")
    assert set(cards()) == set(first) and cards() != first
    assert b"Get ready" not in ann.output


async def test_a_best_run_is_announced_and_raced_but_not_one_with_help(venue, client):
    ann = await client("ann", "practice", *MS_1)
    await win(venue, ann, 60)
    await ann.sees("moves a minute · 0 undos")
    ann.press(ENTER)
    await ann.sees("ann (ghost)")
    await win(venue, ann, 40)
    await ann.finds(r"New best on this deal: 0:4\d.\d, better by (19|20|21)\.\d\d s")
    ann.press(CTRL_R)
    await ann.sees(" 0 moves")
    ann.press(CTRL_T)
    await ann.sees("Hint: ", "helped")
    await win(venue, ann, 20)
    assert "sets no best" in ann.text and "New best" not in ann.text
    ann.press("g")
    await ann.sees("Par (ghost)", "ann (ghost)")


async def test_redo_and_hints_are_only_for_practice(client):
    ann = await client("ann", "practice", *MS_1)
    await ann.sees(" 0 moves")
    ann.press(OPENING, BACKSPACE, BACKSPACE, CTRL_Y, CTRL_Y, CTRL_Y)
    await ann.sees(" 7 moves", "helped", "no move to redo")
    await give_up(ann)
    await ann.sees("gave up helped", "2 undos")
    bob = await client("bob", "play", *MS_1, "--bots", "0")
    await bob.sees(" 0 moves")
    bob.press(TO_CELL, BACKSPACE, CTRL_Y, CTRL_T, CTRL_R, TO_CELL)
    await bob.sees(" 3 moves")
    assert "Hint" not in bob.text


async def test_one_redo_brings_back_all_that_one_undo_took(client):
    ann = await client("ann", "practice", "freecell", "1")
    await ann.sees("practice · Microsoft deal 1 ·", " 0 moves")
    ann.press("6a6s\t")
    await ann.sees("3/52 · 5 moves")
    ann.press(CTRL_Z)
    await ann.sees("0/52 · 8 moves")
    ann.press(CTRL_Y)
    await ann.sees("3/52 · 11 moves")
    ann.press(BACKSPACE, BACKSPACE, CTRL_Y)
    await ann.sees("0/52 · 16 moves")


async def test_history_leads_to_a_review_a_pause_and_playing_on(venue, client):
    (ann,) = await venue.race("ann", seed="ms-1")
    await play(ann, winning_line()[:2])
    pass_time(venue, 30)
    await play(ann, winning_line()[2:4])
    ann.send(p.GiveUp())
    await reach("results", ann)
    await ann.leave()
    menu = await client("ann")
    menu.press("y")
    await menu.finds(r"FreeCell +gave up +0:3\d\.\d")
    menu.press("v")
    await menu.finds(r"8 moves a minute · 0 undos · longest pauses? 30\.\d")
    menu.press("q", ENTER)
    await menu.sees("Replay")
    menu.press("l")
    await menu.finds(r"A pause of 30\.\d s before move 3")
    menu.press(RIGHT, "p")
    await menu.sees("practice", "helped", " 0 moves")
    game = Game.deal("freecell", "ms-1")
    for move in winning_line()[:3]:
        game.play(move)
    (room,) = venue.server.rooms
    assert room.room.race.runs[0].opening == game.now
    menu.press(CTRL_R)
    await give_up(menu)
    await menu.sees("gave up helped", "A chosen board")
    menu.press("q")
    await menu.sees("History", "practice", "gave up, helped")


async def test_practice_from_a_shared_rooms_results_asks_before_leaving(client):
    ann, _ = await racing(client, *MS_1)
    await give_up(ann)
    ann.press("p")
    await ann.sees("Leave this room to practise?")
    ann.press("y")
    await ann.sees("· practice", " 0 moves", "J♦")


async def test_trends_show_and_a_bot_takes_the_players_pace(venue, client):
    ann = await client("ann", "practice", *MS_1)
    await win(venue, ann, 300)
    ann.press("q")
    await ann.task
    ann = await client("ann")
    ann.press("t")
    await ann.sees("Trends")
    ann.click("Trends")
    await ann.finds(r"avg 5 +avg 12 +streak.*\n +FreeCell .* 1/1")
    (trend,) = (await (await venue.connect()).ask(p.GetTrends("ann"), p.Trends)).trends
    host = await client("ann", "host", "freecell", "--bots", "2", "--my-pace")
    await host.sees("Pacer", "Expert")
    members = (each for runner in venue.server.rooms for each in runner.room.members.values())
    assert [each.pace for each in members if each.player.bot] == [trend.pace, 0]


async def test_a_player_with_no_pace_is_told_so(client):
    ann = await client("ann", "play", *MS_1, "--my-pace")
    await ann.sees(" 0 moves", "no pace here yet")


async def given_up_challenge(venue):
    (ann,) = await venue.race("ann", seed="ms-1")
    ann.send(p.GiveUp())
    await reach("results", ann)
    made = await ann.ask(p.Challenge(ann.race.info.id), p.Challenged)
    await ann.leave()
    return made.code


async def test_an_open_menu_hears_of_an_answer_that_is_level_with_its_ghost(
    venue, client, monkeypatch
):
    monkeypatch.setattr("solrace_client.tui.flow.menu._NEWS_SECONDS", 0.5)
    code = await given_up_challenge(venue)
    ann = await client("ann", has_secret=lambda server, name: True)
    await ann.sees("no new answers")
    bob = await client("bob", "join", code)
    await bob.sees("one try")
    bob.press("y")
    await bob.sees("ann (ghost)")
    await give_up(bob)
    await bob.sees("You are level with ann (ghost)")
    await ann.sees("bob answered")


async def test_watching_a_challenge_points_to_join(venue, client):
    bob = await client("bob", "watch", await given_up_challenge(venue))
    with pytest.raises(BadInput, match="open it with 'join'"):
        await bob.task


async def test_a_yes_to_a_challenge_waits_for_a_server_that_restarts(tmp_path):
    async with Terminals() as terminals:
        async with serving(tmp_path) as venue:
            bob = await terminals.guest(venue.url, "bob", "join", await given_up_challenge(venue))
            await bob.sees("one try")
        bob.press("y")
        await bob.sees("Entering the room")
        async with serving(tmp_path, port=venue.port):
            await bob.sees("ann (ghost)")


def test_a_small_gain_has_enough_digits_and_a_small_bar():
    best = p.Improvement(name="ann", scope="deal", score="time", before=7524, after=7521)
    assert new_best(best, "Wish").endswith("0:07.521, better by 0.003 s")
    assert sparkline([7770, 7520, 7520], 5) == "▂▁▁"
