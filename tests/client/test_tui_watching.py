"""Who sees the boards, and what those who do not are told."""

from solrace import protocol as p
from tests.client.tui_tools import MS_1, give_up, racing
from tests.lines import winning_line
from tests.serving import play, reach, start
from tests.terminal import CTRL_G, CTRL_O, CTRL_X, DOWN, ENTER


async def test_the_watch_link_shows_the_boards_until_the_host_turns_its_holder_out(client):
    ann = await client("ann", "host", *MS_1)
    link = await ann.watch_link()
    cat = await client("cat")
    cat.press("j", link, ENTER)
    await cat.sees("That is a watch link")
    cat = await client("cat", "watch", link)
    await cat.sees("You are invited")
    await ann.sees("Boards shown to cat: no records", "Ctrl-X turn out")
    ann.press(CTRL_X, DOWN, ENTER)
    await cat.sees("ask ann to let you in")
    await ann.sees("1 waiting: Ctrl-O lets in")
    assert await ann.watch_link() != link
    await (await client("dan", "watch", link)).sees("wrong or out of date")
    await ann.sees("2 waiting")
    ann.press(CTRL_O, "s")
    await cat.sees("● ann", "J♦")


async def test_a_racing_host_lets_a_watcher_in_with_one_key_and_out_again(client):
    ann, code = await racing(client, *MS_1)
    cat = await client("cat", "watch", code)
    await cat.sees("You see only the standings", "ask ann to let")
    await ann.sees("1 waiting: Ctrl-O lets in")
    ann.press("1", CTRL_O, "a")
    await cat.sees("● ann", "1 move")
    await ann.sees("Boards shown to", "cat: no records")
    assert "waiting" not in ann.text
    ann.press(CTRL_X, "y")
    await cat.sees("You see only the standings")
    await give_up(ann)
    await ann.sees("Watched live, so no record for ann")


async def test_a_host_who_is_out_of_the_race_lets_themselves_in(venue, client):
    ann = await client("ann", "host", *MS_1)
    await (await venue.connect("bob")).enter(p.Join(await ann.code()))
    ann.press("s")
    await ann.sees("0 moves")
    ann.press(CTRL_G, "y")
    await ann.sees("l see the boards")
    ann.press("l")
    await ann.sees("● bob")
    assert "waiting" not in ann.text


async def test_a_latecomer_is_told_what_is_happening_when_watching_is_off(venue, client):
    [bob] = await venue.race("bob", watch="off")
    ann = await client("ann", "join", bob.lobby.code)
    await ann.sees("A race is under way, and watching is off")
    assert "Enter" not in ann.text
    bob.send(p.GiveUp())
    await ann.sees("A race has just ended", "Enter ready")
    await start(bob)
    await ann.sees("0 moves")


async def test_a_knockouts_latecomer_is_told_that_entries_are_closed(venue, client):
    racers = await venue.race("bob", "eve", "dan", seed="ms-1", knockout=True)
    ann = await client("ann", "join", racers[0].lobby.code)
    await ann.sees("Entries to this knockout are closed", "watching ·")
    for each in racers:
        each.send(p.GiveUp())
    await ann.sees("the match", "Entries to this knockout are closed")
    assert "next round" not in ann.lines[-1]


async def test_rivals_move_counts_show_only_in_a_race_scored_by_moves(venue, client):
    for name, score in ("ann", "moves"), ("cat", "time"):
        [bob] = await venue.lobby(f"{name}'s rival", seed="ms-1", score=score)
        racer = await client(name, "join", bob.lobby.code)
        await racer.sees("2 racers")
        await start(bob)
        await reach("running", bob)
        await play(bob, winning_line()[:20])
        await racer.finds(rf"━─* +{bob.race.standings[0].progress} ")
        await racer.until(lambda r=racer, s=score: ("20 mv" in r.text) == (s == "moves"))
