"""The screens, in this process, against a real server."""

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
from solrace_client.session import Session
from solrace_client.tui import Looks
from solrace_client.tui.room import lobby
from solrace_client.tui.terminal import Terminal
from tests.client.tui_tools import MS_1, choose_row, give_up, racing
from tests.lines import winning_line
from tests.serving import play, play_like_a_person, reach, start
from tests.terminal import (
    BACKSPACE,
    CTRL_C,
    CTRL_G,
    CTRL_U,
    DOWN,
    END,
    ENTER,
    ESC,
    LEFT,
    RIGHT,
    TAB,
    keys_for,
)


async def racing_bob(venue, client):
    """Ann in a terminal, in a race that Bob's session hosts."""
    [bob] = await venue.lobby("bob", seed="ms-1", score="moves")
    ann = await client("ann", "join", bob.lobby.code)
    await ann.sees("2 racers")
    await start(bob)
    await ann.sees("0 moves")
    return ann, bob


def line_to_progress(spec, seed):
    """A shortest line that sends a card home."""
    game = Game.deal(spec, seed)
    rules, lines = game.rules, [(game.now, [])]
    for position, line in lines:
        if rules.progress(position):
            return line
        lines += [(rules.apply(position, move), [*line, move]) for move in rules.moves(position)]
    raise AssertionError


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
    ann.press("?")
    await ann.sees("Rules and keys", "Ctrl-G give up")
    ann.press(ESC)
    await ann.sees("3 moves")
    ann.press(CTRL_G, "y")
    await cat.finds(r"ann +gave up +\S+ +3 ")


async def test_the_menu_hosts_a_playlist_with_options_and_no_names_known(venue, client):
    ann = await client("ann")
    await ann.sees("Race bots now")
    ann.press("h")
    await choose_row(ann, "Cards turned at a time")
    ann.press(RIGHT)
    await choose_row(ann, "Add a game")
    ann.press(ENTER)
    await ann.sees("Choose a game")
    ann.press("t", ENTER)
    await ann.sees("Game 2")
    ann.click("Undo")
    await choose_row(ann, "Seed")
    ann.press(ENTER, "Race Night", ENTER, END, RIGHT, ENTER)
    await ann.sees("A rated race cannot use a chosen seed")
    ann.press(LEFT, ENTER)
    bob = await venue.connect("bob")
    await bob.enter(p.Join(await ann.code()))
    settings = venue.room(bob).settings
    assert settings.games == ("klondike-draw3", "tripeaks")
    assert (settings.undo, settings.seed, settings.rated) == (False, "Race Night", False)
    ann.press("q", "y")
    await ann.sees("Race bots now")


async def test_the_menu_outlives_a_mistake_and_lists_public_races(venue, client):
    await venue.lobby("bob", public=True)
    ann = await client("ann")
    ann.press("j", "abcd2345", ENTER)
    await ann.sees("Race bots now", "No room has that code")
    ann.press("j", "no such::place", ENTER)
    await ann.sees("is not an address")
    ann.press(CTRL_U, ENTER)
    await ann.finds(r"FreeCell +bob +open +1 +0")
    ann.press(ENTER)
    await ann.sees("2 racers", "Watching is sealed")


async def test_a_host_picks_teams_chats_kicks_and_changes_the_options(venue, client):
    ann = await client("ann", "host", *MS_1, "--teams", "2")
    code = await ann.code()
    bob, eve = await client("bob", "join", code), await client("eve", "join", code)
    await ann.sees("3 racers")
    await bob.sees("3 racers")
    await eve.sees("3 racers")
    mate, rival = (bob, eve) if "bob  T1" in bob.text else (eve, bob)
    ann.press("/", TAB, "Our Plan", ENTER, "/", TAB, "good luck", ENTER)
    await mate.sees("ann (team): Our Plan", "ann: good luck")
    await rival.sees("ann: good luck")
    assert "Our Plan" not in rival.text
    ann.press("t")
    await bob.finds(r"ann +T2")
    ann.press("o")
    await choose_row(ann, "Undo")
    ann.press(RIGHT, ENTER)
    await bob.sees("No undo")
    ann.press("k")
    await ann.sees("Kick a racer")
    ann.click("eve")
    with pytest.raises(ConnectionError, match="removed"):
        await eve.task
    assert eve.restored


async def test_a_kicked_bots_level_can_be_added_again(client):
    ann = await client("ann", "host", *MS_1, "--bots", "1", "--level", "rookie")
    await ann.sees("Rookie (bot)")
    ann.press("k", ENTER)
    await ann.sees("1 racer,")
    ann.press("b", ENTER)
    await ann.sees("Rookie 2 (bot)")


async def test_a_bot_that_has_lost_its_connection_is_not_seated(venue, client):
    ann = await client("ann", "host", *MS_1)
    async with Session(venue.url, "Rookie", "x" * 16, bot=True) as bot:
        await bot.enter(p.Join(await ann.code()))
    await ann.sees("away")
    ann.press("s")
    await ann.sees("0 moves")
    assert "Rookie" not in ann.text


async def test_a_team_too_long_to_name_goes_by_its_team_and_a_stray_key_is_answered(venue, client):
    ann = await client("ann", "host", *MS_1, "--teams", "2", "--coop")
    others = [await venue.connect(name) for name in ("bob", "a rather longer name")]
    for other in others:
        await other.enter(p.Join(await ann.code()))
    ann.press("s")
    await ann.sees("Team 1", "T2 bob")
    ann.press("q")
    await ann.sees("No key q in this game", "Ctrl-C quit")


async def test_a_race_that_nobody_finishes_is_won_on_progress(venue, client):
    ann = await client("ann", "host", *MS_1)
    bob = await venue.connect("bob")
    await bob.enter(p.Join(await ann.code()))
    ann.press("s")
    await ann.sees("0 moves")
    ann.press("6a6s6h")
    await ann.sees("1/52")
    bob.send(p.GiveUp())
    await give_up(ann)
    await ann.sees("ann wins at 1 of 52", "You win!")


async def test_a_winning_team_of_bots_is_named(venue, client):
    ann = await client("ann", "host", *MS_1, "--teams", "2")
    bot = await venue.connect("Tin", bot=True)
    await bot.enter(p.Join(await ann.code()))
    ann.press("s")
    await ann.sees("0 moves")
    await play(bot, ["t6-c", "t6-c", "t6-f"])
    await give_up(ann)
    await ann.sees("Team 2 wins", "team 2: 1", "team 1: 0")
    assert "★" not in ann.text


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


async def test_a_dropped_connection_says_so_and_loses_no_move(venue, client):
    ann, code = await racing(client, *MS_1, "--watch", "live")
    cat = await client("cat", "watch", code)
    await cat.sees("● ann")
    next(link for link in venue.server.connections if link.key == "ann").transport.abort()
    await ann.until(lambda: b"reconnecting" in ann.output)
    ann.press("1a2s")
    await cat.sees("2 moves")
    await ann.loses("reconnecting")


async def test_a_stuck_racer_is_told_and_shown_the_losing_move(client):
    game = Game.deal("wish", "5")
    while game.status == "playing":
        game.play(game.legal_moves()[0])
    ann, _ = await racing(client, "wish", "--seed", "5")
    ann.press(keys_for("wish", "5", game.line)[0])
    await ann.sees("No move is left")
    await give_up(ann)
    ann.press("v")
    await ann.sees("Review · the solution")
    ann.press(END)
    await ann.sees("won")
    await ann.sees("could be won until move 4,")
    ann.press("l")
    await ann.sees("Review · your game", f"3 of {len(game.line)} moves")


async def test_a_sealed_race_shows_a_chart_and_then_plays_back(venue, client):
    bob, eve = await venue.race("bob", "eve", seed="ms-1", watch="sealed")
    cat = await client("bob", "watch", bob.lobby.code)  # He is racing, so this is a guest.
    await cat.sees("The boards are sealed", "0:00")
    assert "J♦" not in cat.text
    await play(bob, winning_line())
    await cat.sees("solved 0:")
    eve.send(p.GiveUp())
    await cat.sees("Replay · FreeCell", "● bob", "● eve")
    cat.press(END)
    await cat.sees("the end")
    cat.press("0", ENTER, "f", RIGHT * 3, LEFT)
    await cat.sees("paused", "2 moves")
    cat.press("q")
    await cat.sees("bob (too fast for a person) wins in")


async def test_a_match_has_a_table_a_late_arrival_and_a_champion(venue, client):
    [bob] = await venue.race("bob", seed="ms-1", rounds=2, watch="live")
    ann = await client("ann", "join", bob.lobby.code)
    await ann.sees("round 1 of 2", "you race next", "● bob")
    bob.send(p.GiveUp())
    await ann.sees("the match", "The next round starts in", "Enter next round")
    ann.press(ENTER)
    bob.send(p.Ready())
    await ann.sees("round 2 of 2", "0 moves")
    await reach("running", bob)
    seed = venue.room(bob).race.state.deal.seed
    ann.press(keys_for("freecell", seed, line_to_progress("freecell", seed))[0], CTRL_G, "y")
    await ann.sees("you: gave up")
    bob.send(p.GiveUp())
    await ann.sees("ann wins the match with 1 point", "You win!", "Last round: ann", "rematch")
    code = bob.lobby.code
    await bob.leave()
    ann.press("q", "y")
    await ann.task

    ann = await client("ann")
    ann.press("y")
    await ann.finds(r"Match +ann wins the match.*\n.* 2 +1st, gave up +0:\S+ +ann wins at")
    ann.press(ENTER)
    await ann.finds(r"ann wins the match with 1 point(.|\n)*ann +1\n.*bob +0(.|\n)*1 +FreeCell +No")
    ann.press(DOWN, ENTER)
    await ann.sees("Replay · FreeCell", "m match")

    cat = await client("cat", "replay", code)
    cat.press(END)
    await cat.sees("the end", "ann wins at")
    cat.press("m")
    await cat.sees("The match", "ann wins the match with 1 point")
    cat.press(ENTER)
    await cat.sees("No winner: bob stopped")
    cat.press("r")
    await cat.finds(r"Results · FreeCell .* UTC(.|\n)*1 +bob +gave up")


async def test_a_quick_race_is_rated_and_shows_in_the_tables_and_history(venue, client):
    ann = await client("ann")
    ann.press("g", "m", ENTER, "f")
    await ann.sees("quick race", "Waiting for somebody")
    bob = await venue.connect("bob")
    await bob.enter(p.Quick("memory"))
    await ann.sees("0 moves")
    await reach("running", bob)
    await bob.leave()
    ann.press(CTRL_G, "y")
    await ann.finds(r"1 +ann +gave up .* \d+\? \+\d+")
    await ann.sees("q leave")
    ann.press("q", "y", "t")
    await ann.finds(r"\n +ann +\d+\? +1 ")
    ann.press(ESC, "y")
    await ann.finds(r"Memory +gave up +0:\S+ +No winner: a win needs some progress")
    ann.press(ENTER)
    await ann.sees("Replay · Memory")


async def test_a_lonely_quick_race_offers_bots(client, monkeypatch):
    monkeypatch.setattr(lobby, "_OFFER_BOTS_AFTER", 0.1)
    ann = await client("ann", "quick", "memory")
    await ann.sees("Press b to race bots")
    ann.press("b")
    await ann.sees("0 moves", "Rookie (bot)", "Regular (bot)", "Expert (bot)")


async def test_the_daily_deal_has_ghosts_and_stays_closed(venue, client):
    bob = await venue.connect("bob")
    await bob.enter(p.Daily("poker-squares"))
    await play_like_a_person(venue, bob, [f"s-p{n}" for n in range(1, 26)])
    await reach("results", bob)
    ann = await client("ann", "daily", "poker", "squares")
    await ann.sees("daily deal", "bob (ghost)")
    ann.press(CTRL_G, "y")
    await ann.sees("You are 2nd", "stay closed", "q leave")
    assert "replay" not in ann.lines[-1]
    ann.press("d")
    await ann.finds(r"Daily deal(.|\n)*1 +bob(.|\n)*2 +ann +gave up")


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


async def test_the_host_may_take_an_unproven_deal_when_none_comes(venue, client, monkeypatch):
    monkeypatch.setattr("solrace_server.logic.room.PROOF_WAIT", 0)
    monkeypatch.setattr(venue.server.dealer, "take", lambda kind: None)
    monkeypatch.setattr(venue.server.dealer, "find", lambda *_: asyncio.Future())
    ann = await client("ann", "host", "golf")
    await ann.sees("No deal is proven yet", "u start unproven")
    ann.press("s")
    await ann.sees("u takes an unproven one")
    ann.press("u")
    await ann.sees("0 moves")
    bob = await client("bob", "quick", "golf")
    await (await venue.connect("eve")).enter(p.Quick("golf"))
    await bob.sees("Still proving a deal")
    assert "unproven" not in bob.text


async def test_the_menu_asks_before_it_spends_the_daily_try(client):
    ann = await client("ann")
    ann.press("g", "m", ENTER, "d", ENTER, "d")
    await ann.sees("one try at today's Memory")
    ann.press("n")
    await ann.sees("Race bots now")
    ann.press("d", "y")
    await ann.sees("daily deal", "0 moves")


async def test_a_replay_opens_on_the_viewers_own_board(venue, client):
    ann, bob = await racing_bob(venue, client)
    await play(bob, winning_line())
    await give_up(ann)
    ann.press("r")
    await ann.sees("Replay · FreeCell")
    ann.press(ENTER, END)  # Enter shows one board alone.
    await ann.sees("the end", "● ann")
    await ann.loses("● bob")
    assert "● ann" in ann.text


async def test_a_windows_console_of_80_columns_is_wide_enough():
    class Console(DummyOutput):
        def get_size(self):
            return Size(rows=24, columns=79)  # What prompt_toolkit makes of 80.

    with create_app_session(DummyInput(), Console()):
        assert Terminal(Looks(), lambda: None).size == (80, 24)
