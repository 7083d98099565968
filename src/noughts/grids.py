"""The episode and game counts at which results are taken."""

from collections.abc import Iterable

# Round numbers about 10% apart. Times a power of ten they include every published checkpoint.
_STEPS = (
    10,
    11,
    12,
    13,
    14,
    15,
    16,
    18,
    20,
    22,
    25,
    27,
    30,
    33,
    36,
    40,
    45,
    50,
    55,
    60,
    65,
    70,
    80,
    90,
)


def checkpoint_schedule(listed: Iterable[int], episodes: int) -> list[int]:
    """The listed counts, doubling once they run out, and always `episodes` as the last."""
    counts = sorted(set(listed))
    while counts and 0 < counts[-1] < episodes:
        counts.append(2 * counts[-1])
    return [count for count in counts if count < episodes] + [episodes]


def fine_grid(last: int) -> list[int]:
    """0, then 24 counts to each power of ten from 10 on, and `last`."""
    counts = [0] + [step * 10**power for power in range(len(str(last))) for step in _STEPS]
    return [count for count in counts if count < last] + [last]
