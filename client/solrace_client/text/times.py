"""Times that stand in one column."""

from collections.abc import Callable, Iterable

from solrace.scoring import COMPLETE, Standing
from solrace.words import clock


def exact_clock(times: Iterable[int], digits: int) -> Callable[[int], str]:
    """Writes milliseconds with this many decimals, or as many more as tell these times apart."""
    distinct = set(times)
    while len({ms // 10 ** (3 - digits) for ms in distinct}) < len(distinct):
        digits += 1
    return lambda ms: f"{clock(ms)}.{f'{ms % 1000:03}'[:digits]}"


def finish_clock(standings: Iterable[Standing]) -> Callable[[int], str]:
    """The time of an unfinished game decides no place, so it needs no more digits."""
    return exact_clock((each.ms for each in standings if each.outcome in COMPLETE), digits=1)
