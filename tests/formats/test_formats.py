"""What users stored with a release opens whole. The samples beside this file never change."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from solrace import Game
from solrace import protocol as p
from solrace.record import read_record
from solrace.verify import verify
from solrace.view import visible
from solrace_server.store.figures import unpack
from tests.server.test_devices import log_in
from tests.serving import play, reach, serving, start

pytestmark = pytest.mark.sqlite_only

HERE = Path(__file__).parent
RECORD = (HERE / "record-1.txt").read_text(encoding="utf-8")


def test_a_record_of_format_1():
    ranking = [(each.label, each.place, each.moves) for each in verify(read_record(RECORD))]
    assert ranking == [("ann", 1, 16), ("bob", 2, 1)]


def load(folder, sample):
    for name in "journal", "archive":
        with closing(sqlite3.connect(folder / f"{name}.db")) as db:
            db.executescript((HERE / f"{name}-{sample}.sql").read_text(encoding="utf-8"))


@pytest.fixture
async def club(tmp_path):
    """A server on what release 0.1.0 stored in an evening, which it stopped in the middle of."""
    load(tmp_path, "1-club")
    async with serving(tmp_path) as venue:
        yield venue


async def resume(venue, name):
    session = await venue.connect(name)
    await session.enter(p.Join(*session.seats))
    return session


async def test_a_data_folder_of_schema_1(tmp_path):
    load(tmp_path, "1")
    async with serving(tmp_path) as venue:
        assert await venue.server.stores.accounts.owner("bob")
        ann = await venue.connect("ann")
        await ann.enter(p.Join(*ann.seats))
        game = Game.deal("klondike", "kept")
        game.play("d")
        assert (ann.hand.position, ann.hand.moves) == (visible(game.now), 3)

        (past,) = (await ann.ask(p.GetHistory(), p.History)).races
        assert (await ann.ask(p.GetRecord(past.id), p.RecordText)).text == RECORD
        top = (await ann.ask(p.GetTop("wish"), p.Forms)).forms
        # A script made these moves, in a few milliseconds, so they count for nothing now.
        assert [(f.name, f.rating, f.best_ms) for f in top] == [
            ("ann", 1000, None),
            ("bob", 1000, None),
        ]


async def test_two_names_on_one_secret_keep_their_seats_and_become_two_people(tmp_path):
    load(tmp_path, "1-one-key")
    async with serving(tmp_path) as venue:
        zed, bea = [await log_in(venue, name, "one key") for name in ("zed", "bea")]
        for session in zed, bea:
            await session.enter(p.Join(*session.seats))
        assert (zed.hand.moves, bea.hand.moves, bea.lobby.owner) == (1, 0, "zed")
        accounts = venue.server.stores.accounts
        assert await accounts.owner("zed") != await accounts.owner("bea")


async def test_stored_races_get_their_right_verdicts(club):
    teams, idle = (await (await club.connect()).ask(p.GetHistory(), p.History)).races
    assert (teams.verdict.headline, teams.winners) == ("Team 2 wins", ["b", "d", "f"])
    assert (idle.verdict.winner, idle.winners) == ("nobody", [])
    for past in await club.server.archive.history(None, 99):
        assert verify(unpack((await club.server.archive.record(past.id, None)).packed))


async def test_stored_figures_are_worked_out_again_under_the_new_rules(club):
    guest = await club.connect()
    forms = {form.name: form for form in (await guest.ask(p.GetTop("wish"), p.Forms)).forms}
    assert forms["ann"].rating > forms["farmer"].rating == 1000 > forms["spare"].rating
    assert (forms["script"].wins, forms["script"].best_ms) == (1, None)
    assert "solo" not in forms  # Their races were private.
    (solo,) = await club.server.stores.players.stats("solo", reader="solo")
    assert solo.best_ms // 1000 == 9  # Not the faster game, which was paused.
    daily = await guest.ask(p.GetDaily("wish", "2027-01-02"), p.DailyTable)
    assert [standing.label for standing in daily.standings] == ["ann"]


async def test_an_open_match_goes_on_and_is_stored_whole(club):
    red, *others, blue = [await resume(club, name) for name in ("red", "red 2", "red 3", "blue")]
    assert red.lobby.teams == [p.TeamScore(1, 2), p.TeamScore(2, 0)]
    assert red.lobby.owner == red.lobby.host == "red"
    await play(blue, blue.hand.legal_moves()[:1])
    for session in red, *others:
        session.send(p.GiveUp())
    await reach("results", red)
    match = await red.ask(p.GetMatch(red.lobby.code), p.MatchResult)
    assert (match.verdict.headline, len(match.rounds)) == ("Team 1 wins the match 2–1", 3)


async def test_every_other_open_room_comes_back(club):
    knockout, daily, queue, seeded, done = [
        await resume(club, name) for name in ("k1", "late", "queuer", "seeder", "done")
    ]
    assert [tally.out for tally in knockout.lobby.table] == [0, 0, 1]
    assert (daily.lobby.kind, daily.hand.moves, len(daily.race.info.ghosts)) == ("daily", 2, 2)
    assert (queue.lobby.kind, queue.lobby.phase) == ("quick", "lobby")
    assert done.lobby.champions == done.race.results.verdict.labels == ["done"]
    await start(seeded)
    assert "night" not in club.room(seeded).race.state.deal.seed
