"""The episode and game counts at which results are taken."""

from collections.abc import Iterable

# Round numbers 5% to 14% apart. Times a power of ten they include every published checkpoint.
_STEPS = (*range(10, 21), 22, 25, 27, 30, 33, 36, *range(40, 71, 5), 80, 90)


def checkpoint_schedule(listed: Iterable[int], episodes: int) -> list[int]:
    """The listed counts, doubling once they run out, and always `episodes` as the last."""
    counts = sorted(set(listed))
    while counts and 0 < counts[-1] < episodes:
        counts.append(2 * counts[-1])
    return [count for count in counts if count < episodes] + [episodes]


def fine_grid(last: int) -> list[int]:
    """0, then 26 counts to each power of ten from 10 on, and `last`."""
    counts = [0] + [step * 10**power for power in range(len(str(last))) for step in _STEPS]
    return [count for count in counts if count < last] + [last]
