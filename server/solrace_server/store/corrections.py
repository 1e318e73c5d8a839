"""Changes to what has been stored: voiding races, renaming and erasing people, and expiry."""

from typing import NamedTuple

from solrace.text import room_code
from solrace_server.logic.renaming import Renaming
from solrace_server.store import jobs, renames
from solrace_server.store.archive import stored_verdict
from solrace_server.store.database import Sql
from solrace_server.store.figures import game_lock
from solrace_server.store.matches import match_lock, read_match, write_match
from solrace_server.store.threaded import Store, reads, writes

_EXPIRED_AT_ONCE = 200
_PEOPLE = """
    SELECT COALESCE(NULLIF(name, ''), player) FROM entries LEFT JOIN names ON key = player
    WHERE race = ? ORDER BY player
"""


class Target(NamedTuple):
    """A race that is to be voided, or counted again."""

    seq: int
    id: str
    game: str
    match: str
    void: bool
    match_goes_on: bool
    """It counts in a match that has no verdict yet."""


class Corrections(Store):
    @reads
    def history(self, db: Sql, player: str, before: int, count: int) -> list[dict[str, object]]:
        """Newest first: every race, or those of one player."""
        which = "SELECT race FROM entries WHERE player = :player AND race < :before"
        if not player:
            which = "SELECT seq AS race FROM races WHERE seq < :before"
        values = {"player": player, "before": before, "count": count}
        return [
            {
                "number": seq,
                "id": id,
                "started": started,
                "game": game,
                "room": attempt or ("public" if access == "public" else "private"),
                "people": db.column(_PEOPLE, seq),
                "verdict": stored_verdict(verdict, void).headline,
                "void": void is not None,
            }
            for seq, id, started, game, attempt, access, verdict, void in db.execute(
                "SELECT seq, id, started, game, attempt, access, verdict, reason "
                "FROM races LEFT JOIN voids ON voids.race = seq "
                f"WHERE seq IN ({which} ORDER BY race DESC LIMIT :count) ORDER BY seq DESC",
                values,
            ).fetchall()
        ]

    # Voiding.

    @reads
    def find(self, db: Sql, id: str) -> list[Target]:
        """The race with this id, or all those under a room's code."""
        targets = []
        for seq, own_id, game, match_id, void in db.execute(
            "SELECT seq, id, game, match, seq IN (SELECT race FROM voids) FROM races "
            "WHERE code = ? AND ? IN (code, id) ORDER BY seq",
            (room_code(id), id),
        ).fetchall():
            match = read_match(db, match_id)
            goes_on = match is not None and match.under_way and own_id not in match.voided
            targets.append(Target(seq, own_id, game, match_id, bool(void), goes_on))
        return targets

    @writes
    def set_void(self, db: Sql, race: Target, reason: str | None) -> None:
        """With None, it counts again. A job is left to bring its game's figures up to date."""
        db.lock(game_lock(race.game), match_lock(race.match))
        db.execute("DELETE FROM voids WHERE race = ?", (race.seq,))
        if reason is not None:
            db.execute("INSERT INTO voids VALUES (?, ?)", (race.seq, reason))
        db.execute("UPDATE attempts SET void = ? WHERE race = ?", (reason is not None, race.id))
        if match := read_match(db, race.match):
            write_match(db, match)
        db.execute("INSERT INTO stale VALUES (?, ?) ON CONFLICT DO NOTHING", (race.game, race.seq))
        jobs.add_job(db, game_lock(race.game))

    # People.

    @writes
    def rename(self, db: Sql, key: str, name: str) -> Renaming:
        renames.begin(db, change := Renaming(key, name))
        return change

    @writes
    def erase(self, db: Sql, key: str) -> Renaming:
        renames.begin(db, change := Renaming(key, renames.unused_erased_name(db), erases=True))
        return change

    @reads
    def renames(self, db: Sql) -> list[tuple[Renaming, bytes]]:
        return renames.pending(db)

    # Jobs.

    @reads
    def jobs(self, db: Sql) -> dict[str, tuple[int, int]]:
        """Each with a value that changes for as long as somebody is working on it."""
        return {
            name: (turn, steps)
            for name, turn, steps in db.execute("SELECT name, turn, steps FROM jobs")
        }

    @writes
    def take_turn(self, db: Sql, job: str) -> int | None:
        return jobs.take_turn(db, job)

    # Expiry.

    @reads
    def expired(self, db: Sql, before: str, after: tuple[str, int]) -> list[tuple[str, int]]:
        """The next few races that started before a time, each as that time and its `seq`."""
        return db.execute(
            "SELECT started, seq FROM races WHERE started < ? AND (started, seq) > (?, ?) "
            f"ORDER BY started, seq LIMIT {_EXPIRED_AT_ONCE}",
            (before, *after),
        ).fetchall()

    @writes
    def expire(self, db: Sql, races: list[int], before: str) -> int:
        """Gives how many went. A match goes whole, and stays for as long as a season counts it."""
        db.lock("expiry")
        return sum(_expire(db, seq, before) for seq in races)


def _expire(db: Sql, seq: int, before: str) -> int:
    if not (row := db.one("SELECT code, match FROM races WHERE seq = ?", seq)):
        return 0
    code, match = row
    races = db.execute(_EXPIRING_TOGETHER, {"seq": seq, "code": code, "match": match}).fetchall()
    in_season = db.one("SELECT 1 FROM season_matches WHERE match = ?", match)
    if in_season or any(started >= before for *_, started in races):
        return 0
    db.execute("DELETE FROM matches WHERE id = ?", (match,))
    for statement in _FORGET:
        db.executemany(statement, [{"seq": each, "id": id} for each, id, _ in races])
    return len(races)


_EXPIRING_TOGETHER = """
    SELECT seq, id, started FROM races
    WHERE code = :code AND (seq = :seq OR (match = :match AND match != ''))
"""
# What stays in `results` and `rated` has no name, date or id. Stats and ratings rest on it.
_FORGET = (
    "DELETE FROM attempts WHERE race = :id AND key = (SELECT day FROM races WHERE seq = :seq)",
    "UPDATE attempts SET race = '' WHERE race = :id",
    "UPDATE rated SET names = NULL WHERE race = :seq",
    "UPDATE voids SET reason = '' WHERE race = :seq",
    "DELETE FROM entries WHERE race = :seq",
    "DELETE FROM races WHERE seq = :seq",
)
