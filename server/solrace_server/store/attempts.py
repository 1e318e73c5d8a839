"""Stored deals and the attempts at them: daily deals, challenges and each player's best runs."""

from collections import defaultdict
from typing import Any, NamedTuple

from msgspec import json

from solrace.protocol import SentChallenge
from solrace.scoring import Merit, Standing
from solrace.settings import Settings
from solrace.text import name_key
from solrace.words import game_title
from solrace_server.logic.deal import Deal, cards_key
from solrace_server.store.threaded import ThreadedDatabase, on_thread

TABLE_LENGTH = 50
_ONE = "WHERE key = ? AND game = ? AND player = ?"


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


class AttemptStore(ThreadedDatabase):
    @on_thread
    def stored_deal(self, key: str, game: str, offer: Deal | None = None) -> Deal | None:
        """The first that was offered under this key."""
        if offer:
            row = key, game, json.encode(offer)
            self._db.execute("INSERT OR IGNORE INTO deals VALUES (?, ?, ?)", row)
        found = self._one("SELECT deal FROM deals WHERE key = ? AND game = ?", key, game)
        return json.decode(found[0], type=Deal) if found else None

    @on_thread
    def games_tried(self, keys: list[str]) -> list[str]:
        sql = "SELECT DISTINCT game FROM attempts WHERE key = ?"
        return [game for key in keys for (game,) in self._db.execute(sql, (key,))]

    @on_thread
    def begin_attempt(self, key: str, game: str, player: str) -> bool:
        """False if the player has had theirs."""
        sql = "INSERT OR IGNORE INTO attempts (key, game, player) VALUES (?, ?, ?)"
        return self._db.execute(sql, (key, game, player)).rowcount > 0

    @on_thread
    def cancel_attempt(self, key: str, game: str, player: str) -> None:
        self._db.execute(f"DELETE FROM attempts {_ONE} AND race IS NULL", (key, game, player))

    @on_thread
    def has_played(self, key: str, game: str, player: str) -> bool:
        return bool(
            self._one(f"SELECT 1 FROM attempts {_ONE} AND race NOT NULL", key, game, player)
        )

    @on_thread
    def best_run(self, key: str, game: str, player: str) -> Standing | None:
        row = self._one(f"SELECT standing FROM attempts {_ONE}", key, game, player)
        return json.decode(row[0], type=Standing) if row else None

    @on_thread
    def attempt_table(self, key: str, game: str) -> AttemptTable:
        finished = "FROM attempts WHERE key = ? AND game = ? AND tier IS NOT NULL"
        rows = self._db.execute(
            f"SELECT tier, major, minor, standing, race {finished} "
            f"ORDER BY tier, major, minor LIMIT {TABLE_LENGTH}",
            (key, game),
        ).fetchall()
        merits = [row[:3] for row in rows]
        standings = [json.decode(row[3], type=Standing) for row in rows]
        for standing, own in zip(standings, merits, strict=True):
            standing.place = 1 + merits.index(own)
        (count,) = self._one(f"SELECT count(*) {finished}", key, game)
        return AttemptTable(count, standings, [row[4] for row in rows])

    def _one(self, sql: str, *values: object) -> Any:
        return self._db.execute(sql, values).fetchone()

    # Challenges.

    @on_thread
    def add_challenge(
        self,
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
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            sql = "SELECT code FROM challenges WHERE origin = ? AND sender = ?"
            if row := self._one(sql, new.origin, sender):
                return str(row[0])
            values = new.code, sender, new.sender, deal.game, json.encode(new.settings), new.origin
            cards = cards_key(deal.rules, deal.cards.opening(), "time")
            self._db.execute(
                "INSERT INTO challenges VALUES (?, ?, ?, ?, ?, ?, ?)", (*values, cards)
            )
            which = new.code, deal.game
            self._db.execute("INSERT INTO deals VALUES (?, ?, ?)", (*which, json.encode(deal)))
            self._db.execute(
                "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)",
                (*which, sender, *merit, json.encode(standing), race),
            )
            self._db.executemany(
                "INSERT OR IGNORE INTO attempts (key, game, player, race) VALUES (?, ?, ?, '')",
                [(*which, player) for player in seen_by],
            )
        return new.code

    @on_thread
    def carry_over_attempt(self, code: str, player: str) -> None:
        """Whoever has played these cards through another challenge has had their try at them."""
        self._db.execute(
            """
            INSERT OR IGNORE INTO attempts (key, game, player, race)
            SELECT this.code, this.game, player, '' FROM challenges AS this
            JOIN challenges AS other USING (cards)
            JOIN attempts ON (key, attempts.game, player) = (other.code, other.game, ?2)
            WHERE this.code = ?1 AND race NOT NULL
            """,
            (code, player),
        )

    @on_thread
    def challenge(self, code: str) -> StoredChallenge | None:
        row = self._one("SELECT name, settings, origin FROM challenges WHERE code = ?", code)
        if not row:
            return None
        return StoredChallenge(code, row[0], json.decode(row[1], type=Settings), row[2])

    @on_thread
    def sent_challenges(self, sender: str) -> list[SentChallenge]:
        """The latest, newest first, with the answers that the sender has not looked at."""
        sql = "SELECT code, game FROM challenges WHERE sender = ? ORDER BY rowid DESC LIMIT ?"
        sent = []
        for code, game in self._db.execute(sql, (sender, TABLE_LENGTH)).fetchall():
            names = defaultdict[int, list[str]](list)
            for standing, seen in self._db.execute(
                "SELECT standing, seen FROM attempts "
                "WHERE key = ? AND game = ? AND tier NOT NULL AND player != ?",
                (code, game, sender),
            ):
                names[seen].append(json.decode(standing, type=Standing).label)
            answers = len(names[0]) + len(names[1])
            sent.append(SentChallenge(code, game, game_title(game), answers, names[0]))
        return sent

    @on_thread
    def mark_answers_seen(self, code: str, game: str) -> None:
        sql = (
            "UPDATE attempts SET seen = 1 WHERE key = ? AND game = ? AND tier NOT NULL AND NOT seen"
        )
        self._db.execute(sql, (code, game))
