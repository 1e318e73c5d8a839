"""The chart of progress over time."""

from bisect import bisect_right

from solrace.words import clock
from solrace_client.session import RaceView
from solrace_client.text.rows import DIM, Row, block, hue, spread
from solrace_client.tui.widgets.standings import entrants

_MOST_CURVES = 8


def chart(race: RaceView, marked: int | None, width: int, height: int) -> list[Row]:
    """The leaders' best progress against time, each ending in their place."""
    ranked = entrants(race)
    furthest = max(progress for each in ranked for _, progress in [(0, 0), *each.standing.curve])
    top = min(race.info.goal, furthest // 10 * 10 + 10)
    span = max(1000, race.ms, *(each.standing.ms for each in ranked))
    across, down = width - 6, height - 2
    plot = [[("", " ")] * across for _ in range(down)]
    ranked.sort(key=lambda each: each.board != marked)
    for entrant in reversed(ranked[:_MOST_CURVES]):
        standing, colour = entrant.standing, hue(entrant.board)
        end = race.ms if standing.outcome == "playing" else standing.ms
        last, level, curve = min(across - 1, end * across // span), 0, standing.curve or [(0, 0)]
        for x in range(last + 1):
            progress = curve[max(0, bisect_right(curve, ((x + 1) * span // across, top)) - 1)][1]
            before, level = level, max(level, min(progress, top) * (down - 1) // top)
            for y in range(before, level + 1):
                stroke = "─" if before == level else {before: "╯", level: "╭"}.get(y, "│")
                plot[y][x] = colour, stroke
        plot[level][last] = f"{colour} bold", str(entrant.place) if entrant.place < 10 else "●"
    axis = {0: "0", down - 1: str(top)}
    rows = [[(DIM, f"{axis.get(y, ''):>4}│"), *plot[y]] for y in reversed(range(down))]
    times = spread([(DIM, "     0:00")], [(DIM, clock(span))], width - 1)
    return block([*rows, [(DIM, "    ╰" + "─" * across)], times], width, height)
