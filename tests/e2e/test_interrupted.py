"""Solo games whose client is killed or loses its terminal: real processes and real signals."""

import asyncio
import signal
import time

import pytest

from solrace.record import read_record
from solrace.verify import verify
from solrace_client.cli import main
from solrace_client.cli.journals import has_interrupted_game, journal_folder
from solrace_client.profile import data_folder
from solrace_server.store.database import ARCHIVE_FILE
from tests.server.files import sql
from tests.terminal import CTRL_C, CTRL_G, DOWN, ENTER, Terminals

PLAY = "play freecell 1 --any-deal --bots 1 --level expert"
PRACTICE = "practice freecell 1"


@pytest.fixture
async def solrace():
    async with Terminals() as terminals:
        yield lambda line: terminals.process(*line.split(), "--name", "ann", SOLRACE_COUNTDOWN="0")


async def two_moves_in(solrace, command):
    ann = await solrace(command)
    await ann.sees("0 moves")
    ann.press("1a2s", "/", "made", ENTER)
    await ann.sees("2 moves", "ann: made")  # The server has answered all that came before this.
    return ann


async def latest_record(tmp_path):
    path = tmp_path / "race.txt"
    assert await asyncio.to_thread(main, ["history", "--save", str(path)]) == 0
    return read_record(path.read_text(encoding="utf-8"))


async def test_a_killed_game_goes_on_and_the_gap_is_on_no_clock(solrace, tmp_path):
    began = time.monotonic()
    ann = await two_moves_in(solrace, PLAY)
    table = [row[:62] for row in ann.lines[1:-1]]
    ann.process.kill()
    await ann.status()
    killed = time.monotonic()

    ann = await solrace("play golf")
    await ann.sees("Your last game was interrupted")
    gap = time.monotonic() - killed
    ann.press(ENTER)
    await ann.until(lambda: [row[:62] for row in ann.lines[1:-1]] == table)
    await ann.loses("held")
    ann.press("3d", CTRL_G, "y")
    await ann.sees("r replay")
    most = time.monotonic() - began - gap
    ann.process.send_signal(signal.SIGHUP)  # With the race over, there is nothing to come back to.
    await ann.status()
    assert not has_interrupted_game("ann")
    own, bot = verify(await latest_record(tmp_path))
    assert (own.outcome, own.moves, bot.outcome) == ("gave up", 3, "won")
    assert own.ms < 1000 * most


async def test_two_games_at_once_both_outlive_their_terminals(solrace, tmp_path):
    both = [await two_moves_in(solrace, command) for command in (PRACTICE, PLAY)]
    for ann, number in zip(both, (signal.SIGTERM, signal.SIGHUP), strict=True):
        for _ in range(2):  # The shell sends one, and so does the kernel.
            ann.process.send_signal(number)
        assert await ann.status() == 128 + number
    assert not has_interrupted_game("bob")

    ann = await solrace("")
    await ann.sees("your last game was interrupted")
    ann.press("a")
    await ann.sees("Give it up")
    ann.press(DOWN, ENTER)
    await ann.sees("practice", "0 moves")
    own, bot = verify(await latest_record(tmp_path))
    assert (own.outcome, own.moves, bot.outcome) == ("gave up", 2, "won")
    ann.press(CTRL_C, "y")
    assert await ann.status() == 0

    ann = await solrace("")
    await ann.sees("your last game was interrupted")
    ann.press(ENTER)
    await ann.sees("practice", "2 moves")
    ann.press(CTRL_C, "y")
    assert await ann.status() == 0
    assert not has_interrupted_game("ann")


def test_a_folder_in_use_is_neither_offered_nor_shared():
    with journal_folder("ann", resume=False) as first:
        assert not has_interrupted_game("ann")
        with journal_folder("ann", resume=True) as second:
            assert second != first
        second.rmdir()
    with journal_folder("Ann", resume=False) as new, journal_folder("Ann", resume=True) as resumed:
        assert (new, resumed) == (second, first)


async def test_a_player_whose_results_cannot_be_stored_is_told_why(solrace):
    ann = await two_moves_in(solrace, PRACTICE)
    archive = data_folder() / ARCHIVE_FILE
    sql(archive, "CREATE TRIGGER no BEFORE INSERT ON races BEGIN SELECT raise(FAIL, 'full'); END")
    ann.press(CTRL_G, "y")
    await ann.sees("cannot store the results", "Check that")
    sql(archive, "DROP TRIGGER no")
    await ann.sees("r replay")
    assert "cannot store" not in ann.text
