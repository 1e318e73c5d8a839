"""The table and the sidebar during a race."""

import asyncio

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.data_structures import Size
from prompt_toolkit.input import DummyInput
from prompt_toolkit.output import DummyOutput

from solrace import Game
from solrace import protocol as p
from solrace.games import FAMILIES
from solrace.record import read_record
from solrace_client.tui import Looks
from solrace_client.tui.terminal import Terminal
from tests.client.tui_tools import MS_1, give_up, racing, racing_bob
from tests.lines import winning_line
from tests.serving import play, reach, start
from tests.terminal import (
    BACKSPACE,
    CTRL_C,
    CTRL_G,
    ENTER,
    ESC,
    keys_for,
)


@pytest.mark.parametrize("game", [family.name for family in FAMILIES])
async def test_every_game_is_hosted_played_and_watched_at_80_by_24(client, game):
    board = Game.deal(game, "tui0")
    for _ in range(3):
        board.play(board.legal_moves()[0])
    ann, code = await racing(client, game, "--seed", "tui0", "--any-deal", "--watch", "live")
    cat = await client("cat", "watch", code)
    await cat.sees("watching", "● ann")
    for count in (1, 2, 3):  # One at a time, since Clock takes no type-ahead.
        before, _ = keys_for(game, "tui0", board.line[: count - 1])
        ann.press(keys_for(game, "tui0", board.line[:count])[0].removeprefix(before))
        await cat.sees(f" {count} move")
        await ann.sees(f" {count} move")
    assert "needs" not in ann.text + cat.text
    assert "╭" in ann.text
    ann.press("?")
    await ann.sees("Rules and keys", "Ctrl-G give up")
    ann.press(ESC)
    await ann.sees("3 moves")
    ann.press(CTRL_G, "y")
    await cat.finds(r"ann +gave up +\S+ +(-\S+ +)?3 ")


async def test_a_team_too_long_to_name_goes_by_its_team_and_a_stray_key_is_answered(venue, client):
    ann = await client("ann", "host", *MS_1, "--teams", "2", "--coop")
    others = [await venue.connect(name) for name in ("bob", "a rather longer name")]
    for other in others:
        await other.enter(p.Join(await ann.code()))
    ann.press("s")
    await ann.sees("Team 1", "T2 bob")
    ann.press("q")
    await ann.sees("No key q in this game", "Ctrl-C quit")


async def test_players_text_stays_text_and_in_its_place(venue, client):
    ann = await client("ann", "host", *MS_1)
    other = await venue.connect("日本語の名前がとても長い人です")
    await other.enter(p.Join(await ann.code()))
    other.send(p.Say("<b>[x]</b> {0} %s 🎉"))
    await ann.sees("<b>[x]</b> {0} %s 🎉")
    ann.press("s")
    await ann.sees("0 moves", "日本語の名前")
    x, y = ann.find("日")
    assert (x, ann.screen.buffer[y][79].data) == (65, "…")
    ann.press("/", "\x1b[200~one\r\ntwo\u202e\x07\x1b[201~", ENTER)
    await other.until(lambda: other.chat[-1].name == "ann")
    assert other.chat[-1].text == "one two\ufffd\ufffd"


async def test_a_refusal_says_why_and_a_click_survives_a_resize(client):
    ann, _ = await racing(client, *MS_1)
    ann.press("12")
    await ann.sees("6♠ needs a red 7")
    ann.click("9♣")
    await ann.loses("needs")
    ann.resize((70, 20))
    await ann.sees("This terminal is 70×20")
    ann.resize((160, 48))
    await ann.sees("╭")
    ann.press("A")  # Caps Lock changes nothing.
    await ann.sees("1 move ·")
    assert ann.find("9♣")[1] < ann.find("J♦")[1]


async def test_looks_can_be_plain_and_keys_remapped(client):
    looks = Looks(colour=False, keys={"P": "a"})
    ann, _ = await racing(client, *MS_1, "--ascii", "--keyboard", "azerty", looks=looks)
    ann.press("é", "p")
    await ann.sees("1 move")
    assert ann.find("9C")[1] < ann.find("JD")[1]
    await give_up(ann)
    assert ann.output.isascii()
    assert b"38;5" not in ann.output


async def test_teammates_share_a_board_and_win_together(venue, client):
    ann = await client("ann", "host", *MS_1, "--coop")
    bob = await venue.connect("bob")
    await bob.enter(p.Join(await ann.code()))
    await ann.sees("2 racers", "Co-op")
    ann.press("s")
    await ann.sees("ann + bob")
    line = winning_line()
    await play(bob, line[:5])
    await ann.sees("5 moves")
    ann.press(BACKSPACE)
    await ann.sees("The last move was your teammate's")
    keys, opening = (keys_for("freecell", "ms-1", part)[0] for part in (line, line[:5]))
    ann.press(keys.removeprefix(opening))
    await ann.sees("Solved by ann + bob")


async def test_a_crowded_sidebar_keeps_the_racer_and_marks_who_is_away(venue, client):
    others = await venue.lobby(*(f"r{n}" for n in range(30)), seed="ms-1")
    ann = await client("ann", "join", others[0].lobby.code)
    await ann.sees("31 racers", "more rows")
    await start(*others)
    await others[1].__aexit__()
    others[2].send(p.GiveUp())
    for pattern in (r"1 ann +0", r"1 r1 +away", r"1 r2 +out"):
        await ann.finds(pattern)


async def test_a_windows_console_of_80_columns_is_wide_enough():
    class Console(DummyOutput):
        def get_size(self):
            return Size(rows=24, columns=79)  # What prompt_toolkit makes of 80.

    with create_app_session(DummyInput(), Console()):
        assert Terminal(Looks(), lambda: None).size == (80, 24)


async def test_a_dropped_connection_says_so_and_loses_no_move(venue, client):
    ann, code = await racing(client, *MS_1, "--watch", "live")
    cat = await client("cat", "watch", code)
    await cat.sees("● ann")
    next(link for link in venue.server.connections if link.key == "ann").transport.abort()
    await ann.until(lambda: b"reconnecting" in ann.output)
    ann.press("1a2s")
    await cat.sees("2 moves")
    await ann.loses("reconnecting")


async def test_a_lost_terminal_keeps_its_seat_and_quitting_gives_it_up(venue, client):
    ann, bob = await racing_bob(venue, client)
    ann.press("1a")
    await bob.until(lambda: bob.race.standings[1].moves == 1)
    ann.keyboard.close()
    await asyncio.wait_for(ann.task, 10)

    ann = await client("ann")
    ann.press("r")
    await ann.sees("1 move ·")
    ann.press(CTRL_C, "n", BACKSPACE)
    await ann.sees("2 moves")
    ann.press(CTRL_C, "y")
    await bob.until(lambda: bob.race.standings[1].outcome == "left")
    bob.send(p.GiveUp())
    await reach("results", bob)
    record = await bob.ask(p.GetRecord(bob.race.info.id), p.RecordText)
    assert [move.move for move in read_record(record.text).boards[1].moves] == ["t1-c", "u"]
