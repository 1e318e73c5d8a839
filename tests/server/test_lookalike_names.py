"""A new name may not look like one that is in use."""

import asyncio
from contextlib import closing

import pytest

from solrace import protocol as p
from solrace_client.session import Session
from solrace_server.api.names import token_of
from solrace_server.store import archive_schema
from solrace_server.store.database import ARCHIVE_FILE, JOURNAL_FILE
from solrace_server.store.journal_schema import MIGRATIONS
from solrace_server.store.skeletons import ASCII_PROTOTYPES, prototypes
from solrace_server.store.sqlite import SqliteFile, open_database
from tests.serving import secret_of, serving
from tests.trials import tools

pytestmark = pytest.mark.both_databases

ALIKE = [
    ("ann", "\N{CYRILLIC SMALL LETTER A}nn"),
    ("Bob", "B0B"),
    ("Bill", "BiII"),
    ("Paul", "paui"),  # Its owner could show it as PauI.
    ("Tom", "Torn"),
    ("Hans", "\N{GREEK SMALL LETTER ETA}ans"),  # Alike in capitals only.
    ("Harry", "\N{GREEK SMALL LETTER ETA}a\N{CYRILLIC SMALL LETTER GHE}ry"),  # In mixed case only.
    ("cat", "\N{GREEK LUNATE SIGMA SYMBOL}at"),
    ("Zoë", "Zo\N{CYRILLIC SMALL LETTER IO}"),
    ("\N{CYRILLIC CAPITAL LETTER EM}\N{CYRILLIC SMALL LETTER A}x", "MAX"),
    ("力士", "\N{KATAKANA LETTER KA}士"),
    ("علي", "عل\N{ARABIC LETTER FARSI YEH}"),
    ("O'Neil", "O’Neil"),
]
DIFFERENT = (
    "dan",
    "dav",
    "dah",
    "José",
    "Jose",
    "Иван",
    "Ivan",
    "Νίκος",
    "李",
    "sam",
    "fam",
    "a b",
    "ab",
)


async def refused(venue, name, why, **options):
    with pytest.raises(p.Rejected, match=why) as refusal:
        await venue.connect(name, **options)
    assert refusal.value.code == "name"


@pytest.mark.parametrize("owner", ["", secret_of("the host")], ids=["public", "a player's own"])
async def test_lookalikes_are_refused_and_other_names_are_not(tmp_path, owner):
    async with serving(tmp_path, owner=owner) as venue:
        for first, second in ALIKE:
            await venue.connect(first)
            await refused(venue, second, "looks too much like")
        for _, second in ALIKE:
            await refused(venue, second, "looks too much like", bot=True)
        for name in DIFFERENT:
            await venue.connect(name)
        for name in "Gue\N{CYRILLIC SMALL LETTER DZE}t #123456", "GUEST #1", "Eve (b0t)", "x (BOT)":
            await refused(venue, name, "kept for the server's use")
        await refused(venue, "Eve (bo\N{GREEK SMALL LETTER TAU})", "kept for the server's use")


async def test_an_owner_cannot_spell_their_name_as_somebody_elses(venue):
    await venue.connect("cat")
    sigma = await venue.connect("\N{GREEK SMALL LETTER SIGMA}at")
    with pytest.raises(p.Rejected, match="looks too much like cat"):
        async with Session(venue.url, "\N{GREEK LUNATE SIGMA SYMBOL}at", secret_of(sigma.name)):
            pass


@pytest.mark.sqlite_only
async def test_names_owned_before_stay_and_are_guarded(tmp_path):
    owned = "ann", "\N{CYRILLIC SMALL LETTER A}nn", "x (b0t)"
    with closing(open_database(tmp_path / JOURNAL_FILE, MIGRATIONS[:1])) as db:
        db.executemany(
            "INSERT INTO names VALUES (?, ?)", [(n, token_of(secret_of(n))) for n in owned]
        )
    SqliteFile(tmp_path / ARCHIVE_FILE, archive_schema.MIGRATIONS[:1])
    async with serving(tmp_path) as venue:
        for name in owned:
            await venue.connect(name)
        await refused(venue, "\N{GREEK CAPITAL LETTER ALPHA}NN", "looks too much like")


async def test_a_freed_name_frees_its_lookalikes(venue):
    await venue.connect("bob")
    await refused(venue, "b0b", "looks too much like bob")
    await venue.server.stores.accounts.free("bob")
    await venue.connect("b0b")


async def test_of_lookalikes_that_come_at_once_only_one_gets_in(venue):
    tries = (venue.connect(name) for name in ("Bill", "BiII", "B1ll", "Bil1"))
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert sum(isinstance(each, Session) for each in results) == 1


async def test_on_a_players_server_a_name_is_held_by_a_connection_or_a_place(tmp_path):
    async with serving(tmp_path, owner=secret_of("ann")) as venue:
        _, bob = await venue.lobby("ann", "bob")
        tom = await venue.connect("tom")
        await bob.__aexit__()
        await tom.__aexit__()
        await tools.eventually(lambda: len(venue.server.connections) == 1)
        await refused(venue, "b0b", "looks too much like bob")
        await venue.connect("t0m")
        assert (await venue.connect("bob")).seats


def test_the_short_table_is_the_start_of_the_whole_one():
    assert {code: text for code, text in prototypes().items() if code < 128} == ASCII_PROTOTYPES
