"""A modified client gains nothing."""

import pytest

from solrace import protocol as p
from tests.raw import Raw, only
from tests.serving import play, reach, serving, start


def problems(messages):
    return [problem["code"] for problem in only(messages, "problem")]


@pytest.fixture
async def table(venue):
    """An honest host, and a modified client in her race."""
    (ann,) = await venue.lobby("ann", seed="ms-1")
    mal = await Raw.connect(venue, "mal")
    await mal.say("join", code=ann.lobby.code)
    await start(ann)
    await mal.sync()
    return ann, mal, venue.room(ann).race


async def test_illegal_repeated_and_out_of_turn_moves_count_for_nothing(table):
    _, mal, race = table
    for number, move in enumerate(["t1-f", "c1-t1", "d", "u", "t9-c", "", "t1-c" * 99], 1):
        assert only(await mal.step(number, move), "refused")
    assert only(await mal.step(8, "t1-c"), "update")[0][0] == 8
    position = race.runs[1].now
    for number in 8, 1, 0, -1, 10, 2**63:
        assert problems(await mal.step(number, "t2-c")) == ["bad_request"]
    assert (race.runs[1].moves, race.runs[1].now) == (1, position)


async def test_nothing_is_played_or_shown_before_the_start(tmp_path):
    async with serving(tmp_path, countdown=60) as venue:
        mal = await Raw.connect(venue, "mal")
        await mal.say("open", settings={"games": ["freecell"], "any_deal": True})
        assert problems(await mal.step(1, "t1-c")) == ["not_allowed"]
        assert only(await mal.say("start"), "lobby")[-1]["phase"] == "countdown"
        assert problems(await mal.step(1, "t1-c")) == ["not_allowed"]
        assert problems(await mal.say("start")) == ["not_allowed"]
        assert {message["type"] for message in mal.stream} == {"welcome", "lobby", "problem"}


async def test_nobody_acts_for_another_seat(venue, table):
    ann, mal, race = table
    await mal.send({"type": "give_up", "name": "ann", "board": 0})
    await mal.sync()
    assert [run.outcome for run in race.runs] == ["playing", "gave up"]
    assert only(await mal.step(1, "t1-c"), "refused")
    assert problems(await mal.say("hello", version=p.VERSION, name="ann")) == ["bad_request"]

    impostor = await Raw.connect(venue, hello=False)
    await impostor.send({"type": "hello", "version": p.VERSION, "name": "ANN", "secret": "x" * 20})
    assert (await impostor.receive())["code"] == "name"
    for name, entry in ("eve", "watch"), ("", "watch"), ("late", "join"):
        outsider = await Raw.connect(venue, name)
        await outsider.say(entry, code=ann.lobby.code)
        assert problems(await outsider.step(1, "t1-c")) == ["not_allowed"]
        assert problems(await outsider.say("give_up")) == ["not_allowed"]
    assert race.runs[0].moves == 0


async def test_only_the_host_hosts(venue):
    (ann,) = await venue.lobby("ann")
    mal = await Raw.connect(venue, "mal")
    await mal.say("join", code=ann.lobby.code)
    for kind, fields in ("start", {}), ("kick", {"name": "ann"}), ("configure", {"settings": {}}):
        assert problems(await mal.say(kind, **fields)) == ["not_allowed"]
    room = venue.room(ann)
    assert (room.phase, room.host, room.settings.games) == ("lobby", "ann", ("freecell",))


async def test_nobody_stops_the_clock_or_a_rated_rivals_game(venue):
    mal = await Raw.connect(venue, "mal")
    settings = {"games": ["freecell"], "rated": True, "any_deal": True}
    code = (await mal.say("open", settings=settings))[0]["code"]
    ann = await venue.connect("ann")
    await ann.enter(p.Join(code))
    await mal.say("start")
    assert problems(await mal.say("pause")) == ["not_allowed"]
    await mal.say("kick", name="ann")
    assert venue.room(ann).race.is_playing("ann")
    assert problems(await mal.say("configure", settings={})) == ["not_allowed"]
    await play(ann, ["t1-c"])
    assert venue.room(ann).race.runs[1].moves == 1


async def test_a_racer_cannot_watch_their_own_race(venue, table):
    ann, _, _ = table
    second = await Raw.connect(venue, "mal")
    assert problems(await second.say("watch", code=ann.lobby.code)) == ["name"]


async def test_leaving_and_coming_back_gives_no_second_try(venue, table):
    ann, mal, race = table
    await mal.say("leave")
    await mal.say("join", code=ann.lobby.code)
    assert only(await mal.step(1, "t1-c"), "refused")
    ann.send(p.GiveUp())
    await reach("results", ann)
    assert [run.outcome for run in race.runs] == ["gave up", "left"]


@pytest.mark.parametrize(("version", "says"), [(0, "upgrade Solrace"), (2, "ask its operator")])
async def test_a_client_of_another_version_is_told_what_to_do(venue, version, says):
    other = await Raw.connect(venue, hello=False)
    await other.send({"type": "hello", "version": version, "novelty": [1]})
    assert says in (await other.receive())["text"]
    await other.socket.wait_closed()
    assert other.socket.close_code == p.FINAL_CLOSE
