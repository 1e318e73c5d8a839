"""The menu and what it leads to: hosting, public rooms, quick races and the daily deal."""

from solrace import protocol as p
from solrace_client.tui.room import lobby
from tests.client.tui_tools import choose_row
from tests.serving import play_like_a_person, reach
from tests.terminal import (
    CTRL_G,
    CTRL_U,
    END,
    ENTER,
    ESC,
    LEFT,
    RIGHT,
    UP,
)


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
    ann.press(ENTER, "Race Night", ENTER, END, UP * 4, RIGHT, ENTER)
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


async def test_the_menu_asks_before_it_spends_the_daily_try(client):
    ann = await client("ann")
    ann.press("g", "m", ENTER, "d", ENTER, "d")
    await ann.sees("one try at today's Memory")
    ann.press("n")
    await ann.sees("Race bots now")
    ann.press("d", "y")
    await ann.sees("daily deal", "0 moves")
