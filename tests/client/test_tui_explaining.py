"""Invitations, and results that would puzzle a player if the screen did not explain them."""

import argparse

import pytest
import segno

from solrace import protocol as p
from solrace.scoring import Player, Standing
from solrace_client.cli.printing import print_rows
from solrace_client.text.times import finish_clock
from tests.client.tui_tools import MS_1, give_up, racing
from tests.serving import play, serving, start
from tests.terminal import CTRL_C, CTRL_G, ENTER, Terminals

ACE_HOME = "t6-c", "t6-c", "t6-f"


async def joined(venue, client, *names, **settings):
    """Ann in a terminal, and the others' sessions, in a race under way."""
    others = await venue.lobby(*names, seed="ms-1", **settings)
    ann = await client("ann", "join", others[0].lobby.code)
    await ann.sees(f"{len(names) + 1} racers")
    await start(*others)
    await ann.sees("0 moves")
    return ann, *others


async def test_an_impossible_deal_says_so_from_the_lobby_to_the_results(client):
    ann = await client("ann", "host", "clock", "--seed", "a lost one")
    await ann.sees("proven impossible")
    ann.press("s")
    await ann.sees("0 moves", "impossible")
    await give_up(ann)
    await ann.sees("proven impossible", "rematch")


@pytest.mark.parametrize(
    ("looks", "size"),
    [("--theme=dark", (80, 24)), ("--theme=light", (80, 24)), ("--ascii", (80, 40))],
)
async def test_the_lobby_shows_its_link_as_a_qr_code(client, looks, size):
    def darkness(cell, blocks):
        inked = (cell.data in blocks) != cell.reverse
        return {"000000": "#", "ffffff": "."}.get(cell.fg if inked else cell.bg, "")

    ann = await client("ann", "host", *MS_1, looks, size=size)
    link = (await ann.finds(r"in a browser +(\S+)"))[1]
    ann.press("i")
    await ann.sees("Scan to race", "Esc back")
    halves, step = ([""], 2) if looks == "--ascii" else (["▀█", "▄█"], 1)
    shown = [
        "".join(darkness(ann.screen.buffer[y][x], blocks) for x in range(80))[::step]
        for y in range(1, size[1] - 1)
        for blocks in halves
    ]
    modules = segno.make_qr(link, error="l").matrix_iter(border=4)
    assert "\n".join("".join(".#"[m] for m in row) for row in modules) in "\n".join(shown)


async def test_a_lobby_shows_the_servers_ssh_command_as_text(tmp_path):
    async with (
        serving(tmp_path, ssh_command="ssh -t \x1b[2Jhost") as venue,
        Terminals() as terminals,
    ):
        ann = await terminals.guest(venue.url, "ann", "host", *MS_1)
        await ann.sees(f"ssh -t \ufffd[2Jhost join {await ann.code()}")


async def test_play_goes_back_to_a_seat_rather_than_start_another_race(client):
    ann, _ = await racing(client, *MS_1)
    ann.keyboard.close()
    await ann.task
    await (await client("ann", "play", "golf")).sees("You are back in your race", "FreeCell")


async def test_a_knockout_says_why_nobody_drops_out(venue, client):
    ann, bob = await joined(venue, client, "bob", knockout=True)
    bob.send(p.GiveUp())
    await give_up(ann)
    await ann.sees("Nobody drops out, because bob and ann tie for last")


async def test_equal_progress_and_a_wait_for_somebody_who_is_away_are_explained(venue, client):
    ann, bob = await joined(venue, client, "bob")
    await play(bob, ACE_HOME)
    venue.server.clock._offset += 1000
    await bob.__aexit__()
    ann.press("6a6s6h", CTRL_G, "y")
    await ann.sees("waits up to a minute for bob")
    bob = await venue.connect("bob")
    await bob.enter(p.Join(next(iter(venue.server.rooms)).room.code))
    await ann.loses("waits up to a minute")
    bob.send(p.GiveUp())
    await ann.sees("You are 2nd", "the one who got there first is ahead")


async def test_a_shared_board_outlives_one_racer_and_the_result_is_the_teams(venue, client):
    ann, bob, eve = await joined(venue, client, "bob", "eve", teams=2, coop=True)
    ann.press(CTRL_C)
    await ann.sees("Your teammates can play on")
    await play(eve, ACE_HOME)
    ann.press("n", CTRL_G, "y")
    await ann.sees("You have given up")
    for each in eve, bob:
        each.send(p.GiveUp())
    await ann.sees("Your team is 2nd of 2")
    assert "You have given up" not in ann.text


async def test_a_teammate_who_has_given_up_is_named_and_not_counted_on(venue, client):
    ann, bob, _ = await joined(venue, client, "bob", "eve", teams=2, coop=True)
    assert "gave up" not in ann.text
    bob.send(p.GiveUp())
    await ann.sees("bob gave up;")
    ann.press(CTRL_C)
    await ann.sees("Your game ends here")


async def test_long_names_give_way_to_what_watching_costs(venue, client):
    ann = await client("ann", "host", *MS_1)
    *_, code, key = (await ann.watch_link()).split("/")
    for name in "annabel guest-7KQ2", "roberta guest-9XW4":
        await (await venue.connect(name)).enter(p.Watch(code, key))
    ann.press(ENTER, "s")
    await ann.sees("0 moves", "shown to 2", "watchers: no", "records")


def test_close_times_get_the_digits_that_tell_them_apart(capsys):
    def shown(*times):
        clock = finish_clock(Standing([Player("ann")], outcome="won", ms=ms) for ms in times)
        return [*map(clock, times)]

    assert shown(61_250, 61_350, 61_350) == ["1:01.2", "1:01.3", "1:01.3"]
    assert shown(61_201, 61_250) == ["1:01.20", "1:01.25"]
    print_rows(argparse.Namespace(json=False, csv=False), [{"ms": 61_201}, {"ms": 61_204}], "")
    assert capsys.readouterr().out.split() == ["time", "1:01.201", "1:01.204"]
