"""Time spent waiting for cards comes off the clock, within bounds. tests/trials/lag.py times it."""

import random

import pytest

from solrace import BadInput, Game
from solrace import protocol as p
from solrace.lag import MOST_A_CARD, allowance
from solrace.record import read_record, write_record
from solrace.verify import verify
from solrace.view import Board
from tests.lines import winning_line
from tests.raw import Raw
from tests.server.room_driver import RoomDriver
from tests.serving import serving
from tests.trials.tools import eventually


def revealing():
    """For each move of a won Klondike, whether it shows a new card."""
    game = Game.deal("klondike", "ms-1")
    board = Board(game.rules, game.now)
    for move in winning_line("klondike"):
        before = board.now
        board.play(move)
        yield bool(board.reveal(before))


def simulate(round_trip, pace, types_ahead, rng):
    """The times and waits that a server would see, over a connection with jitter."""

    def trip():
        return round_trip // 2 + rng.randint(-20, 20) if round_trip else 0

    times, waits, sent, typed = [], {}, 0, (arrived := trip())
    last, new_card = 0, True
    for n, reveals in enumerate(revealing()):
        typed = (typed if types_ahead or not new_card else max(typed, arrived)) + pace
        sent = max(typed, sent, arrived if new_card else 0)
        pong = max(last, arrived + trip())
        times.append(max(sent + trip(), pong if new_card else last))
        if new_card and round_trip:
            waits[n] = pong - last
        last, new_card = times[-1], reveals
        arrived = last + trip()
    return times, waits


@pytest.mark.parametrize("types_ahead", [False, True])
@pytest.mark.parametrize("pace", [150, 250, 330, 400, 600, 1000])
def test_distance_makes_little_difference_and_never_a_gain(pace, types_ahead):
    near = simulate(0, pace, types_ahead, random.Random(1))[0][-1]
    for round_trip in 150, 300:
        times, waits = simulate(round_trip, pace, types_ahead, random.Random(1))
        assert -500 < times[-1] - allowance(times, waits) - near < 500


def test_no_card_is_worth_more_than_the_cap():
    times = [2000 * n for n in range(1, 11)]
    assert allowance(times, dict.fromkeys(range(10), 1900)) == 10 * MOST_A_CARD


def record_with_waits():
    night = RoomDriver("ann", games=("klondike",)).start()
    race, ms = night.room.race, 0
    for move, waits in zip(winning_line("klondike"), [True, *revealing()], strict=False):
        ms += 700 if waits else 500
        race.play(0, race.rules.notation.parse(move), None, ms, 999, 200 if waits else 0)
    night.settle()
    return write_record(race.record()), ms


def test_a_record_shows_each_wait_and_the_allowance():
    text, ms = record_with_waits()
    (standing,) = verify(read_record(text))
    assert text.startswith("solrace record 2\n")
    assert standing.allowance == 200 * text.count("(0.200)") == ms - standing.ms > 0


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda text: text.replace("(0.200)", "(0.701)", 1), "cannot have waited that long"),
        (lambda text: text.rstrip() + " (0.100)", "cannot have waited that long"),
        (lambda text: text.replace("allowance: ", "allowance: 1"), "but its waits give"),
    ],
)
def test_verify_checks_the_bounds(change, says):
    with pytest.raises(BadInput, match=says):
        verify(read_record(change(record_with_waits()[0])))


async def test_the_server_measures_each_wait_itself_and_keeps_it_over_a_restart(tmp_path):
    async with serving(tmp_path) as venue:
        clock, ann = venue.server.clock, await Raw.connect(venue, "ann")
        clock.stop()
        code = (await ann.say("open", settings={"seed": "x", "any_deal": True}))[0]["code"]
        await ann.say("start")
        runner = venue.server.rooms.with_code(code)
        runner.audience.members["ann"].ping = 150
        for number, round_trip in (1, 150), (2, 170), (3, 90):
            ann.socket.transport.pause_reading()  # So the pong waits for the clock.
            await ann.send(p.Step(number, "d"))
            await eventually(lambda n=number: runner.room.race.runs[0].moves == n)
            clock.stopped += round_trip
            ann.socket.transport.resume_reading()
            await ann.sync()
            await ann.sync()
            clock.stopped += 400
    async with serving(tmp_path) as venue:
        waits = venue.server.rooms.with_code(code).room.race.runs[0].waits
        assert waits == {1: 150, 2: 170}
