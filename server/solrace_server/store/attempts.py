"""Stored deals and the attempts at them: daily deals, challenges and each player's best runs.

An attempt that is void, or whose player is banned, is in no table. It still uses up their one try.
"""

from collections import defaultdict
from typing import NamedTuple

from msgspec import json

from solrace.protocol import SentChallenge
from solrace.scoring import Merit, Standing
from solrace.settings import Settings
from solrace.text import name_key
from solrace.words import game_title
from solrace_server.logic.deal import Deal, cards_key
from solrace_server.store.database import Sql
from solrace_server.store.threaded import Store, reads, writes

TABLE_LENGTH = 50
NOT_BANNED = "player NOT IN (SELECT substr(banned, 6) FROM bans WHERE banned LIKE 'name:%')"
_PLACED = f"key = ? AND game = ? AND void = 0 AND tier IS NOT NULL AND {NOT_BANNED}"
ONE_ATTEMPT = "WHERE key = ? AND game = ? AND player = ?"


class AttemptTable(NamedTuple):
    finished: int
    standings: list[Standing]
    """The best, in order."""
    records: list[str]


class StoredChallenge(NamedTuple):
    code: str
    sender: str
    settings: Settings
    origin: str
    """The hash of the race that it came from."""


class AttemptStore(Store):
    @reads
    def stored_deal(self, db: Sql, key: str, game: str) -> Deal | None:
        return _deal(db, key, game)

    @writes
    def offer_deal(self, db: Sql, key: str, deal: Deal) -> Deal:
        """Gives the first that was offered under this key."""
        row = key, deal.game, json.encode(deal)
        db.execute("INSERT INTO deals VALUES (?, ?, ?) ON CONFLICT DO NOTHING", row)
        return _deal(db, key, deal.game) or deal

    @reads
    def games_tried(self, db: Sql, keys: list[str]) -> list[str]:
        sql = "SELECT DISTINCT game FROM attempts WHERE key = ?"
        return [game for key in keys for (game,) in db.execute(sql, (key,))]

    @writes
    def begin_attempt(self, db: Sql, key: str, game: str, player: str) -> bool:
        """False if the player has had theirs, or is having it through another challenge."""
        db.lock(f"attempts {player}")
        sql = """
            SELECT 1 FROM challenges AS this JOIN challenges AS other USING (cards)
            JOIN attempts ON (key, attempts.game, player) = (other.code, other.game, ?)
            WHERE this.code = ?
        """
        if db.one(sql, player, key):
            return False
        sql = "INSERT INTO attempts (key, game, player) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        return db.execute(sql, (key, game, player)).rowcount > 0

    @writes
    def cancel_attempt(self, db: Sql, key: str, game: str, player: str) -> None:
        db.execute(f"DELETE FROM attempts {ONE_ATTEMPT} AND race IS NULL", (key, game, player))

    @reads
    def has_played(self, db: Sql, key: str, game: str, player: str) -> bool:
        return bool(
            db.one(f"SELECT 1 FROM attempts {ONE_ATTEMPT} AND race IS NOT NULL", key, game, player)
        )

    @reads
    def best_run(self, db: Sql, key: str, game: str, player: str) -> Standing | None:
        row = db.one(f"SELECT standing FROM attempts {ONE_ATTEMPT} AND void = 0", key, game, player)
        return json.decode(row[0], type=Standing) if row else None

    @reads
    def attempt_table(self, db: Sql, key: str, game: str) -> AttemptTable:
        finished = f"FROM attempts WHERE {_PLACED}"
        rows = db.execute(
            f"SELECT tier, major, minor, standing, race {finished} "
            f"ORDER BY tier, major, minor, player LIMIT {TABLE_LENGTH}",
            (key, game),
        ).fetchall()
        merits = [row[:3] for row in rows]
        standings = [json.decode(row[3], type=Standing) for row in rows]
        for standing, own in zip(standings, merits, strict=True):
            standing.place = 1 + merits.index(own)
        (count,) = db.one(f"SELECT count(*) {finished}", key, game)
        return AttemptTable(count, standings, [row[4] for row in rows])

    # Challenges.

    @writes
    def add_challenge(
        self,
        db: Sql,
        new: StoredChallenge,
        deal: Deal,
        run: tuple[Merit, Standing],
        race: str,
        seen_by: list[str],
    ) -> str:
        """Its code; or that of the one which this sender has made from the race before.

        Those in `seen_by` raced the deal beside the sender, so they get no try at it.
        """
        sender, (merit, standing) = name_key(new.sender), run
        db.lock(f"challenge {new.origin}")
        sql = "SELECT code FROM challenges WHERE origin = ? AND sender = ?"
        if row := db.one(sql, new.origin, sender):
            return str(row[0])
        values = new.code, sender, new.sender, deal.game, json.encode(new.settings), new.origin
        cards = cards_key(deal.rules, deal.cards.opening(), "time")
        db.execute(
            "INSERT INTO challenges (code, sender, name, game, settings, origin, cards) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*values, cards),
        )
        which = new.code, deal.game
        db.execute("INSERT INTO deals VALUES (?, ?, ?)", (*which, json.encode(deal)))
        void = db.one("SELECT 1 FROM races JOIN voids ON race = seq WHERE hash = ?", new.origin)
        db.execute(
            "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1, ?)",
            (*which, sender, *merit, json.encode(standing), race, bool(void)),
        )
        db.executemany(
            "INSERT INTO attempts (key, game, player, race) VALUES (?, ?, ?, '') "
            "ON CONFLICT DO NOTHING",
            [(*which, player) for player in seen_by],
        )
        return new.code

    @writes
    def carry_over_attempt(self, db: Sql, code: str, player: str) -> None:
        """Whoever has played these cards through another challenge has had their try at them."""
        db.execute(
            """
            INSERT INTO attempts (key, game, player, race)
            SELECT this.code, this.game, player, '' FROM challenges AS this
            JOIN challenges AS other USING (cards)
            JOIN attempts ON (key, attempts.game, player) = (other.code, other.game, ?)
            WHERE this.code = ? AND race IS NOT NULL ON CONFLICT DO NOTHING
            """,
            (player, code),
        )

    @reads
    def challenge(self, db: Sql, code: str) -> StoredChallenge | None:
        row = db.one("SELECT name, settings, origin FROM challenges WHERE code = ?", code)
        if not row:
            return None
        return StoredChallenge(code, row[0], json.decode(row[1], type=Settings), row[2])

    @reads
    def sent_challenges(self, db: Sql, sender: str) -> list[SentChallenge]:
        """The latest, newest first, with the answers that the sender has not looked at."""
        sql = "SELECT code, game FROM challenges WHERE sender = ? ORDER BY seq DESC LIMIT ?"
        sent = []
        for code, game in db.execute(sql, (sender, TABLE_LENGTH)).fetchall():
            names = defaultdict[int, list[str]](list)
            for standing, seen in db.execute(
                f"SELECT standing, seen FROM attempts WHERE {_PLACED} AND player != ?",
                (code, game, sender),
            ):
                names[seen].append(json.decode(standing, type=Standing).label)
            answers = len(names[0]) + len(names[1])
            sent.append(SentChallenge(code, game, game_title(game), answers, names[0]))
        return sent

    @writes
    def mark_answers_seen(self, db: Sql, code: str, game: str) -> None:
        sql = "UPDATE attempts SET seen = 1 WHERE key = ? AND game = ? AND tier IS NOT NULL"
        db.execute(sql, (code, game))


def _deal(db: Sql, key: str, game: str) -> Deal | None:
    found = db.one("SELECT deal FROM deals WHERE key = ? AND game = ?", key, game)
    return json.decode(found[0], type=Deal) if found else None
