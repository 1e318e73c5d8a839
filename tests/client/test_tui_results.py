"""Results, matches, reviews and replays on the screen."""

from solrace import Game
from solrace import protocol as p
from tests.client.tui_tools import MS_1, give_up, racing, racing_bob
from tests.lines import winning_line
from tests.serving import play, reach
from tests.terminal import (
    CTRL_G,
    DOWN,
    END,
    ENTER,
    LEFT,
    RIGHT,
    keys_for,
)


def line_to_progress(spec, seed):
    """A shortest line that sends a card home."""
    game = Game.deal(spec, seed)
    rules, lines = game.rules, [(game.now, [])]
    for position, line in lines:
        if rules.progress(position):
            return line
        lines += [(rules.apply(position, move), [*line, move]) for move in rules.moves(position)]
    raise AssertionError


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
