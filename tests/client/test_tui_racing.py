"""A race's deal, its end and its interruptions, on the screen."""

import re

import pytest
from msgspec.structs import replace

from solrace import Game
from solrace import protocol as p
from solrace.games import FAMILIES
from solrace.positions import write_position
from solrace.settings import Settings
from solrace.solver.solving import find_win
from solrace.words import clock
from solrace_client.session.codec import decode
from solrace_client.tui import Plan
from solrace_server.rooms.bots import BotPlayer
from tests.client.tui_tools import MS_1, choose_row, give_up, racing
from tests.lines import winning_line
from tests.serving import play_like_a_person, reach, serving
from tests.terminal import CTRL_G, ENTER, RIGHT, Terminals, keys_for


async def test_a_win_shows_the_finished_board_and_a_burst_of_keys_starts_no_rematch(
    venue, client, monkeypatch
):
    # However slow the machine is, only a key ends the flourish.
    monkeypatch.setattr("solrace_client.tui.room.finish.finish_seconds", lambda *_: 3600)
    monkeypatch.setattr("solrace.pace.MOST_A_SECOND", 0)
    ann, _ = await racing(client, *MS_1)
    ann.press(keys_for("freecell", "ms-1", winning_line())[0])
    await ann.sees("solved 0:", "K♠", "Any key goes on", "Microsoft deal 1")
    ann.press("s" * 5)
    await ann.sees("Solved by ann", "too fast", "Microsoft deal 1", "rematch")
    assert "Microsoft deal 1" in ann.lines[0]
    [runner] = venue.server.rooms
    assert (runner.room.phase, runner.room.races) == ("results", 1)
    ann.press("s")
    await ann.sees("· 0 moves")
    await ann.loses("Microsoft")
    assert not runner.room.race.chosen


async def test_a_full_grid_stays_with_its_hands_and_a_scripted_daily_takes_no_place(
    client, monkeypatch
):
    monkeypatch.setattr("solrace.pace.MOST_A_SECOND", 0)
    ann = await client("ann", "daily", "poker", "squares")
    await ann.sees("0 moves")
    ann.press(keys_for("poker-squares", "any", [f"s-p{n}" for n in range(1, 26)])[0])
    await ann.sees("Any key goes on")
    assert len(re.findall(r"\+\d+", ann.text)) == 10
    ann.press(" ")
    await ann.sees("takes no place in today's table")
    assert "╰──" not in ann.text  # There is no chart of the cards placed.


async def test_the_bots_are_said_to_be_finishing_and_then_have_real_results(client, monkeypatch):
    async def slow_plan(*args):
        await ann.sees("The bots are playing out their games")
        return await plan(*args)

    plan = BotPlayer._plan
    monkeypatch.setattr(BotPlayer, "_plan", slow_plan)
    ann = await client("ann", "play", *MS_1, "--bots", "1", "--level", "expert")
    await ann.sees("0 moves")
    ann.press(CTRL_G, "y")
    await ann.sees("Expert (bot) wins in", "You are 2nd")


@pytest.mark.sqlite_only
async def test_a_held_race_keeps_its_table_and_the_moves_made_meanwhile(tmp_path):
    async with Terminals() as terminals:
        async with serving(tmp_path, countdown=1) as venue:
            [bob] = await venue.lobby("bob", seed="ms-1")
            code = bob.lobby.code
            ann = await terminals.guest(venue.url, "ann", "join", code)
            await ann.sees("2 racers")
            bob.send(p.Start())
            await ann.sees("0 moves")
        await ann.sees("reconnecting")
        ann.press("1a2s")
        async with serving(tmp_path, port=venue.port) as venue:
            await ann.sees("waiting for the racers", "J♦", "2 moves")
            bob = await venue.connect("bob")
            await bob.enter(p.Join(code))
            await ann.sees("The clock runs again in 1")
            await ann.sees("? help")
            ann.press(CTRL_G, "y")
            await bob.until(lambda: bob.race.standings[1].outcome == "gave up")
            assert venue.room(bob).race.runs[1].moves == 2


async def test_the_form_offers_only_a_games_own_difficulties(client):
    ann = await client("ann")
    ann.press("h")
    await choose_row(ann, "Difficulty")
    ann.press(RIGHT * 2, ENTER)
    await ann.sees("Difficulty: easy")
    ann.press("s")
    await ann.sees("0 moves")
    await give_up(ann)
    assert "Klondike · easy" in ann.lines[0]
    ann.press("o")
    await choose_row(ann, "Game")
    ann.press(RIGHT * [family.name for family in FAMILIES].index("memory"))
    await ann.sees("Memory")
    assert "Difficulty" not in ann.text
    ann.press("\x1b[H", ENTER)
    await ann.sees("1 racer", "Memory")


async def test_the_menus_tables_keep_best_times_apart(venue, client):
    (bob,) = await venue.race("bob", any_deal=False, difficulty="easy")
    await play_like_a_person(venue, bob, venue.room(bob).race.state.deal.solution)
    await reach("results", bob)
    time = clock(bob.race.standings[0].ms, tenths=True)
    await bob.leave()
    menu = await client("bob")
    menu.press("g", "f", ENTER, "t")
    await menu.sees("Tables · FreeCell · normal deals", "S solved")
    menu.press(RIGHT)
    await menu.sees("Nothing here yet")
    menu.press("d")
    await menu.sees("hard deals", "Nothing here yet")
    menu.press("d")
    await menu.finds(rf"1 bob +1 +100% +0 +{time} +\d+ +S")
    menu.click("Your games")
    await menu.finds(rf"FreeCell .* S\n +easy deals +{time}")


async def test_only_the_host_who_typed_a_deals_number_sees_it_before_the_results(client):
    ann = await client("ann", "host", "freecell", "--any-deal")
    bob = await client("bob", "join", await ann.code())
    ann.press("o")
    await choose_row(ann, "Seed")
    ann.press(ENTER, "#617", ENTER)
    await ann.sees("Microsoft deal 617")
    ann.press("\x1b[H", ENTER)
    await ann.sees("2 racers", "Microsoft deal 617")
    await bob.sees("Chosen deal")
    ann.press("s")
    await bob.sees("0 moves")
    await ann.sees("0 moves")
    assert b"Microsoft" not in bob.output
    for each in ann, bob:
        each.press(CTRL_G, "y")
    await bob.sees("Microsoft deal 617", "No winner")


async def test_a_race_on_a_given_board_passes_the_clients_check_and_is_reviewed(venue, client):
    game = Game.deal("freecell", "ms-1")
    settings = Settings(("freecell",), board=write_position(game.rules, game.now), any_deal=True)
    ann = await client("ann", first=Plan("play", venue.url, settings=settings))
    await ann.sees("chosen deal")
    ann.press("1a")
    await give_up(ann)
    await ann.sees("A chosen board")
    assert "promised" not in ann.text
    ann.press("v")
    await ann.sees("Review", "J♦")


async def test_one_key_and_auto_home(client):
    ann, _ = await racing(client, *MS_1, "--one-key", "--auto-home")
    await ann.sees("Press a card's key")
    ann.press("66")  # Two cards to the cells; the 2♣ and A♣ under them follow by themselves.
    await ann.finds(r"[1-9]/52")


async def test_a_golf_player_with_no_move_left_is_told_so_whatever_they_press(client):
    game = Game.deal("golf", "5")
    while game.status == "playing":
        game.play(game.legal_moves()[-1])
    ann, _ = await racing(client, "golf", "--seed", "5", "--any-deal")
    ann.press(keys_for("golf", "5", game.line)[0])
    await ann.sees("No move is left")
    ann.press(" ", "\t", "/", "done", ENTER)
    await ann.sees("ann: done", "No move is left")


async def test_an_older_server_that_sends_no_verdict_is_no_trouble(client, monkeypatch):
    def without_verdict(data):
        message = decode(data)
        if isinstance(message, p.History):
            return p.History(
                [replace(race, verdict=None, winners=["ann"]) for race in message.races]
            )
        if isinstance(message, p.Lobby):
            return replace(message, verdict=None, title="")
        return replace(message, verdict=None) if hasattr(message, "verdict") else message

    monkeypatch.setattr("solrace_client.session.session.decode", without_verdict)
    ann, _ = await racing(client, *MS_1)
    await give_up(ann)
    await ann.sees("The race is over")
    ann.press("b", ENTER)
    await ann.sees("too old to play bots")
    ann = await client("ann")
    ann.press("y")
    await ann.sees("History", "Placed first: ann")


async def test_tripeaks_plays_its_last_cards_by_itself(client):
    seed = "last cards"
    deal = Game.deal("tripeaks", seed)
    keys, game = keys_for("tripeaks", seed, find_win(deal.rules, deal.now))
    assert len(keys) < game.moves
    ann, _ = await racing(client, "tripeaks", "--seed", seed, "--any-deal")
    ann.press(keys)
    await ann.sees("solved")
