"""The garbage collector's setting for a process that draws tables."""

import gc


def collect_less_often() -> None:
    """Each drawn table is thousands of new objects.

    At the usual threshold, the collector took about 3 ms of the slowest keys' 7 to find that none
    of them was garbage.
    """
    gc.set_threshold(100_000)
