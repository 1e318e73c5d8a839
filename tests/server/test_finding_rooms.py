"""The list of public rooms, and the room that a quick race picks."""

from solrace import protocol as p
from tests.serving import serving


async def test_open_lobbies_are_listed_first_and_then_the_most_watched(venue):
    for host, watchers in ("ann", 1), ("bob", 2), ("cat", 0):
        (racer,) = await venue.race(host, public=True)
        for _ in range(watchers):
            await venue.watcher(racer)
    (dan,) = await venue.lobby("dan", public=True)
    listed = (await dan.ask(p.GetRaces(), p.Races)).races
    assert [room.host for room in listed] == ["dan", "bob", "ann", "cat"]


async def test_a_quick_race_opens_another_room_when_the_first_is_full(tmp_path):
    async with serving(tmp_path, {"racers": 2}, gathering=60) as venue:
        racers = [await venue.connect(name) for name in ("ann", "bob", "cat", "dan")]
        ann, bob, cat, dan = [(await racer.enter(p.Quick("memory"))).code for racer in racers]
        assert ann == bob != cat == dan
