"""A season's table, for a screen or for printing."""

from solrace import protocol as p
from solrace.words import counted
from solrace_client.text.rows import BOLD, DIM, Row, grid, measure


def season_terms(season: p.SeasonTable) -> str:
    """Such as "best 6 of 8 nights"."""
    nights = counted(season.played, "night") if season.played else "no nights yet"
    if season.best and season.played > season.best:
        nights = f"best {season.best} of {nights}"
    elif season.best:
        nights += f", counting the best {season.best}"
    return f"{nights}, closed" if season.closed else nights


def legend(season: p.SeasonTable) -> list[str]:
    rows = ["Each night gives a point for each person beaten, and half for a tie"]
    if not all(result.counted for night in season.nights for result in night.results):
        rows.append("Points in brackets are not among that player's best nights")
    return rows


def season_grid(season: p.SeasonTable, width: int, own: str = "") -> list[Row]:
    """With a column for as many of the latest nights as fit."""
    heads = [">", "player", ">points", ">nights", ">won"]
    rows: list[list[str | Row]] = [
        [
            str(row.rank),
            [(BOLD if row.name == own else "", row.name)],
            *(f"{row.points:g}", str(row.nights), str(row.wins)),
        ]
        for row in season.table
    ]
    table, fixed = grid(heads, rows), len(heads)
    for night in reversed(season.nights):
        results = {result.name: result for result in night.results}
        heads.insert(fixed, f">#{night.number}")
        for cells, row in zip(rows, season.table, strict=True):
            cells.insert(fixed, _points(results.get(row.name)))
        if measure((wider := grid(heads, rows))[0]) > width:
            break
        table = wider
    return table


def _points(result: p.NightResult | None) -> Row:
    if not result:
        return [(DIM, "-")]
    return [("", f"{result.points:g}")] if result.counted else [(DIM, f"({result.points:g})")]
