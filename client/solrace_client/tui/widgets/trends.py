"""A player's figures over time, for the screen and for `solrace stats`."""

from collections.abc import Sequence
from statistics import fmean

from solrace.protocol import Trend
from solrace.words import clock
from solrace_client.text.rows import GOOD, Row, clip, grid

TREND_LEGEND = (
    "An average leaves out its best and worst. Streak: solved in a row, now/longest",
    "Trend: oldest first, and a taller bar is a longer time or more points",
)
_BARS = "▁▂▃▅▆▇"


def trend_table(trends: Sequence[Trend], chart_width: int) -> list[Row]:
    def row(trend: Trend) -> list[str | Row]:
        level = "" if trend.difficulty == "normal" else f" {trend.difficulty}"
        figures = trend.best, trend.average_of_5, trend.average_of_12
        return [
            clip(trend.title, 20 - len(level)) + level,
            *(_figure(trend, figure) for figure in figures),
            f"{trend.streak}/{trend.best_streak}",
            [(GOOD, sparkline(trend.latest, chart_width))],
        ]

    return grid(["game", ">best", ">avg 5", ">avg 12", ">streak", "trend"], map(row, trends))


def _figure(trend: Trend, figure: int | None) -> str:
    if figure is None:
        return "-"
    return str(figure) if trend.score == "points" else clock(figure, tenths=True)


def sparkline(figures: Sequence[int], width: int) -> str:
    """A bar for each figure, or for the mean of several if there are too many."""
    count, bars = len(figures), min(len(figures), width)
    means = [fmean(figures[n * count // bars : (n + 1) * count // bars]) for n in range(bars)]
    low, high = min(means, default=0), max(means, default=0)
    span = max(high - low, abs(high) / 4) or 1  # A small change must not fill the whole height.
    return "".join(_BARS[round((mean - low) / span * (len(_BARS) - 1))] for mean in means)
