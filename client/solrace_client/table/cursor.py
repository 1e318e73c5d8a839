"""Where the arrow keys lead."""

from solrace.keys import in_lane
from solrace.rules import Rules

ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def step(rules: Rules, piles: tuple[bytes, ...], start: int | None, arrow: str) -> int | None:
    """Left and right pass every pile worth a stop, in reading order; up and down go by distance."""
    stops = [n for n in range(len(piles)) if _is_stop(rules, piles, n)]
    if start is None or not stops:
        return next((n for n in stops if n in rules.columns + rules.places), start)
    across, down = ARROWS[arrow]
    if across:
        ring = sorted({*stops, start}, key=lambda n: _reading_order(rules, n))
        return ring[(ring.index(start) + across) % len(ring)]
    here = rules.piles[start]
    ahead = [n for n in stops if (rules.piles[n].y - here.y) * down > 0]
    return min(
        ahead,
        key=lambda n: abs(rules.piles[n].x - here.x) + abs(rules.piles[n].y - here.y),
        default=start,
    )


def _reading_order(rules: Rules, n: int) -> tuple[float, float]:
    """The free cards of a pyramid count as one row."""
    pile = rules.piles[n]
    return -1 if in_lane(rules, n) else pile.y, pile.x


def _is_stop(rules: Rules, piles: tuple[bytes, ...], n: int) -> bool:
    pile = rules.piles[n]
    if pile.role == "place":
        return not piles[n] if pile.takes else bool(piles[n]) and not rules.is_covered(piles, n)
    return pile.role in ("stock", "column") or bool(
        pile.gives or (pile.takes and rules.presses == 2)
    )
