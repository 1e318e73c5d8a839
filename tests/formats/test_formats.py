"""What users stored with a release opens whole. The samples beside this file never change."""

import sqlite3
from contextlib import closing
from pathlib import Path

from solrace import Game
from solrace import protocol as p
from solrace.record import read_record
from solrace.verify import verify
from solrace.view import visible
from tests.serving import serving

HERE = Path(__file__).parent
RECORD = (HERE / "record-1.txt").read_text(encoding="utf-8")


def test_a_record_of_format_1():
    ranking = [(each.label, each.place, each.moves) for each in verify(read_record(RECORD))]
    assert ranking == [("ann", 1, 16), ("bob", 2, 1)]


async def test_a_data_folder_of_schema_1(tmp_path):
    for name in "journal", "archive":
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as db:
            db.executescript((HERE / f"{name}-1.sql").read_text(encoding="utf-8"))
    async with serving(tmp_path) as venue:
        assert venue.server.journal.names.owner("bob")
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
