"""The `solrace` command as people use it: real processes on ptys, and a real server."""

import asyncio
import os
import signal
import socket
import subprocess

import pytest

from solrace import Game
from solrace import protocol as p
from solrace.positions import write_position
from solrace.record import read_record
from solrace.verify import verify
from tests.lines import winning_line
from tests.serving import SOLRACE, play, reach
from tests.terminal import BACKSPACE, CTRL_C, CTRL_G, CTRL_P, END, ENTER, Terminals, keys_for

MS_1 = "freecell", "--seed", "ms-1"


@pytest.fixture
async def terminals():
    async with Terminals() as opened:
        yield opened


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.mark.parametrize(("score", "order"), [("time", "ann bob"), ("moves", "bob ann")])
async def test_two_racers_and_a_watcher_race_by_keys(venue, terminals, score, order):
    keys, game = keys_for("freecell", "ms-1", winning_line())
    host = "host", *MS_1, "--score", score, "--any-deal", "--server", venue.url
    ann = await terminals.process(*host, "--name", "ann")
    target = f"127.0.0.1:{venue.port}/{await ann.code()}"
    bob = await terminals.process("join", target, "--name", "bob")
    cat = await terminals.process("watch", await ann.watch_link(), "--name", "cat")
    for each in ann, bob, cat:
        await each.sees("2 racers", "Watching: cat", "Chosen deal", f"Scored by {score}")
    for each in ann, bob:
        each.press(ENTER)
    for each in ann, bob:
        await each.sees("0/52 · 0 moves")

    ann.press("1a", BACKSPACE, keys)  # She is the faster, and takes two moves more.
    await ann.sees("you: ", "● bob")
    await cat.sees("● ann", "● bob", "solved" if score == "time" else f"{game.moves + 2} moves")
    bob.press(keys)

    first, second = order.split()
    moves = {"ann": game.moves + 2, "bob": game.moves}
    for each in ann, bob, cat:
        await each.finds(rf"1 +{first} +solved too fast +\S+ +(-\S+ +)?{moves[first]} +52/52")
        await each.finds(rf"2 +{second} +solved too fast +\S+ +(-\S+ +)?{moves[second]} +52/52")
    await cat.sees(f"{first} (too fast for a person) wins")
    await {"ann": ann, "bob": bob}[first].sees("You win!")
    for each in cat, ann, bob:  # The watcher first, or the room could close under them.
        each.press(CTRL_C, "y")
        assert (await each.status(), each.last_words, each.restored) == (0, "", True)


async def test_a_restarted_client_resumes_its_game(venue, terminals):
    [bob] = await venue.lobby("bob", seed="ms-1", score="moves")
    join = "join", f"127.0.0.1:{venue.port}/{bob.lobby.code}", "--name", "ann"
    ann = await terminals.process(*join)
    await ann.sees("2 racers")
    bob.send(p.Start())
    await ann.sees("0 moves")
    ann.press("1a2s")
    await bob.until(lambda: bob.race.standings[1].moves == 2)
    await ann.sees("2 moves")
    table = [line[:62] for line in ann.lines[1:-1]]
    ann.process.send_signal(signal.SIGTERM)
    assert (await ann.status(), ann.restored) == (128 + signal.SIGTERM, True)

    ann = await terminals.process("join", bob.lobby.code.lower())  # It knows her name and server.
    await ann.until(lambda: [line[:62] for line in ann.lines[1:-1]] == table)
    ann.press(BACKSPACE)
    await bob.until(lambda: bob.race.standings[1].moves == 3)


async def test_a_killed_host_comes_back_to_its_race_and_is_warned_of_quitting(
    venue, terminals, free_port
):
    host = "host", *MS_1, "--any-deal", "--score", "moves", "--name", "ann", "--port", free_port
    ann = await terminals.process(*host, SOLRACE_COUNTDOWN="0")
    code = await ann.code()
    bob = await venue.connect("bob", f"ws://127.0.0.1:{free_port}")
    await bob.enter(p.Join(code))
    ann.press("s")
    await ann.sees("0 moves")
    ann.press("1a")
    await bob.until(lambda: bob.race and bob.race.standings[0].moves == 1)
    await play(bob, ["t2-c"])
    ann.process.kill()
    await ann.status()

    ann = await terminals.process(*host)
    await ann.sees("1 move ·", "You are back in your race")
    ann.press(CTRL_C)
    await ann.sees("the room closes for everyone")
    ann.press("y")
    assert await ann.status() == 0


async def test_play_races_bots_pauses_and_leaves_a_record_to_replay(terminals, tmp_path):
    play = "play", "free", "cell", "--seed", "ms-1", "--any-deal", "--bots", 2, "--level", "rookie"
    ann = await terminals.process(*play, "--name", "ann", SOLRACE_COUNTDOWN="0")
    await ann.sees("Rookie (bot)", "Rookie 2 (bot)", "J♦")
    ann.press("1a", CTRL_P)
    await ann.sees("Paused")
    await ann.loses("J♦")
    ann.press(CTRL_P)
    await ann.sees("J♦")
    ann.press(CTRL_G, "y")
    record = (await ann.finds(r"Record (\w{8}-1)"))[1]
    ann.press(CTRL_C, CTRL_C)
    assert await ann.status() == 0

    again = await terminals.process("replay", record)
    await again.sees("Replay · FreeCell")
    again.press(END)
    await again.sees("the end", "gave up")


async def test_quitting_play_on_a_board_from_a_file_stores_the_bots_results(terminals, tmp_path):
    game = Game.deal("freecell", "ms-1")
    (tmp_path / "board.txt").write_text(write_position(game.rules, game.now))
    play = "play", "freecell", tmp_path / "board.txt", "--bots", 1, "--level", "expert"
    ann = await terminals.process(*play, "--name", "ann", SOLRACE_COUNTDOWN="0")
    await ann.sees("chosen deal", "Expert (bot)", "J♦")
    ann.press(CTRL_C, "y")
    assert await ann.status() == 0
    saving = await terminals.process("history", "--save", tmp_path / "race.txt")
    assert await saving.status() == 0
    record = read_record((tmp_path / "race.txt").read_text())
    assert (record.seed, record.chosen, record.deal) == ("", True, game.now)
    assert [each.outcome for each in verify(record)] == ["gave up", "won"]


async def test_each_mistake_gets_one_sentence_and_the_terminal_back(
    venue, terminals, free_port, tmp_path
):
    [owner] = await venue.lobby("taken")
    server, eve = f"127.0.0.1:{venue.port}", ("--name", "eve")
    (tmp_path / "notes.txt").write_text("hello")
    mistakes = [
        (("join", f"127.0.0.1:{free_port}/ABCD2345"), {}, "Nothing answers at 127.0.0.1:"),
        (("join", f"{server}/ABCD2345", *eve), {}, "No room has that code; check it"),
        (("join", f"{server}/{owner.lobby.code}", "--name", "TAKEN"), {}, "pick another"),
        (("host", "--port", venue.port), {}, "is in use; choose another with --port"),
        (("play",), {"size": (60, 20)}, "This terminal is 60×20; make it at least 80×24"),
        (("replay", tmp_path / "notes.txt"), {}, "This is not a race record"),
    ]
    for args, options, sentence in mistakes:
        client = await terminals.process(*args, **options)
        assert await client.status() == 1
        assert sentence in client.last_words
        assert "\n" not in client.last_words
        assert client.restored


def test_without_a_terminal_it_says_so():
    done = subprocess.run(SOLRACE, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert (
        done.stderr == "Solrace needs a terminal; run it in one, without a pipe or redirection.\n"
    )


async def test_a_record_replays_from_its_file_in_the_looks_asked_for(venue, terminals, tmp_path):
    [bob] = await venue.race("bob", seed="ms-1")
    await play(bob, winning_line())
    await reach("results", bob)
    record = await bob.ask(p.GetRecord(bob.race.info.id), p.RecordText)
    (tmp_path / "race.txt").write_bytes(record.text.replace("\n", "\r\n").encode())
    (tmp_path / "config/solrace").mkdir(parents=True)
    (tmp_path / "config/solrace/looks.toml").write_text("ascii = true")
    client = await terminals.process("replay", tmp_path / "race.txt", NO_COLOR="1")
    await client.sees("the end", "solved 0:", "KS")
    assert client.output.isascii()
    assert b"38;5" not in client.output


async def at_freecell(venue, terminals, symbol_width=1, **environment):
    [bob] = await venue.lobby("bob", seed="ms-1")
    target = f"127.0.0.1:{venue.port}/{bob.lobby.code}"
    ann = await terminals.process("join", target, "--name", "ann", **environment)
    ann.symbol_width = symbol_width
    await ann.sees("2 racers")
    bob.send(p.Start())
    await ann.sees("0 moves")
    return ann


async def test_no_part_of_a_sequence_is_a_key_and_the_keypad_gives_digits(venue, terminals):
    ann = await at_freecell(venue, terminals)
    ann.press("\x1b[27;5;49~", "\x1bOu", "a", "/", "\x1b[27;5;49~sent\x1bOu", ENTER)
    await ann.sees("ann: sent5", "1 move ·")
    assert ann.find("6♣")[1] < ann.find("J♦")[1]  # From column 5 to a cell.
    assert b"1003h" not in ann.output


@pytest.mark.parametrize("terminal", [{"PYTHONIOENCODING": "latin-1"}, {"symbol_width": 2}])
async def test_suits_are_letters_where_they_cannot_be_drawn(venue, terminals, terminal):
    ann = await at_freecell(venue, terminals, **terminal)
    await ann.sees("JD", "9C")
    assert ann.text.isascii()


async def test_targets_stand_out_on_the_linux_console(venue, terminals):
    def background(card):
        x, y = ann.find(card)
        return ann.screen.buffer[y][x].bg.removeprefix("bright")  # It has only eight of them.

    ann = await at_freecell(venue, terminals, TERM="linux")
    ann.press("5a")
    await ann.sees("1 move ·")
    ann.press("5")  # Picks up the 8♥, which can go on the 9♣ but not on the 6♠.
    await ann.until(lambda: background("8♥") != background("6♠"))
    await ann.until(lambda: background("9♣") not in map(background, ("8♥", "6♠")))


async def test_redirected_output_is_utf8_whatever_the_system_uses(venue, tmp_path):
    async def solrace(*words):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}  # As on Windows.
        done = await asyncio.to_thread(
            subprocess.run, [*SOLRACE, *words], env=environment, capture_output=True, check=True
        )
        return done.stdout

    [racer] = await venue.race("李明", seed="ms-1", public=True)
    await play(racer, winning_line())
    await reach("results", racer)
    assert "李明" in (await solrace("history", "--server", venue.url)).decode()
    record = await solrace("history", racer.race.info.id, "--server", venue.url)
    (tmp_path / "race.txt").write_bytes(record)
    assert "李明" in (await solrace("verify", tmp_path / "race.txt")).decode()


async def test_a_command_prints_ascii_on_a_terminal_that_lacks_a_symbol(terminals):
    client = await terminals.process("play", size=(60, 20), PYTHONIOENCODING="ascii")
    assert await client.status() == 1
    assert "This terminal is 60x20" in client.last_words
