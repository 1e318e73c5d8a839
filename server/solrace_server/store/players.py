"""Players' stats, and the tables of the best players. What they show depends on who reads them.

A reader is the key of a name, "" for a guest, or None for one who may see everything.
"""

from typing import Literal

from solrace.difficulty import Difficulty
from solrace.protocol import Form, Trend
from solrace.rules import Score
from solrace_server.logic.careers import Career, Reach, best_in
from solrace_server.logic.trends import Played, trend
from solrace_server.store.attempts import NOT_BANNED, TABLE_LENGTH
from solrace_server.store.database import Sql
from solrace_server.store.figures import COUNTED, UNRATED, decode_career
from solrace_server.store.threaded import Store, reads

# Those whom the reader has met in their latest private races.
_FRIENDS = """
    SELECT player FROM entries WHERE race IN (
        SELECT race FROM entries WHERE player = :reader AND private = 1
        ORDER BY race DESC LIMIT 200)
"""
# An erased player's careers belong to nobody. They stay, since their rivals' ratings rest on them.
_SHOWN = f"player IS NOT NULL AND {NOT_BANNED}"
_BY_BEST = f"""
    SELECT career FROM bests JOIN careers USING (id, game)
    WHERE game = :game AND difficulty = :difficulty AND {{}} IS NOT NULL AND {_SHOWN} ORDER BY {{}}
"""
_TOP = {
    "rating": f"""
        SELECT career FROM careers WHERE game = :game AND races > 0 AND {_SHOWN}
        ORDER BY ranked DESC, rating DESC, solved DESC""",
    "time": _BY_BEST.format("best_ms", "best_ms"),
    "moves": _BY_BEST.format("fewest_moves", "fewest_moves"),
    "points": _BY_BEST.format("best_points", "best_points DESC"),
}


class Players(Store):
    @reads
    def top(
        self,
        db: Sql,
        game: str,
        by: Score | Literal["rating"],
        difficulty: Difficulty,
        reader: str | None,
    ) -> list[Form]:
        """The public table, with the private races of the reader's friends counted in."""
        values = {"game": game, "difficulty": difficulty, "reader": reader}
        friends = "" if reader is None else f"AND player IN ({_FRIENDS})"
        rows = {}
        for reach, sql in (
            (Reach.TABLES, f"{_TOP[by]} LIMIT {TABLE_LENGTH}"),
            (
                Reach.FRIENDS,
                f"SELECT career FROM careers WHERE game = :game AND {_SHOWN} {friends}",
            ),
        ):
            for (stored,) in db.execute(sql, values):
                career = decode_career(stored)
                if order := _order(career, reach, by, difficulty):
                    rows[career.id] = order, career, reach
        forms = []
        for _, career, reach in sorted(rows.values(), key=lambda row: row[0])[:TABLE_LENGTH]:
            forms.append(form := career.form(reach, difficulty))
            form.rank = len(forms) if career.ranked or by != "rating" else None
        return forms

    @reads
    def stats(self, db: Sql, player: str, reader: str | None) -> list[Form]:
        reach = _reach(db, player, reader)
        forms = [career.form(reach) for career in _careers(db, player)]
        return sorted((form for form in forms if form.races), key=lambda form: -form.races)

    @reads
    def trends(self, db: Sql, player: str, reader: str | None) -> list[Trend]:
        """The game that they played last comes first."""
        kinds: dict[tuple[str, str], list[Played]] = {}
        for game, difficulty, *played in db.execute(
            "SELECT game, difficulty, outcome = 'won', ms, moves, figure "
            "FROM careers JOIN results ON results.career = id "
            f"WHERE player = ? AND {_SHOWN} AND counts = 1 AND reach >= ? AND {COUNTED} "
            "ORDER BY race DESC",
            (player, _reach(db, player, reader)),
        ):
            kinds.setdefault((game, difficulty), []).append(Played(*played))
        return [trend(*kind, games[::-1]) for kind, games in kinds.items()]


def _careers(db: Sql, player: str) -> list[Career]:
    sql = f"SELECT career FROM careers WHERE player = ? AND {_SHOWN} ORDER BY game"
    return [*map(decode_career, db.column(sql, player))]


def _reach(db: Sql, player: str, reader: str | None) -> Reach:
    """How widely a result of the player's must show, for this reader to see it."""
    if reader in (None, player):
        return Reach.FRIENDS
    met = db.execute(f"{_FRIENDS} AND player = :player", {"reader": reader, "player": player})
    return Reach.FRIENDS if met.fetchall() else Reach.ANYBODY


def _order(
    career: Career, reach: Reach, by: Score | Literal["rating"], difficulty: Difficulty
) -> tuple[int, ...]:
    """As in `_TOP`. Empty if they have no place in that table."""
    totals = career.totals[reach]
    if by == "rating":
        rating = career.skill.rating if career.skill else UNRATED
        return (-career.ranked, -rating, -totals.solved) if totals.races else ()
    if (best := best_in(totals.best(difficulty), by)) is None:
        return ()
    return (-best if by == "points" else best,)
