"""Posts that wait for a webhook. They survive a restart, and one server sends each.

A row is one subject, such as a fixture's date. The same version of it is never added twice, and a
new version takes the place of one that is still waiting.
"""

import hashlib
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from solrace.protocol import MatchResult
from solrace.text import room_code
from solrace.verdict import RaceVerdict
from solrace_server.logic.posts import REMINDER, Event, FixtureEvent, VerdictEvent, VerdictReport
from solrace_server.logic.season import Season, headline, night_results
from solrace_server.store.database import Sql, upsert
from solrace_server.store.seasons import banned_names, read_season, read_standings
from solrace_server.store.threaded import Store, reads, writes

CLAIM = timedelta(seconds=30)
"""If the server that is sending a post has not reported by then, it is sent again."""
_NEWS_LASTS = timedelta(days=1)
_ROW_LASTS = timedelta(days=60)
"""After it expires. A room that is recovered from the journal offers its posts again."""
_MOST_WAITING = 200
_ADD = upsert("outbox", "key", "version, season, event, due, expires, tries, waiting")
_HOLD = upsert("webhooks", "id", "busy_until")
_REMOVE = "DELETE FROM outbox WHERE key = ?"
_DUE = "SELECT key FROM outbox WHERE waiting = 1 AND season = ? AND due <= ? ORDER BY due DESC"


class Claim(NamedTuple):
    key: str
    version: str
    event: Event
    season: Season | None
    url: str
    tries: int


class Outbox(Store):
    # Adding. `season` is a key, or empty.

    @writes
    def add_verdict(self, db: Sql, id: str, revision: int, season: str, now: datetime) -> None:
        db.lock("outbox")
        _add(db, f"verdict {id}", str(revision), season, VerdictEvent(id), now, now + _NEWS_LASTS)
        _trim(db, season, now)

    @writes
    def add_fixture(self, db: Sql, event: FixtureEvent, season: str, now: datetime) -> None:
        """With its reminder, unless it is that near already."""
        db.lock("outbox")
        starts, key, soon = event.starts, f"reminder {event.code}", replace(event, kind="soon")
        version = f"{_ms(starts)} {event.schedule.every} {season}"
        if _add(db, f"fixture {event.code}", version, season, event, now, starts):
            db.execute(_REMOVE, (key,))
            if now < starts - REMINDER:
                _add(db, key, version, season, soon, starts - REMINDER, starts)
            _trim(db, season, now)
        else:  # Its games may have changed.
            db.execute("UPDATE outbox SET event = ? WHERE key = ?", (json.encode(soon), key))

    @writes
    def remove_reminder(self, db: Sql, code: str) -> None:
        db.lock("outbox")
        db.execute(_REMOVE, (f"reminder {code}",))

    @writes
    def remove_fixture(self, db: Sql, code: str) -> None:
        """It goes on, but is no longer for posting."""
        db.lock("outbox")
        db.executemany(_REMOVE, [(f"fixture {code}",), (f"reminder {code}",)])

    @writes
    def cancel_fixture(self, db: Sql, code: str, played: bool, now: datetime) -> None:
        """For a room that has closed. Nothing is posted unless it had a date still to come."""
        db.lock("outbox")
        db.execute(_REMOVE, (f"reminder {code}",))
        key = f"fixture {code}"
        if row := db.one("SELECT season, event FROM outbox WHERE key = ?", key):
            event = replace(json.decode(row[1], type=FixtureEvent), kind="cancelled")
            if event.schedule.every or not played:
                _add(db, key, "cancelled", row[0], event, now, now + _NEWS_LASTS)
                _trim(db, row[0], now)

    # Sending.

    @reads
    def is_empty(self, db: Sql) -> bool:
        return not db.one("SELECT 1 FROM outbox WHERE waiting = 1 LIMIT 1")

    @writes
    def claim(self, db: Sql, usual_url: str, now: datetime) -> Claim | datetime | None:
        """The oldest post that can go now; or else when one next can, if ever.

        Its whole webhook is claimed, so posts keep their order and all servers keep one pace.
        """
        db.lock("outbox")
        db.execute("UPDATE outbox SET waiting = 0 WHERE waiting = 1 AND expires <= ?", (_ms(now),))
        db.execute("DELETE FROM outbox WHERE expires < ?", (_ms(now - _ROW_LASTS),))
        db.execute("DELETE FROM webhooks WHERE busy_until <= ?", (_ms(now),))
        busy = dict(db.execute("SELECT id, busy_until FROM webhooks").fetchall())
        rows = db.execute(
            "SELECT key, version, season, event, due, tries FROM outbox WHERE waiting = 1 "
            "ORDER BY due, key DESC"  # A night's verdict goes before its fixture's next date.
        ).fetchall()
        seasons = {key: read_season(db, key) for key in {row[2] for row in rows}}
        later = []
        for key, version, season_key, event, due, tries in rows:
            season = seasons[season_key]
            url = (season and season.webhook) or usual_url
            if not url or (season_key and not season):
                continue
            if (due := max(due, busy.get(_id(url), 0))) <= _ms(now):
                db.execute(_HOLD, (_id(url), _ms(now + CLAIM)))
                return Claim(key, version, json.decode(event, type=Event), season, url, tries)
            later.append(due)
        return datetime.fromtimestamp(min(later) / 1000, UTC) if later else None

    @writes
    def release(self, db: Sql, claim: Claim, done: bool, busy_until: datetime) -> None:
        db.lock("outbox")
        db.execute(_HOLD, (_id(claim.url), _ms(busy_until)))
        db.execute(
            "UPDATE outbox SET waiting = ?, tries = ? "
            "WHERE key = ? AND version = ? AND waiting = 1",
            (not done, claim.tries + 1, claim.key, claim.version),
        )

    @reads
    def report(self, db: Sql, id: str, season: Season | None) -> VerdictReport | None:
        """A match or a race as it stands now. None if there is no longer a result to tell."""
        if season:
            table, nights = read_standings(db, season, None, host=False)
            if night := next((night for night in nights if night.id == id), None):
                return VerdictReport(night.headline, night.results, night.number, table)
            return None
        if not (match := _match_or_race(db, id)) or not match.verdict:
            return None
        hidden = banned_names(db)
        return VerdictReport(headline(match, hidden), night_results(match, hidden))


def _match_or_race(db: Sql, id: str) -> MatchResult | None:
    if row := db.one("SELECT result FROM matches WHERE id = ?", id):
        return json.decode(row[0], type=MatchResult)
    row = db.one(
        "SELECT verdict FROM races WHERE code = ? AND id = ? "
        "AND NOT EXISTS (SELECT 1 FROM voids WHERE race = seq)",
        *(room_code(id), id),
    )
    return MatchResult(id, [], [], json.decode(row[0], type=RaceVerdict)) if row else None


def _add(
    db: Sql, key: str, version: str, season: str, event: Event, due: datetime, expires: datetime
) -> bool:
    """False if that version is known."""
    row = key, version, season, json.encode(event), _ms(due), _ms(expires), 0, 1
    return db.execute(f"{_ADD} WHERE outbox.version != excluded.version", row).rowcount > 0


def _trim(db: Sql, season: str, now: datetime) -> None:
    """When too many wait, the oldest give way."""
    oldest = [(key,) for key in db.column(_DUE, season, _ms(now))[_MOST_WAITING:]]
    db.executemany("UPDATE outbox SET waiting = 0 WHERE key = ?", oldest)


def _id(url: str) -> bytes:
    return hashlib.sha256(url.encode()).digest()


def _ms(moment: datetime) -> int:
    return int(1000 * moment.timestamp())
